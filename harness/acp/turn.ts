import { at, show } from '../base/json.ts';
import type { ScriptedTurn } from '../config/model-script.ts';
import { chunkText, describeError, type Exchange, type Frame, updateOf } from './frame.ts';
import type { PermissionAnswer } from './permission.ts';
import type { Session } from './session.ts';
import type { Task } from './task.ts';

/** A prompt that has had its response. What came afterwards grows until the next prompt. */
export class Turn {
  readonly session: Session;
  readonly task: Task;
  readonly exchange: Exchange;
  /** Undefined in live mode. */
  readonly script: ScriptedTurn | undefined;

  constructor(session: Session, task: Task, exchange: Exchange, script: ScriptedTurn | undefined) {
    this.session = session;
    this.task = task;
    this.exchange = exchange;
    this.script = script;
  }

  get stopReason(): unknown {
    return at(this.exchange.result, 'stopReason');
  }

  /** How it ended, for a sentence. */
  get ending(): string {
    return this.exchange.error ? describeError(this.exchange.error) : `the stop reason ${show(this.stopReason)}`;
  }

  /** Scenarios run one turn at a time, so no filter by session is needed, and a wrong session id fails only once. */
  get frames(): Frame[] {
    return this.session.agent.connection.frames.slice(this.exchange.request.index + 1, this.exchange.response.index);
  }

  /** The updates between the response and the client's next request. */
  get lateUpdates(): Frame[] {
    const after = this.session.agent.connection.frames.slice(this.exchange.response.index + 1);
    const next = after.findIndex((frame) => frame.from === 'client' && frame.kind === 'request');
    return after.slice(0, next < 0 ? undefined : next).filter(updateOf);
  }

  /** The message text, late chunks included. Thoughts and echoed user text are left out. */
  get reply(): string {
    return chunkText([...this.frames, ...this.lateUpdates]);
  }

  /** It ended with `end_turn`, and the reply holds the expected marker. */
  get replied(): boolean {
    return this.stopReason === 'end_turn' && this.reply.includes(this.task.expected ?? '');
  }

  /** How a turn that has not `replied` fell short, to follow its subject in a sentence. */
  get shortfall(): string {
    if (this.stopReason !== 'end_turn') return `ended with ${this.ending} instead of end_turn`;
    return `replied ${show(this.reply)}, which lacks ${show(this.task.expected)}`;
  }

  /** The marker in the prompt, then the one in the reply. */
  get markers(): [string, string] {
    return [this.task.trigger, this.task.expected ?? this.task.trigger];
  }

  get permissions(): PermissionAnswer[] {
    const { request, response } = this.exchange;
    const during = ({ index }: Frame): boolean => index > request.index && index < response.index;
    return this.session.agent.permissions.filter((answer) => during(answer.request));
  }

  /** Whether the model knew this text in this turn: it is in the request, or, from a live model, in the reply. */
  knows(text: string): boolean {
    if (!this.script) return this.reply.includes(text);
    return this.script.requests.some(({ body }) => JSON.stringify(body).includes(text));
  }
}
