import { marker } from '../../base/marker.ts';
import type {
  CallPart,
  Dialect,
  FailureStep,
  ModelMessage,
  ModelRequest,
  ReplyStep,
  ScriptedCall,
  ScriptedTurn,
  Step,
  ToolCall,
} from '../../config/model-script.ts';
import { type Answer, says } from './answer.ts';
import { type Part, textIn } from './apis/api.ts';
import { noTool, offeredCall, scriptFor, searchFor, type Wanted } from './choose-call.ts';
import { toolsInsteadIn } from './named-tools.ts';
import { type Answered, noteResults, SentCalls, type Stage } from './sent-calls.ts';
import { offersTools } from './side-calls.ts';
import { callPartsOf, isCallPart, isReplyStep, partsOf } from './step-parts.ts';
import { reportCall, waitCall } from './subagent-tools.ts';

/** How many requests a turn may make beyond one for each step. The most persistent agent seen retries 30 times. */
export const SPARE_REQUESTS = 50;
const LAST_WORDS = 'Done.';
const LAST_STEP: Step = { say: LAST_WORDS };

function latch(): { promise: Promise<void>; open(): void } {
  let open = (): void => {};
  const promise = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { promise, open };
}

/** One scripted turn. Each request shows by its tool results how far the turn has come, so a retry gets the same step. */
export class Turn implements ScriptedTurn {
  readonly requests: ModelRequest[] = [];
  readonly subagents: Turn[] = [];
  reviews = 0;
  lastReply: ScriptedTurn['lastReply'];
  readonly trigger: string;
  readonly approve: boolean;

  #problem: ScriptedTurn['problem'];
  #isSubagent = false;
  readonly #steps: readonly Step[];
  readonly #dialect: Dialect;
  /** For each step, its calls. */
  readonly #wanted: Wanted[][];
  readonly #sent = new SentCalls();
  /** For each step that fails, how often it has. */
  readonly #failures = new Map<number, number>();
  readonly #held = latch();
  readonly #dropped = latch();
  readonly #released = latch();
  readonly #open = new Map<ModelRequest, () => void>();
  readonly held = this.#held.promise;
  readonly dropped = this.#dropped.promise;

  constructor(trigger: string, steps: readonly Step[], approve: boolean, dialect: Dialect) {
    this.trigger = trigger;
    this.approve = approve;
    this.#steps = [...steps];
    this.#dialect = dialect;
    this.#wanted = steps.map((step) => callPartsOf(step).map((part) => this.#want(part)));
  }

  get toolCalls(): ScriptedCall[] {
    return this.#sent.scripted;
  }

  get problem(): ScriptedTurn['problem'] {
    return this.#problem ?? this.subagents.find(({ problem }) => problem)?.problem;
  }

  readonly release = (): void => {
    this.#released.open();
    for (const subagent of this.subagents) subagent.release();
  };

  /** Each parent comes before its subagents. */
  withSubagents(): Turn[] {
    return [this, ...this.subagents.flatMap((subagent) => subagent.withSubagents())];
  }

  isPromptedBy(request: ModelRequest): boolean {
    return this.#promptIndex(request) >= 0;
  }

  /** The conversation already holds this turn's last words, and goes on: a suggestion, or an unscripted prompt. */
  isOverIn(request: ModelRequest): boolean {
    const since = this.#since(request);
    const step = this.#steps[this.#stepAfter(this.#sent.answeredIn(since))] ?? LAST_STEP;
    // A reply that was cut short has no last words, and an agent may ask for the rest.
    if (!isReplyStep(step) || step.finish || callPartsOf(step).length > 0) return false;
    const last = partsOf(step).findLast((part) => 'say' in part);
    const lastWords = last?.say.trim();
    if (!lastWords) return false;
    const afterTools = since.slice(since.findLastIndex(({ role }) => role === 'tool') + 1);
    return afterTools.some(({ role, text }) => role === 'assistant' && text.includes(lastWords));
  }

