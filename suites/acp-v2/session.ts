import { Agent, BARE_CLIENT, type Exchange, type Frame, sayTask, type Task } from '../../acp.ts';
import { CLIENT_INFO, optionChoice } from '../../experimental/acp.ts';
import { at, show } from '../../experimental/layer.ts';
import { fail, notVerified, type PreparedEnvironment, type ScenarioContext } from '../../layer.ts';
import { stop } from './layer.ts';
import { Work } from './work.ts';

/** Starts the target and offers it version 2 of the protocol. */
export async function offerV2(
  context: ScenarioContext,
  prepared?: PreparedEnvironment,
): Promise<{ agent: Agent; handshake: Exchange }> {
  const agent = await Agent.spawn(context, { client: BARE_CLIENT, ...(prepared && { prepared }) });
  const handshake = await agent.request('initialize', { protocolVersion: 2, info: CLIENT_INFO, capabilities: {} });
  return { agent, handshake };
}

export async function startV2(context: ScenarioContext, prepared?: PreparedEnvironment): Promise<Agent> {
  const { agent, handshake } = await offerV2(context, prepared);
  const version = at(agent.accepted(handshake).result, 'protocolVersion');
  if (version === 2) return agent;
  const text = `A later process answered version ${show(version)}, where the first had answered 2.`;
  throw stop(fail(text, 'Negotiate the same way every time.', handshake.response.entry));
}

export class SessionV2 {
  readonly agent: Agent;
  readonly id: string;
  /** The request that opened or resumed it. */
  readonly opened: Exchange;

  constructor(agent: Agent, id: string, opened: Exchange) {
    this.agent = agent;
    this.id = id;
    this.opened = opened;
  }

  static async open(agent: Agent): Promise<SessionV2> {
    const { id, opened } = await agent.newSession();
    return new SessionV2(agent, id, opened);
  }

  /** Ends this process, and takes the session up in a new one. */
  async resume(replay: boolean): Promise<SessionV2> {
    await this.agent.stop('clean');
    const agent = await startV2(this.agent.context, this.agent.prepared);
    const params = { sessionId: this.id, ...agent.sessionParams(), ...(replay && { replayFrom: { type: 'start' } }) };
    return new SessionV2(agent, this.id, agent.accepted(await agent.request('session/resume', params)));
  }

  get live(): boolean {
    return this.agent.context.target.model === 'live';
  }

  begin(task: Task): Work {
    return new Work(this, task);
  }

  run(task: Task): Promise<Work> {
    return this.begin(task).finish();
  }

  /** A turn that the scenario cannot go on without. */
  async converse(task: Task = sayTask(this.live)): Promise<Work> {
    const work = await this.run(task);
    if (!work.shortfall) return work;
    const advice = "Compare the model's reply with the updates, in the transcript.";
    throw stop(fail(`A plain turn ${work.shortfall}.`, advice, work.outcome.entry));
  }

  cancel(): Frame {
    return this.agent.connection.notify('session/cancel', { sessionId: this.id });
  }

  /** Modes are config options in version 2. */
  async enterMode(value: string): Promise<void> {
    const modes = optionChoice(this.opened.result, 'mode', this.agent.context.target.optionIds.mode);
    if (!modes?.values.includes(value)) {
      const reason = `The mode ${show(value)} is not on offer. The session has ${show(modes?.values ?? [])}.`;
      throw stop(notVerified(reason, "Name a mode that exists in the target's `modes`."));
    }
    const params = { sessionId: this.id, configId: modes.optionId, type: 'id', value };
    this.agent.accepted(await this.agent.request('session/set_config_option', params));
  }
}
