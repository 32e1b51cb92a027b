// The first scenario. Every other one waits for the part of it that it builds on, so that an agent which cannot
// start, open a session or finish a turn costs one timeout and one failure.
import { Agent, type Exchange, firstTurn, type Session, type Turn } from '../../acp.ts';
import { advertises } from '../../experimental/acp.ts';
import { at, type Capability, notOffered, quietPeriod, show, stringAt, versionIn } from '../../experimental/layer.ts';
import { CAUSES, fail, notApplicable, type RunContext } from '../../layer.ts';
import { blockedBy, defineScenario, step, stop } from './layer.ts';
import { agentTraits, sessionTraits } from './traits.ts';

interface Conversation {
  initialize: Exchange;
  /** `initialize` again, once the version is agreed. */
  handshake: Exchange;
  session: Session;
  /** A first turn that brought the model's reply. */
  first: Turn;
  /** A second that did too. It asked for what the first was told. */
  second: Turn;
  /** The same question, in another session of the same process. */
  stranger: Turn;
}

export const conversation = defineScenario<Conversation>(
  'conversation',
  'session.isolated',
  async (context, record) => {
    const agent = await Agent.spawn(context, { shared: true });
    const initialize = await step(
      'init.responds',
      async () => agent.accepted(await agent.initialize()),
      CAUSES.noStart,
    );
    record('initialize', initialize);
    const info = ['name', 'version'].flatMap((key) => stringAt(initialize.result, 'agentInfo', key) || []);
    if (info.length > 0) context.notes.facts.Agent = info.join(' ');
    const version = versionIn(stringAt(initialize.result, 'agentInfo', 'version') ?? '');
    if (version) context.notes.versions = { agent: version };
    const { request, response } = initialize;
    context.notes.traits = {
      ...agentTraits(initialize.result),
      'Start-up time': Math.round(response.entry.ms - request.entry.ms),
    };
    await step('init.version', async () => requireVersionOne(initialize));
    record('handshake', initialize);

    const session = record('session', await step('session.new', () => agent.newSession(), CAUSES.noSession));
    Object.assign(context.notes.traits, sessionTraits(session));
    record('first', await firstTurn(context, session));

    const second = await step('turn.second', async () => {
      const turn = await session.recall();
      if (turn.replied) return turn;
      const advice = 'Look for state that the first turn leaves behind.';
      throw stop(fail(`The second turn ${turn.shortfall}.`, advice, turn.exchange.response.entry));
    });
    record('second', second);
    await quietPeriod();

    const other = await step('session.new', () => agent.newSession());
    record('stranger', await other.recall());
  },
);

function requireVersionOne({ result, response }: Exchange): void {
  const version = at(result, 'protocolVersion');
  if (version === 1) return;
  const text = `Offered version 1, the agent answered ${show(version)}.`;
  throw stop(fail(text, 'Answer with the integer 1: a client hangs up on any other.', response.entry));
}

/** For a scenario that is worth running without a turn too. */
export async function modelWorks({ observationUnless }: RunContext): Promise<boolean> {
  return (await observationUnless(conversation, 'first', () => true)) !== undefined;
}

/** For what needs a hand on the model: a held reply, a failure, the request itself. */
export async function requireScriptedModel(context: RunContext): Promise<void> {
  if (context.target.model === 'live') throw stop(notApplicable('It needs the scripted model, and this run is live.'));
  await context.observation(conversation, 'first');
}

export function expectedCapabilities({ adapter, target }: RunContext): Capability[] {
  return [...new Set([...(adapter.capabilities ?? []), ...target.expect.capabilities])];
}

/** Not applicable without the capability, unless it was expected: then its loss is the failure. */
export async function requireCapability(context: RunContext, capability: Capability): Promise<void> {
  if (await hasCapability(context, capability)) return;
  if (expectedCapabilities(context).includes(capability)) throw stop(blockedBy('init.capabilities'));
  throw stop(notOffered(`The agent does not advertise ${capability}.`));
}

export async function hasCapability(context: RunContext, capability: Capability): Promise<boolean> {
  const { result } = await context.observation(conversation, 'handshake');
  const perSession = capability === 'modes' || capability === 'configOptions';
  return advertises(
    capability,
    result,
    perSession ? (await context.observation(conversation, 'session')).opened.result : undefined,
  );
}