  answer(request: ModelRequest): Answer {
    const cap = this.#steps.length + SPARE_REQUESTS;
    if (this.requests.length >= cap) {
      const message = `The agent made more than ${cap} model requests in one turn, which is the limit.`;
      this.#problem = { kind: 'request-cap', message };
      return { kind: 'error', status: 400, message };
    }
    this.requests.push(request);

    const answered = this.#sent.answeredIn(this.#since(request));
    noteResults(answered);
    const followUp = this.#followUp(request, answered);
    if (followUp) return followUp;

    const index = this.#stepAfter(answered);
    const step = this.#steps[index] ?? LAST_STEP;
    if (isReplyStep(step)) return this.#reply(request, index, step, answered.at(-1)?.stage === 'search');
    if (!('hold' in step)) {
      this.#failures.set(index, (this.#failures.get(index) ?? 0) + 1);
      return failure(step);
    }
    // A held reply is never empty: it has to open as one with text, since more may follow.
    const rest = step.rest || (step.hold ? '' : LAST_WORDS);
    return { kind: 'hold', text: step.hold, rest, wait: (signal) => this.#hold(request, signal) };
  }

  /** The agent turned out to have tools, so the requests without any were side calls that quoted the prompt. */
  disownToolless(): void {
    const own = this.requests.filter(offersTools);
    for (const request of this.requests) if (!own.includes(request)) this.#open.get(request)?.();
    this.requests.splice(0, this.requests.length, ...own);
    if (own.length === 0) this.#problem = undefined;
  }

  /** Ends held replies without counting them as dropped by the agent. */
  abandon(): void {
    for (const end of this.#open.values()) end();
  }

  #promptIndex({ messages }: ModelRequest): number {
    return messages.findIndex(({ role, text }) => role === 'user' && text.includes(this.trigger));
  }

  #since(request: ModelRequest): ModelMessage[] {
    return request.messages.slice(this.#promptIndex(request) + 1);
  }

  #want(part: CallPart): Wanted {
    if (!('subagent' in part)) return part;
    const subagent = new Turn(marker('subagent'), part.subagent, this.approve, this.#dialect);
    subagent.#isSubagent = true;
    this.subagents.push(subagent);
    void subagent.held.then(this.#held.open);
    void subagent.dropped.then(this.#dropped.open);
    return { trigger: subagent.trigger };
  }

  /** The step that follows the latest result. A failure that has used up its `times` is passed over. */
  #stepAfter(answered: readonly Answered[]): number {
    const latest = answered.at(-1);
    let index = latest ? latest.step + (latest.stage === 'search' ? 0 : 1) : 0;
    const isUsedUp = (step = LAST_STEP): boolean =>
      'times' in step && step.times !== undefined && (this.#failures.get(index) ?? 0) >= step.times;
    while (isUsedUp(this.#steps[index])) index++;
    return index;
  }

  /** What the latest results call for before the next step: giving up on a tool, or waiting for a subagent. */
  #followUp({ tools }: ModelRequest, answered: readonly Answered[]): Answer | undefined {
    const latest = answered.at(-1);
    if (latest?.stage !== 'call') return undefined;
    const waits: ToolCall[] = [];
    for (const { step, position, record } of answered.filter(({ stage }) => stage === 'call')) {
      const wanted = step === latest.step && this.#wanted[step]?.[position];
      if (!wanted) continue;
      const instead = toolsInsteadIn(record.result ?? '');
      if (instead !== undefined) return this.#giveUp(wanted, [...tools.map(({ name }) => name), instead]);
      const wait = 'trigger' in wanted && waitCall(record.call, record.result ?? '', tools);
      if (wait) waits.push(wait);
    }
    return waits.length > 0 ? this.#callAside(latest.step, 'wait', waits) : undefined;
  }

  #reply(request: ModelRequest, index: number, step: ReplyStep, hasSearched: boolean): Answer {
    const wanted = this.#wanted[index] ?? [];
    const offered = wanted.map((each) => offeredCall(each, request, this.#dialect));
    const missing = wanted.filter((_, position) => !offered[position]);
    const searches = hasSearched ? [] : missing.flatMap((each) => searchFor(each, request) ?? []);
    if (searches.length > 0) return this.#callAside(index, 'search', searches);

    const calls: ToolCall[] = [];
    for (const [position, each] of wanted.entries()) {
      const call = offered[position] ?? scriptFor(each, request);
      const names = request.tools.map(({ name }) => name);
      if (!call) return this.#giveUp(each, names);
      calls.push(call);
    }
    const sent = calls.map((call, position) => this.#sent.send(index, 'call', position, call));
    const parts = partsOf(step).flatMap((part): Part[] => {
      if (isCallPart(part)) return sent.splice(0, 1).map((call) => ({ kind: 'call', call }));
      const [kind, text] = 'say' in part ? (['text', part.say] as const) : (['reasoning', part.think] as const);
      return text ? [{ kind, text }] : [];
    });
    const report = this.#isSubagent && calls.length === 0 && reportCall(textIn(parts, 'text'), request.tools);
    if (report) parts.push({ kind: 'call', call: this.#sent.send(index, 'report', 0, report) });
    return { kind: 'reply', parts, options: step };
  }

  /** Calls that the script does not name, and that a real model would make on its way. */
  #callAside(step: number, stage: Stage, calls: readonly ToolCall[]): Answer {
    const sent = calls.map((call, position) => this.#sent.send(step, stage, position, call));
    return { kind: 'reply', parts: sent.map((call) => ({ kind: 'call', call })), options: {} };
  }

  #giveUp(wanted: Wanted, offered: readonly string[]): Answer {
    this.#problem = noTool(wanted, offered.join(', '));
    return says('I have no tool for that.');
  }

  #hold(request: ModelRequest, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        signal.removeEventListener('abort', drop);
        this.#open.delete(request);
        resolve();
      };
      const drop = (): void => {
        this.#dropped.open();
        end();
      };
      this.#held.open();
      if (signal.aborted) return drop();
      signal.addEventListener('abort', drop);
      this.#open.set(request, end);
      void this.#released.promise.then(end);
    });
  }
}

function failure(step: FailureStep): Answer {
  if ('breakAfter' in step) return { kind: 'break', text: step.breakAfter };
  if ('endAfter' in step) return { kind: 'end', text: step.endAfter };
  if ('empty' in step) return { kind: 'empty' };
  if (step.fail === 'context-length') return { kind: 'too-long', message: step.message };
  return { kind: 'error', status: step.fail, message: step.message ?? 'Scripted failure.' };
}
