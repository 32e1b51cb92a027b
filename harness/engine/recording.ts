import { HarnessError, messageOf, UsageError } from '../base/errors.ts';
import { inTrouble, type Verdict, VerdictError } from '../evidence/verdict.ts';
import type { AnyScenario } from './scenario.ts';

/** Trouble on our side is never the target's failure. */
export function toVerdictError(error: unknown): VerdictError {
  if (error instanceof VerdictError) return error;
  if (error instanceof HarnessError || error instanceof UsageError) {
    return new VerdictError(inTrouble(error.message, 'Fix that, and run again.'));
  }
  const where = error instanceof Error ? (error.stack?.split('\n')[1]?.trim() ?? '') : '';
  const advice = 'This is a defect in the suite or in agent-canary, not in the target. Report it with the transcript.';
  return new VerdictError(inTrouble(`The canary itself failed: ${messageOf(error)} ${where}`.trim(), advice));
}

/** What one scenario has observed so far, and why it stopped if it did. */
export class Recording {
  readonly values = new Map<PropertyKey, unknown>();
  readonly kept: object[] = [];
  /** Resolves when the scenario has ended and what it started is closed. */
  readonly finished: Promise<void>;
  verdictError: VerdictError | undefined;
  /** The scenarios that its process had served before. */
  readonly after: AnyScenario[] = [];
  /** The load, if the machine was overloaded when the target missed a time limit. */
  overload: string | undefined;
  /** The recording that stopped short of an observation which this one needed. */
  stoppedBy: Recording | undefined;
  /** The scenarios that are waiting for one of its observations. */
  readonly dependents = new Set<Recording>();
  readonly #seconds: number;
  #ended = false;
  #waiting: (() => void)[] = [];

  constructor({ typicalSeconds = 5 }: AnyScenario, run: (recording: Recording) => Promise<void>) {
    this.#seconds = typicalSeconds;
    this.finished = run(this);
  }

  /** Roughly the seconds from its start to the end of the longest chain of scenarios that wait for it. */
  get criticalPath(): number {
    return this.#seconds + Math.max(0, ...[...this.dependents].map(({ criticalPath }) => criticalPath));
  }

  /** Whether something other than the scenario itself may be why it went wrong. */
  get isDoubtful(): boolean {
    return this.after.length > 0 || this.overload !== undefined || Boolean(this.stoppedBy?.isDoubtful);
  }

  set<T>(key: PropertyKey, value: T): T {
    this.values.set(key, value);
    this.#wake();
    return value;
  }

  /** No more observations will come. */
  end(verdictError: VerdictError | undefined): void {
    this.verdictError = verdictError;
    this.#ended = true;
    this.#wake();
  }

  /** Resolves as soon as the observation is made, so that scenarios which build on it need not wait for the rest. */
  async get(key: PropertyKey, isExcused?: (stopped: Verdict) => boolean): Promise<unknown> {
    while (!this.values.has(key) && !this.#ended) await new Promise<void>((wake) => this.#waiting.push(wake));
    if (this.values.has(key)) return this.values.get(key);
    if (this.verdictError && isExcused?.(this.verdictError.verdict)) return undefined;
    throw this.verdictError ?? new Error(`The scenario ended without recording "${String(key)}".`);
  }

  #wake(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }
}
