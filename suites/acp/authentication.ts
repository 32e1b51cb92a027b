import { Agent, type Exchange, FULL_CLIENT } from '../../acp.ts';
import { describeAnswer, ERROR_CODES, resultsOf, unusualStart } from '../../experimental/acp.ts';
import { at, listAt, show, stringAt } from '../../experimental/layer.ts';
import { fail, fromFindings, notApplicable, pass, prepareEnvironment, type ScenarioContext } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { defineScenario, defineTopic, stop } from './layer.ts';
import { refusalFindings } from './refusal.ts';
import { watch } from './watch.ts';

async function startLoggedOut(
  context: ScenarioContext,
  env?: Record<string, string>,
): Promise<{ agent: Agent; initialize: Exchange }> {
  // An agent that cannot open any session, for a reason other than its login, would fail here for that same reason.
  await context.observationUnless(conversation, 'session', ({ gap }) => gap !== undefined);
  const prepared = await prepareEnvironment(context, { loggedOut: true, env });
  const agent = await Agent.spawn(context, { prepared, client: { ...FULL_CLIENT, auth: { terminal: true } } });
  return {
    agent,
    initialize: await unusualStart(
      'The agent was started with no login.',
      agent.initialize().then((answer) => agent.accepted(answer)),
    ),
  };
}

const loggedOut = defineScenario<{ initialize: Exchange; work: Exchange }>(
  'logged-out',
  'auth.required-error',
  async (context, record) => {
    if (!context.adapter.loggedOut) throw stop(notApplicable('The adapter declares no logged-out state.'));
    const { agent, initialize } = await startLoggedOut(context);
    record('initialize', initialize);
    // Some agents refuse the session, and others its first prompt.
    const created = await agent.request('session/new', agent.sessionParams());
    const sessionId = stringAt(created.result, 'sessionId');
    const prompt = [{ type: 'text', text: 'Reply with the word yes.' }];
    record('work', sessionId ? await agent.request('session/prompt', { sessionId, prompt }) : created);
  },
);

const login = defineScenario<{ authenticate: Exchange; created: Exchange }>(
  'login',
  'auth.authenticate',
  async (context, record) => {
    const wanted = context.target.authenticate;
    if (!wanted) throw stop(notApplicable('The target does not opt in with `authenticate`.'));
    const { agent, initialize } = await startLoggedOut(context, wanted.env);
    const offered = listAt(initialize.result, 'authMethods').map((method) => stringAt(method, 'id'));
    if (!offered.includes(wanted.methodId)) {
      const text = `The login method ${show(wanted.methodId)} is not among those offered: ${show(offered)}.`;
      const owner = offered.length === 0 && context.adapter.loggedOut ? 'auth.required-error' : undefined;
      throw stop(fail(text, 'Offer it, or correct `authenticate.methodId`.', initialize.response.entry), owner);
    }
    record('authenticate', await agent.request('authenticate', { methodId: wanted.methodId }));
    record('created', await agent.request('session/new', agent.sessionParams()));
  },
);

export const authentication = defineTopic({
  scenarios: [loggedOut, login],
  checks: {
    'auth.terminal-gated': watch({
      provokedBy: [conversation],
      find: (agents) =>
        resultsOf(
          agents.filter(({ client }) => !client.auth?.terminal),
          'initialize',
        ).flatMap(({ message, entry }) =>
          listAt(message, 'result', 'authMethods')
            .filter((method) => at(method, 'type') === 'terminal')
            .map((method) => ({
              text: `The terminal login ${show(at(method, 'id'))} was offered to a client that did not set auth.terminal.`,
              proof: [entry],
            })),
        ),
      advice: 'Offer it only when clientCapabilities.auth.terminal is true.',
      otherwise: async (_, { observation }) =>
        pass('No terminal login was offered unasked.', (await observation(conversation, 'handshake')).response.entry),
    }),

    'auth.required-error': async ({ observation }) => {
      const initialize = await observation(loggedOut, 'initialize');
      const work = await observation(loggedOut, 'work');
      const findings = refusalFindings(`Logged out, ${work.method}`, work, ERROR_CODES.authRequired);
      if (listAt(initialize.result, 'authMethods').length === 0) {
        findings.push({ text: 'Logged out, the agent offers no authMethods.', proof: [initialize.response.entry] });
      }
      if (findings.length > 0)
        return fromFindings(findings, 'A client needs -32000 and a method, to know to log the user in.');
      return pass(
        `Logged out, ${work.method} was refused with -32000.`,
        work.response.entry,
        initialize.response.entry,
      );
    },

    'auth.authenticate': async ({ observation }) => {
      for (const answer of [await observation(login, 'authenticate'), await observation(login, 'created')]) {
        if (!answer.error) continue;
        const text = `During the login, ${answer.method} gave ${describeAnswer(answer)}.`;
        return fail(text, 'Check `authenticate.env`, and that the agent keeps the login.', answer.response.entry);
      }
      return pass('After authenticate, a session opened.', (await observation(login, 'created')).response.entry);
    },
  },
});
