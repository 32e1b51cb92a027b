import type { Dialect, ModelRequest, SideCall, Step } from '../../config/model-script.ts';
import { type Answer, says } from './answer.ts';
import { commonSideCalls, harmlessAnswer, offersTools } from './side-calls.ts';
import { Turn } from './turn.ts';

/** How many requests that belong to no turn are answered before the next turn is scripted. */
export const MAX_SIDE_CALLS = 200;
/** How long a first prompt with no tools waits for a twin with tools, which would show it to be a side call. */
const TWIN_WAIT_MS = 250;

export interface Decision {
  /** What the request was taken for, for the transcript. */
  label: string;
  answer: Answer;
  /** Absent for a side call. */
  turn?: Turn;
}

/** Decides, from its content alone, whether a request is a scripted turn's or a side call, and what it gets. */
export class RequestRouter {
  readonly requests: ModelRequest[] = [];
  readonly #dialect: Dialect;
  readonly #rules: readonly SideCall[];
  readonly #turns: Turn[] = [];
  readonly #toolless = new Set<Turn>();
  #sideCalls = 0;
  #hasTools = false;
  #twinWait: Promise<void> | undefined;
  #endTwinWait = (): void => {};

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
    this.#rules = [...(dialect.sideCalls ?? []), ...commonSideCalls];
  }

  script(trigger: string, steps: readonly Step[], approve: boolean, toolless = false): Turn {
    if (!trigger.trim()) throw new TypeError('A scripted turn needs a trigger that is not blank. Use a random marker.');
    const turn = new Turn(trigger, steps, approve, this.#dialect);
    this.#turns.push(...turn.withSubagents());
    if (toolless) this.#toolless.add(turn);
    this.#sideCalls = 0;
    return turn;
  }

  close(): void {
    this.#endTwinWait();
    for (const turn of this.#turns) turn.abandon();
  }

  async decide(request: ModelRequest): Promise<Decision> {
    const rule = this.#rules.find((candidate) => candidate.matches(request));
    if (rule) return this.#aside(request, `side call: ${rule.name}`, this.#ruleAnswer(rule, request));

    if (offersTools(request)) this.#noteTools();
    const turn = this.#turns.findLast((candidate) => candidate.isPromptedBy(request));
    if (!turn) return this.#aside(request, 'not scripted');
    if (turn.isOverIn(request)) return this.#aside(request, 'follows a finished turn');
    if (!offersTools(request) && !this.#toolless.has(turn)) {
      if (!this.#hasTools) await this.#waitForTwin();
      if (this.#hasTools) return this.#aside(request, 'side call: no tools');
    }

    const answer = turn.answer(request);
    if (turn.requests.at(-1) === request) this.requests.push(request);
    return { label: `turn ${this.#turns.indexOf(turn) + 1}`, answer, turn };
  }

  #aside(request: ModelRequest, label: string, text = harmlessAnswer(request)): Decision {
    if (++this.#sideCalls > MAX_SIDE_CALLS) {
      const message = `The agent made more than ${MAX_SIDE_CALLS} model requests outside its turns, which is the limit.`;
      return { label, answer: { kind: 'error', status: 400, message } };
    }
    this.requests.push(request);
    return { label, answer: says(text) };
  }

  /** A review need not quote the prompt. Then it is about the latest call that still awaits its result. */
  #ruleAnswer(rule: SideCall, request: ModelRequest): string {
    const turn =
      this.#turns.findLast(({ trigger }) => request.messages.some(({ text }) => text.includes(trigger))) ??
      this.#turns.findLast(({ toolCalls }) => toolCalls.some(({ result }) => result === undefined));
    if (turn && rule.reviews) turn.reviews++;
    return rule.answer(request, turn?.approve ?? true);
  }

  #noteTools(): void {
    if (this.#hasTools) return;
    this.#hasTools = true;
    this.#endTwinWait();
    for (const turn of this.#turns) if (!this.#toolless.has(turn)) turn.disownToolless();
  }

  /** Only once, so that an agent with no tools at all pays for it once. */
  #waitForTwin(): Promise<void> {
    this.#twinWait ??= new Promise((resolve) => {
      const timer = setTimeout(resolve, TWIN_WAIT_MS);
      this.#endTwinWait = (): void => {
        clearTimeout(timer);
        resolve();
      };
    });
    return this.#twinWait;
  }
}
