import type { Exchange, Frame, Task } from '../../acp.ts';
import { describeError, type ScriptedTurn, sessionIdOf, updateKind, updateOf } from '../../experimental/acp.ts';
import { at, duration, objectAt, show } from '../../experimental/layer.ts';
import { type CauseKey, causedBy, fail, settlesWithin } from '../../layer.ts';
import { stop } from './layer.ts';
import { stateOf, textFrom } from './messages.ts';
import type { SessionV2 } from './session.ts';

/** What one prompt sets going. In version 2 the response only accepts the prompt, and an idle state ends the work. */
export class Work {
  readonly session: SessionV2;
  readonly task: Task;
  /** Undefined in live mode. */
  readonly script: ScriptedTurn | undefined;
  readonly request: Frame;
  /** Rejects with NoAnswer. */
  readonly answer: Promise<Exchange>;
  readonly idle: Promise<Frame>;
  /** The update that ended it. */
  end: Frame | undefined;

  /** Sends the prompt. */
  constructor(session: SessionV2, task: Task) {
    const { agent } = session;
    const { connection } = agent;
    this.session = session;
    this.task = task;
    this.script = agent.prepared.model?.script(task.trigger, task.steps, { approve: true });
    agent.permissionPolicy = task.permission ?? 'reject';
    const params = { sessionId: session.id, prompt: [{ type: 'text', text: task.prompt }] };
    const { frame, bytes, answer } = connection.prepare('session/prompt', params, agent.limitFor('session/prompt'));
    this.request = frame;
    this.answer = answer;
    connection.write(bytes);
    // An idle state from before any sign of work is a repeated snapshot, which the protocol allows.
    this.idle = this.update(showsWork).then(async (first) => {
      this.end = await this.update((each) => stateOf(each) === 'idle', first);
      return this.end;
    });
  }

  /** The session's first update after a frame that fits. It never rejects. */
  update(fits: (frame: Frame) => boolean, after = this.request): Promise<Frame> {
    return this.session.agent.connection.frameWhere((frame) => this.#isOurs(frame) && fits(frame), after.index + 1);
  }

  /** Waits for the response and, unless that is an error, for the idle state. Throws if either does not come. */
  async finish(limitMs = this.session.agent.context.target.timeouts.turn): Promise<this> {
    const { connection } = this.session.agent;
    const refused = this.answer.then(({ error }) => (error ? undefined : this.idle));
    const over = await settlesWithin(Promise.race([refused, connection.ended]), limitMs);
    if (over && (this.end || (await this.answer).error)) return this;
    const text = over
      ? 'The agent ended before it reported the idle state.'
      : `The agent did not accept the prompt, work and report the idle state within ${duration(limitMs)}.`;
    const advice = over
      ? 'Find out why it ended. Its last words on stderr usually say.'
      : 'Answer the prompt, send a `state_update` of `running`, and one of `idle` when the work ends.';
    const verdict = fail(text, advice, this.request.entry, this.updates.at(-1)?.entry, connection.stderr.tail());
    const skippedRunning = this.updates.some((frame) => stateOf(frame) === 'idle');
    throw stop(causedBy(skippedRunning ? { explainedBy: ['v2.turn-states'] } : undefined, verdict));
  }

  /** The session's frames up to the end of the work, or all so far. */
  get updates(): Frame[] {
    const { frames } = this.session.agent.connection;
    return frames.slice(this.request.index + 1, this.end && this.end.index + 1).filter((frame) => this.#isOurs(frame));
  }

  get stopReason(): unknown {
    return this.end && at(updateOf(this.end), 'stopReason');
  }

  /** A stop reason is only recommended, so an idle state without one counts as a normal end. */
  get endedWell(): boolean {
    return this.end !== undefined && (this.stopReason ?? 'end_turn') === 'end_turn';
  }

  /** For a check that wanted a certain stop reason, when the work ended with none. */
  get silentEnd(): CauseKey | undefined {
    return this.end && !this.stopReason
      ? { key: 'v2.no-stop-reason', summary: 'Work that fails or is cancelled ends with no stop reason.' }
      : undefined;
  }

  /** How it ended, for a sentence. */
  get ending(): string {
    const error =
      objectAt(this.request.partner?.message, 'error') ?? (this.end && objectAt(updateOf(this.end), 'error'));
    if (error) return describeError(error);
    return this.stopReason ? `the stop reason ${show(this.stopReason)}` : 'no stop reason';
  }

  get reply(): string {
    return textFrom('agent', this.updates);
  }

  /** How it fell short of a normal end with the expected reply, to follow its subject in a sentence. */
  get shortfall(): string | undefined {
    if (!this.endedWell) return `ended with ${this.ending} instead of end_turn`;
    const { expected = '' } = this.task;
    return this.reply.includes(expected) ? undefined : `replied ${show(this.reply)}, which lacks ${show(expected)}`;
  }

  /** The last word on it. */
  get outcome(): Frame {
    return this.end ?? this.request.partner ?? this.request;
  }

  /** Whether the model knew this text: it is in the request, or, from a live model, in the reply. */
  knows(text: string): boolean {
    return this.script?.requests.some(({ body }) => JSON.stringify(body).includes(text)) ?? this.reply.includes(text);
  }

  #isOurs(frame: Frame): boolean {
    return frame.from === 'agent' && sessionIdOf(frame) === this.session.id;
  }
}

function showsWork(frame: Frame): boolean {
  return (stateOf(frame) ?? 'idle') !== 'idle' || /^(agent_|tool_call)/.test(updateKind(frame) ?? '');
}
