import { at, show } from '../base/json.ts';
import { duration, pollUntil, settlesWithin } from '../base/wait.ts';
import type { ScriptedTurn } from '../config/model-script.ts';
import { CAUSES } from '../evidence/causes.ts';
import { causedBy, fail, notVerified, step, VerdictError } from '../evidence/verdict.ts';
import type { Agent } from './agent.ts';
import { type Exchange, type Frame, updateOf } from './frame.ts';
import { type Choice, type ConfigOption, configOptionsOf, modelsOf, modesOf } from './offer.ts';
import { recallTask, sayTask, type Task } from './task.ts';
import { Turn } from './turn.ts';

export interface RunningTurn {
  request: Frame;
  script: ScriptedTurn | undefined;
  /** Resolves with the response, be it a result or an error. Rejects with NoAnswer. */
  done: Promise<Turn>;
  /** Whether `done` has settled. */
  over: boolean;
}

export interface Cancelled {
  /** For a sentence. */
  when: string;
  cancel: Frame;
  turn: Turn;
}

export class Session {
  readonly agent: Agent;
  readonly id: string;
  /** The request that opened, loaded or resumed it. */
  readonly opened: Exchange;
  /** As they were when it was opened. */
  readonly modes: Choice | undefined;
  readonly models: Choice | undefined;

  constructor(agent: Agent, id: string, opened: Exchange) {
    this.agent = agent;
    this.id = id;
    this.opened = opened;
    const { optionIds } = agent.context.target;
    this.modes = modesOf(opened.result, optionIds.mode);
    this.models = modelsOf(opened.result, optionIds.model);
  }

  get live(): boolean {
    return this.agent.context.target.model === 'live';
  }

  /** As the agent last reported them. Setting one may change the others, and their values. */
  get options(): ConfigOption[] {
    const own = this.agent.connection.frames
      .slice(this.opened.response.index + 1)
      .filter(
        (frame) => frame.from === 'agent' && at((frame.partner ?? frame).message, 'params', 'sessionId') === this.id,
      );
    const lists = own.map((frame) => configOptionsOf(updateOf(frame) ?? frame.message.result));
    return lists.findLast((options) => options.length > 0) ?? configOptionsOf(this.opened.result);
  }

  /** Sends the prompt and does not wait. */
  begin(task: Task): RunningTurn {
    const { agent } = this;
    const script = agent.prepared.model?.script(task.trigger, task.steps, { approve: task.approve ?? true });
    agent.permissionPolicy = task.permission ?? 'reject';
    const params = { sessionId: this.id, prompt: [{ type: 'text', text: task.prompt }, ...(task.blocks ?? [])] };
    const { frame, bytes, answer } = agent.connection.prepare(
      'session/prompt',
      params,
      agent.limitFor('session/prompt'),
    );
    agent.connection.write(bytes);
    const done = answer.then((exchange) => new Turn(this, task, exchange, script));
    const running = { request: frame, script, done, over: false };
    const end = (): void => {
      running.over = true;
    };
    done.then(end, end);
    return running;
  }

  run(task: Task): Promise<Turn> {
    return this.finish(this.begin(task));
  }

  /** Waits for the response, and for the reply that the task expects. */
  async finish(running: RunningTurn): Promise<Turn> {
    const turn = await running.done;
    // A reply that trails its response is one check's failure. Every other check should still see the text.
    const { expected } = turn.task;
    const { grace } = this.agent.context.target.timeouts;
    if (expected && !turn.exchange.error) await pollUntil(async () => turn.reply.includes(expected), grace);
    return turn;
  }

  /** A turn that asks for a fresh marker. */
  say(more: Partial<Task> = {}): Promise<Turn> {
    return this.run({ ...sayTask(this.live), ...more });
  }

  /** Like `say`, for a scenario that cannot go on without the reply. */
  async converse(): Promise<Turn> {
    const turn = await this.say();
    if (turn.replied) return turn;
    const advice = 'Read the transcript: the same kind of turn worked in the first session.';
    throw new VerdictError(fail(`A plain turn ${turn.shortfall}.`, advice, turn.exchange.response.entry));
  }

  /** A turn that asks for the markers of earlier turns, without naming them. Check it with `Turn.knows`. */
  recall(): Promise<Turn> {
    return this.run(recallTask(this.live));
  }

  cancel(): Frame {
    return this.agent.connection.notify('session/cancel', { sessionId: this.id });
  }

  /** Cancels, and waits for the response, which has to come soon. */
  async cancelTurn(running: RunningTurn, when: string, afterCancel?: () => void): Promise<Cancelled> {
    const { grace } = this.agent.context.target.timeouts;
    const cancel = this.cancel();
    afterCancel?.();
    if (await settlesWithin(running.done, grace)) {
      const turn = await running.done;
      if (turn.exchange.response.index > cancel.index) return { when, cancel, turn };
      const advice = 'Use the scripted model, which holds its reply open.';
      throw new VerdictError(notVerified('The turn finished before the cancel was sent.', advice));
    }
    this.agent.context.timedOut();
    const text = `The prompt had no response ${duration(grace)} after a cancel ${when}.`;
    const verdict = fail(text, 'Abort the model request and any tool, then answer the prompt.', cancel.entry);
    throw new VerdictError(causedBy(CAUSES.cancelUnanswered, verdict));
  }

  setOption(configId: string, value: string | boolean): Promise<Exchange> {
    const type = typeof value === 'boolean' && { type: 'boolean' };
    return this.agent.request('session/set_config_option', { sessionId: this.id, configId, ...type, value });
  }

  setMode(modeId: string): Promise<Exchange> {
    const optionId = this.modes?.optionId;
    return optionId
      ? this.setOption(optionId, modeId)
      : this.agent.request('session/set_mode', { sessionId: this.id, modeId });
  }

  setModel(modelId: string): Promise<Exchange> {
    const optionId = this.models?.optionId;
    return optionId
      ? this.setOption(optionId, modelId)
      : this.agent.request('session/set_model', { sessionId: this.id, modelId });
  }

  /** Selects a mode that a scenario needs. A refusal is the failure of the check for that way of selecting. */
  async enterMode(modeId: string): Promise<void> {
    if (!this.modes?.values.includes(modeId)) {
      const reason = `The mode ${show(modeId)} is not on offer. The session has ${show(this.modes?.values ?? [])}.`;
      throw new VerdictError(notVerified(reason, "Name a mode that exists in the target's `modes`."));
    }
    await step(
      this.modes.optionId ? 'config.set' : 'mode.set',
      async () => this.agent.accepted(await this.setMode(modeId)),
      CAUSES.modeRefused,
    );
  }
}
