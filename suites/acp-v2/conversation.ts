// The first scenario. The others wait for it, so that an agent which cannot finish a turn costs one failure.
import { type Agent, type Exchange, sayTask } from '../../acp.ts';
import { describeAnswer, recallTask, requireTrust, whatWasSeen } from '../../experimental/acp.ts';
import { at, lacking, objectAt, stringAt } from '../../experimental/layer.ts';
import { CAUSES, fail, notApplicable, type ScenarioContext } from '../../layer.ts';
import { defineScenario, step, stop } from './layer.ts';
import { offerV2, SessionV2, startV2 } from './session.ts';
import type { Work } from './work.ts';

interface Conversation {
  handshake: Exchange;
  session: SessionV2;
  /** A first turn that ended, in whatever way. */
  ended: Work;
  /** The same, once it is known to have brought the model's reply. */
  first: Work;
  second: Work;
}

export const conversation = defineScenario<Conversation>('conversation', 'v2.negotiated', async (context, record) => {
  const { agent, handshake } = await step('v2.negotiated', () => offerV2(context), {
    explainedBy: [CAUSES.noStart.key],
  });
  requireVersionTwo(context, handshake);
  record('handshake', handshake);
  const info = ['name', 'version'].flatMap((key) => stringAt(handshake.result, 'info', key) || []);
  if (info.length > 0) context.notes.facts.Agent = info.join(' ');

  const session = record('session', await step('v2.session-new', () => SessionV2.open(agent)));
  if (!agent.prepared.model && !session.live) {
    const reason = `The adapter ${context.adapter.name} knows no way to point the agent at the scripted model.`;
    throw stop(lacking('model', reason, 'To check turns, run with CANARY_MODEL=live.'));
  }
  const first = await step('v2.turn-states', () => session.run(sayTask(session.live)));
  agent.requireLogin(await first.answer);
  requireModelCall(agent, first);
  record('ended', first);
  if (first.shortfall) {
    const advice = "Compare the model's reply with the updates, in the transcript.";
    throw stop(fail(`The first turn ${first.shortfall}.`, advice, first.outcome.entry), 'v2.reply');
  }
  record('first', first);
  record('second', await step('v2.second-turn', () => session.converse(recallTask(session.live))));
});

function requireVersionTwo({ target }: ScenarioContext, handshake: Exchange): void {
  const version = at(handshake.result, 'protocolVersion');
  if (version === 2 && objectAt(handshake.result, 'capabilities', 'session')) return;
  // An agent that knows only version 1 answers 1, or refuses parameters that it cannot read.
  if ((version === 1 || handshake.error) && !target.speaks?.includes('acp-v2')) {
    const answer = handshake.error ? describeAnswer(handshake) : 'version 1';
    throw stop(notApplicable(`The agent does not speak version 2: it answered with ${answer}.`));
  }
  const advice = 'Answer with `protocolVersion: 2` and `capabilities.session`.';
  throw stop(fail(`Offered version 2, the agent gave ${describeAnswer(handshake)}.`, advice, handshake.response.entry));
}

function requireModelCall(agent: Agent, work: Work): void {
  const { prepared, context } = agent;
  if (prepared.model?.requests.length !== 0) return;
  requireTrust(agent, work.outcome.entry);
  const text = `The agent never called the scripted model. The turn ended with ${work.ending}.${whatWasSeen(agent)}`;
  const advice = 'Run the `acp` layer, which checks the wiring to the model.';
  if (context.adapter.generic) throw stop(lacking('model', text, advice, work.outcome.entry));
  throw stop(fail(text, advice, work.outcome.entry), 'v2.reply');
}

/** A session in a fresh process, once a turn is known to work. */
export async function anotherSession(context: ScenarioContext): Promise<SessionV2> {
  await context.observation(conversation, 'first');
  return SessionV2.open(await startV2(context));
}

/** The same, for a scenario that needs a hand on the model. */
export async function scriptedSession(context: ScenarioContext): Promise<SessionV2> {
  if (context.target.model === 'live') throw stop(notApplicable('It needs the scripted model, and this run is live.'));
  return anotherSession(context);
}
