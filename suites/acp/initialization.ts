import { Agent, answerOf, BARE_CLIENT, type Exchange, NoAnswer, type Turn } from '../../acp.ts';
import { CLIENT_INFO, describeAnswer, describeError, ERROR_CODES, unusualStart } from '../../experimental/acp.ts';
import { at, duration, show, stringAt } from '../../experimental/layer.ts';
import { fail, fromFindings, notApplicable, observed, pass } from '../../layer.ts';
import { conversation, expectedCapabilities, hasCapability, modelWorks } from './conversation.ts';
import { defineScenario, defineTopic } from './layer.ts';
import { onSigterm } from './lifetime.ts';
import { asMinor, unanswered } from './refusal.ts';

const UNKNOWN_VERSION = 65535;

const futureClient = defineScenario<{ answer: Exchange }>(
  'future-client',
  'init.version-fallback',
  async (context, record) => {
    await context.observation(conversation, 'handshake');
    const agent = await Agent.spawn(context);
    // An agent that has version 2 reads the request as that version's, which renamed both fields.
    const both = { clientInfo: CLIENT_INFO, clientCapabilities: agent.client, info: CLIENT_INFO, capabilities: {} };
    record(
      'answer',
      await unusualStart(
        `This client offered version ${UNKNOWN_VERSION}.`,
        agent.request('initialize', { protocolVersion: UNKNOWN_VERSION, ...both }),
      ),
    );
  },
);

const hastyClient = defineScenario<{ answer: Exchange | NoAnswer }>(
  'hasty-client',
  'init.required-first',
  async (context, record) => {
    await context.observation(conversation, 'handshake');
    const agent = await Agent.spawn(context);
    record('answer', await answerOf(agent.request('session/new', agent.sessionParams())));
  },
);

export const bareClient = defineScenario<{ turn: Turn }>('bare-client', 'init.bare-client', async (context, record) => {
  await context.observation(conversation, 'session');
  const converse = await modelWorks(context);
  const agent = await Agent.spawn(context, { client: BARE_CLIENT, shared: true });
  const how = 'This client offered no capabilities.';
  await unusualStart(
    how,
    agent.initialize().then((answer) => agent.accepted(answer)),
  );
  const session = await unusualStart(how, agent.newSession());
  if (converse) record('turn', await session.converse());
});

export const initialization = defineTopic({
  scenarios: [conversation, futureClient, hastyClient, bareClient],
  checks: {
    'init.responds': async ({ observation, everyKept }) => {
      const { request, response } = await observation(conversation, 'initialize');
      // Every process has to start, not only the first. A shutdown always starts one of its own.
      await everyKept(Agent, [onSigterm]);
      return pass(`It answered after ${duration(response.entry.ms - request.entry.ms)}.`, response.entry);
    },

    'init.version': async ({ observation }) =>
      pass('It answered 1.', (await observation(conversation, 'handshake')).response.entry),

    'init.version-fallback': async ({ observation }) => {
      const answer = await observation(futureClient, 'answer');
      const version = at(answer.result, 'protocolVersion');
      if (Number.isInteger(version) && Number(version) >= 1 && Number(version) < UNKNOWN_VERSION) {
        return pass(`Offered version ${UNKNOWN_VERSION}, it answered ${version}.`, answer.response.entry);
      }
      const got = answer.error ? describeAnswer(answer) : `version ${show(version)}`;
      const advice = 'Answer with the newest version that the agent has, and let the client decide.';
      return fail(`Offered version ${UNKNOWN_VERSION}, the agent answered ${got}.`, advice, answer.response.entry);
    },

    'init.agent-info': async ({ observation }) => {
      const { result, response } = await observation(conversation, 'handshake');
      const [name, version] = ['name', 'version'].map((key) => stringAt(result, 'agentInfo', key)?.trim());
      if (name && version) return pass(`It is ${show(name)}, version ${show(version)}.`, response.entry);
      const text = `agentInfo is ${show(at(result, 'agentInfo'))}, where a name and a version were expected.`;
      return fail(text, 'Add both to the result of initialize.', response.entry);
    },

    'init.capabilities': async (context) => {
      const expected = expectedCapabilities(context);
      if (expected.length === 0) return notApplicable('Neither the adapter nor the config expects a capability.');
      const { response } = await context.observation(conversation, 'handshake');
      const offered = await Promise.allSettled(expected.map((capability) => hasCapability(context, capability)));
      const lost = expected.filter((_, index) => at(offered[index], 'value') === false);
      if (lost.length > 0) {
        const findings = lost.map((name) => ({
          text: `The agent does not advertise ${name}.`,
          proof: [response.entry],
        }));
        return fromFindings(findings, 'Restore it, or record the loss as a known failure.');
      }
      for (const outcome of offered) if (outcome.status === 'rejected') throw outcome.reason;
      return pass(
        'Every expected capability is advertised.',
        observed('expected', expected.join(', ')),
        response.entry,
      );
    },

    'init.bare-client': async ({ observation, observationIfAny }) => {
      await observationIfAny(bareClient, 'turn');
      await observation(conversation, 'first');
      const turn = await observation(bareClient, 'turn');
      return pass('Set-up and a turn worked with no client capabilities.', turn.exchange.response.entry);
    },

    'init.required-first': async ({ observation }) => {
      const answer = await observation(hastyClient, 'answer');
      const what = 'session/new before initialize';
      if (answer instanceof NoAnswer) {
        return fromFindings(
          asMinor([unanswered(what, answer)]),
          'Refuse other requests with -32600 until initialize is done.',
        );
      }
      const { error, response } = answer;
      if (error?.code === ERROR_CODES.invalidRequest) return pass(`${what} was refused with -32600.`, response.entry);
      const outcome = error ? `gave ${describeError(error)}` : 'was accepted';
      return pass(
        `${what} ${outcome}. The specification prefers -32600, but no correct client sends it.`,
        response.entry,
      );
    },
  },
});
