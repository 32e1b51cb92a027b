import { randomBytes } from 'node:crypto';
import type { Dialect, ModelMessage, ModelRequest, ScriptedTurn, Step, ToolCall } from '../../config/model-script.ts';
import type { Answer } from './answer.ts';
import { offersTools } from './side-calls.ts';
import { mapIntent, toolNamed } from './tool-mapping.ts';

/** How many requests a turn may make beyond one for each step. The most persistent agent seen retries 30 times. */
export const SPARE_REQUESTS = 50;
const CALL_ID_PREFIX = 'call_canary';
const LAST_WORDS = 'Done.';
const LAST_STEP: Step = { say: LAST_WORDS };

type ToolStep = Extract<Step, { tool: unknown } | { call: unknown }>;

function latch(): { promise: Promise<void>; open(): void } {
  let open = (): void => {};
  const promise = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { promise, open };
}

/** One scripted turn. It keeps no position: each request shows by its tool results how far the turn has come. */
export class Turn implements ScriptedTurn {
  readonly requests: ModelRequest[] = [];
  /** Only tool steps lead to another step, so a call's index is its step's. */
  readonly toolCalls: { call: ToolCall; result?: string }[] = [];
  reviews = 0;
  problem: ScriptedTurn['problem'];
  lastReply: ScriptedTurn['lastReply'];
  readonly trigger: string;
  readonly approve: boolean;

  readonly #steps: readonly Step[];
  readonly #dialect: Dialect;
  readonly #callPrefix = `${CALL_ID_PREFIX}${randomBytes(6).toString('hex')}`;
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
  }

  readonly release = (): void => this.#released.open();

  isPromptedBy(request: ModelRequest): boolean {
    return this.#promptIndex(request) >= 0;
  }

  /** The conversation already holds this turn's last words, and goes on: a suggestion, or an unscripted prompt. */
  isOverIn(request: ModelRequest): boolean {
    const step = this.#steps[this.#resultsIn(request).length] ?? LAST_STEP;
    const lastWords = 'say' in step ? step.say.trim() : '';
    if (!lastWords) return false;
    const since = request.messages.slice(this.#promptIndex(request) + 1);
    const afterTools = since.slice(since.findLastIndex(({ role }) => role === 'tool') + 1);
    return afterTools.some(({ role, text }) => role === 'assistant' && text.includes(lastWords));
  }

  answer(request: ModelRequest): Answer {
    const cap = this.#steps.length + SPARE_REQUESTS;
    if (this.requests.length >= cap) {
      const message = `The agent made more than ${cap} model requests in one turn, which is the limit.`;
      this.problem = { kind: 'request-cap', message };
      return { kind: 'error', status: 400, message };
    }
    this.requests.push(request);

    const results = this.#resultsIn(request);
    for (const [index, sent] of this.toolCalls.entries()) {
      const result = results[index];
      if (result) sent.result ??= result.text;
    }
    const step = this.#steps[results.length] ?? LAST_STEP;
    if ('say' in step) return { kind: 'reply', text: step.say };
    if ('fail' in step) return { kind: 'error', status: step.fail, message: step.message ?? 'Scripted failure.' };
    if ('breakAfter' in step) return { kind: 'break', text: step.breakAfter };
    if ('tool' in step || 'call' in step) return this.#callTool(request, results.length, step);
    // A held reply is never empty: it has to open as one with text, since more may follow.
    const rest = step.rest || (step.hold ? '' : LAST_WORDS);
    return { kind: 'hold', text: step.hold, rest, wait: (signal) => this.#hold(request, signal) };
  }

  /** The agent turned out to have tools, so the requests without any were side calls that quoted the prompt. */
  disownToolless(): void {
    const own = this.requests.filter(offersTools);
    for (const request of this.requests) if (!own.includes(request)) this.#open.get(request)?.();
    this.requests.splice(0, this.requests.length, ...own);
    if (own.length === 0) this.problem = undefined;
  }

  /** Ends held replies without counting them as dropped by the agent. */
  abandon(): void {
    for (const end of this.#open.values()) end();
  }

  #promptIndex({ messages }: ModelRequest): number {
    return messages.findIndex(({ role, text }) => role === 'user' && text.includes(this.trigger));
  }

  #callId(step: number): string {
    return `${this.#callPrefix}s${step}x`;
  }

  /** The results of our calls by step, up to the latest that the request carries. An agent may prune earlier ones. */
  #resultsIn(request: ModelRequest): (ModelMessage | undefined)[] {
    const all = request.messages.slice(this.#promptIndex(request) + 1).filter(({ call }) => call);
    // Some agents drop our ids or make up their own. Their results are matched by tool name, in order.
    const renamed = all.filter(({ call }) => !call?.id.includes(CALL_ID_PREFIX));
    const results = this.toolCalls.map((sent, step) => {
      const byId = all.find(({ call }) => call?.id.includes(this.#callId(step)));
      if (byId) return byId;
      const index = renamed.findIndex(({ call }) => !call?.name || call.name === sent.call.name);
      return index < 0 ? undefined : renamed.splice(0, index + 1).at(-1);
    });
    return results.slice(0, results.findLastIndex(Boolean) + 1);
  }

  #callTool(request: ModelRequest, index: number, step: ToolStep): Answer {
    const call = this.#callFor(request, step);
    if (!call) {
      this.problem = noTool(request, step);
      return { kind: 'reply', text: 'I have no tool for that.' };
    }
    this.toolCalls[index] ??= { call };
    return { kind: 'reply', text: step.text ?? '', call: { ...call, id: this.#callId(index) } };
  }

  #callFor(request: ModelRequest, step: ToolStep): ToolCall | undefined {
    if ('call' in step) {
      const tool = toolNamed(step.call.name, request.tools);
      return tool && { name: tool.name, input: step.call.input ?? {} };
    }
    if (step.via) return step.via(request);
    return this.#dialect.toolCall?.(step.tool, request) ?? mapIntent(step.tool, request.tools);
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

function noTool({ tools }: ModelRequest, step: ToolStep): ScriptedTurn['problem'] {
  const offered = `(offered: ${tools.map((tool) => tool.name).join(', ') || 'none'})`;
  if ('tool' in step) {
    const message = `The agent offered its model no ${step.tool.kind} tool that the harness recognises ${offered}.`;
    return { kind: 'no-tool', message };
  }
  const message = `The agent offered its model no single tool named ${step.call.name} ${offered}.`;
  return { kind: 'no-tool', message, advice: 'In the `call` step, name one of the tools on offer.' };
}
