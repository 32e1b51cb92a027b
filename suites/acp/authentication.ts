import { Agent, FULL_CLIENT } from '../../harness/acp/agent.ts';
import { describeAnswer, ERROR_CODES, type Exchange } from '../../harness/acp/frame.ts';
import { refusalFindings } from '../../harness/acp/refusal.ts';
import { resultsOf } from '../../harness/acp/traffic.ts';
import { at, listAt, show, stringAt } from '../../harness/base/json.ts';
import { prepareHome } from '../../harness/engine/launch.ts';
import { defineScenario, type Lab } from '../../harness/engine/scenario.ts';
import { breach, fail, Halt, notApplicable, pass } from '../../harness/evidence/verdict.ts';
import { conversation } from './conversation.ts';
import type { AcpTopic } from './topic.ts';
import { watch } from './watch.ts';

async function startLoggedOut(lab: Lab, env?: Record<string, string>): Promise<{ agent: Agent; initialize: Exchange }> {
  // An agent that cannot open any session, for a reason other than its login, would fail here for that same reason.
  await lab.seen(conversation, 'session').catch((error: unknown) => {
    if (!(error instanceof Halt && error.verdict.gap)) throw error;
  });
  const home = await prepareHome(lab, { loggedOut: true, env });
  const agent = await Agent.spawn(lab, { home, client: { ...FULL_CLIENT, auth: { terminal: true } } });
  return { agent, initialize: agent.accepted(await agent.initialize()) };
}

const loggedOut = defineScenario<{ initialize: Exchange; work: Exchange }>(
  'logged-out',
  'auth.required-error',
  async (lab, record) => {
    if (!lab.adapter.loggedOut) throw new Halt(notApplicable('The adapter declares no logged-out state.'));
    const { agent, initialize } = await startLoggedOut(lab);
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
  async (lab, record) => {
    const wanted = lab.target.authenticate;
    if (!wanted) throw new Halt(notApplicable('The target does not opt in with `authenticate`.'));
    const { agent, initialize } = await startLoggedOut(lab, wanted.env);
    const offered = listAt(initialize.result, 'authMethods').map((method) => stringAt(method, 'id'));
    if (!offered.includes(wanted.methodId)) {
      const text = `The login method ${show(wanted.methodId)} is not among those offered: ${show(offered)}.`;
      const owner = offered.length === 0 && lab.adapter.loggedOut ? 'auth.required-error' : undefined;
      throw new Halt(fail(text, 'Offer it, or correct `authenticate.methodId`.', initialize.response.entry), owner);
    }
    record('authenticate', await agent.request('authenticate', { methodId: wanted.methodId }));
    record('created', await agent.request('session/new', agent.sessionParams()));
  },
);

export const authentication: AcpTopic = {
  scenarios: [loggedOut, login],
  checks: {
    'auth.terminal-gated': watch({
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
      otherwise: async (_, { seen }) =>
        pass('No terminal login was offered unasked.', (await seen(conversation, 'handshake')).response.entry),
    }),

    'auth.required-error': async ({ seen }) => {
      const initialize = await seen(loggedOut, 'initialize');
      const work = await seen(loggedOut, 'work');
      const findings = refusalFindings(`Logged out, ${work.method}`, work, ERROR_CODES.authRequired);
      if (listAt(initialize.result, 'authMethods').length === 0) {
        findings.push({ text: 'Logged out, the agent offers no authMethods.', proof: [initialize.response.entry] });
      }
      if (findings.length > 0)
        return breach(findings, 'A client needs -32000 and a method, to know to log the user in.');
      return pass(
        `Logged out, ${work.method} was refused with -32000.`,
        work.response.entry,
        initialize.response.entry,
      );
    },

    'auth.authenticate': async ({ seen }) => {
      for (const answer of [await seen(login, 'authenticate'), await seen(login, 'created')]) {
        if (!answer.error) continue;
        const text = `During the login, ${answer.method} gave ${describeAnswer(answer)}.`;
        return fail(text, 'Check `authenticate.env`, and that the agent keeps the login.', answer.response.entry);
      }
      return pass('After authenticate, a session opened.', (await seen(login, 'created')).response.entry);
    },
  },
};
