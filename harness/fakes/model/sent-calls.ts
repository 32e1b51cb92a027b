import { randomBytes } from 'node:crypto';
import type { ModelMessage, ScriptedCall, ToolCall } from '../../config/model-script.ts';
import type { SentCall } from './apis/api.ts';

const CALL_ID_PREFIX = 'call_canary';

/** What a call is for: to find a step's tool, as the step says, to wait for a subagent, or to end a subagent's work. */
export type Stage = 'search' | 'call' | 'wait' | 'report';

export interface Sent {
  id: string;
  step: number;
  stage: Stage;
  /** Among the calls of its reply. */
  position: number;
  record: ScriptedCall;
}

/** A call, with the results that one request has for it. */
export interface Answered extends Sent {
  results: ModelMessage[];
}

/** The tool calls that one turn has sent. */
export class SentCalls {
  readonly #prefix = `${CALL_ID_PREFIX}${randomBytes(6).toString('hex')}`;
  readonly #all: Sent[] = [];

  get scripted(): ScriptedCall[] {
    return this.#all.filter(({ stage }) => stage === 'call').map(({ record }) => record);
  }

  /** A retry gets the same id for the same call. */
  send(step: number, stage: Stage, position: number, call: ToolCall): SentCall {
    const id = `${this.#prefix}s${step}${stage[0]}${position}x`;
    if (!this.#all.some((sent) => sent.id === id))
      this.#all.push({ id, step, stage, position, record: { call, results: 0 } });
    return { ...call, id };
  }

  /** The calls that have a result among these messages, oldest first. An agent may prune earlier results. */
  answeredIn(messages: readonly ModelMessage[]): Answered[] {
    const all = messages.filter(({ call }) => call);
    // Some agents drop our ids or make up their own. Their results are matched by tool name, in order.
    const renamed = all.filter(({ call }) => !call?.id.includes(CALL_ID_PREFIX));
    return this.#all.flatMap((sent) => {
      const results = all.filter(({ call }) => call?.id.includes(sent.id));
      if (results.length > 0) return [{ ...sent, results }];
      const index = renamed.findIndex(({ call }) => !call?.name || call.name === sent.record.call.name);
      return index < 0 ? [] : [{ ...sent, results: renamed.splice(index, 1) }];
    });
  }
}

/** Keeps the first result of each call, since an agent may shorten it later. */
export function noteResults(answered: readonly Answered[]): void {
  for (const { record, results } of answered) {
    const [first] = results;
    record.results = results.length;
    if (!first || record.result !== undefined) continue;
    record.result = first.text;
    if (first.isError) record.isError = true;
    if (first.attachments) record.attachments = first.attachments;
  }
}
