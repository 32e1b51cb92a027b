import { stripVTControlCharacters } from 'node:util';
import type { DoctorCli } from '../../config/doctor-cli.ts';
import { type Cause, classify, inWords, messagesIn } from './classify.ts';
import { readMessage } from './error-message.ts';
import type { Kind } from './error-rules.ts';

const DEFAULT_GIVE_UP_MS = 15_000;
const MIN_TRIES = 3;
/** A CLI that prints more lines than this at once is doing more than retrying. */
const MAX_LINES = 50;
const RETRY = /\b(?:retrying|reconnecting|trying again|will retry)\b/i;
const SIDE_SERVICE = /telemetry|analytics|metrics|exporter|updat|\br?mcp|plugin|marketplace/i;
const COUNTED_TRY = /\b\d+ ?(?:\/|of) ?\d+\b/;
const TEMPORARY_STATUS = /408|429|5\d\d/;
/** Trying again does not mend these. */
const LASTING: Kind[] = ['certificate', 'no-credential', 'bad-credential', 'account', 'balance', 'model'];

/** Reads a CLI's output as it comes, to tell when its retries of the model's request are hopeless. */
export class RetryWatch {
  /** Set once the CLI can be ended. */
  certain: (Cause & { tries: number; durationMs: number }) | undefined;
  #streak: { cause: Cause; tries: number; since: number } | undefined;

  constructor(
    private readonly cli: Pick<DoctorCli, 'noise' | 'wordsOf' | 'retry' | 'giveUpAfterMs'>,
    private readonly hasProxy: boolean,
  ) {}

  /** Takes whole lines. It answers true only on a retry, never on silence, which may be a model that is thinking. */
  read(text: string, now: number = performance.now()): boolean {
    const lines = stripVTControlCharacters(text).split(/[\r\n]+/);
    if (lines.length > MAX_LINES) this.#streak = undefined;
    for (const line of lines.slice(-MAX_LINES)) if (!this.certain && /^\S/.test(line)) this.#readLine(line, now);
    return this.certain !== undefined;
  }

  #readLine(line: string, now: number): void {
    const [message] = messagesIn(line, this.cli);
    if (message === undefined) {
      // An event of JSON with no words is progress. Warnings and noise are not.
      if (!inWords(line, this.cli.wordsOf)) this.#streak = undefined;
      return;
    }
    const isRetry = message.search(this.cli.retry ?? RETRY) >= 0 && !SIDE_SERVICE.test(message);
    if (!isRetry && !this.#streak) return;
    const cause = classify(message);
    if (cause && isRetry && this.#lasts(cause)) {
      const earlier = this.#streak?.cause.kind === cause.kind ? this.#streak : undefined;
      this.#streak = { cause, tries: (earlier?.tries ?? 0) + 1, since: earlier?.since ?? now };
    } else if (cause ? !['transport', this.#streak?.cause.kind].includes(cause.kind) : !isRetry) {
      this.#streak = undefined;
    }
    if (!this.#streak || !isRetry) return;
    const { tries, since } = this.#streak;
    if (tries >= MIN_TRIES && now - since >= (this.cli.giveUpAfterMs ?? DEFAULT_GIVE_UP_MS)) {
      this.certain = { ...this.#streak.cause, tries, durationMs: now - since };
    }
  }

  /**
   * After its counted tries, Codex falls back from a WebSocket to HTTPS, which may be let through. Without a proxy, both
   * need the same name.
   */
  #lasts({ kind, line }: Cause): boolean {
    if (kind === 'dns') return !this.hasProxy;
    return LASTING.includes(kind) && !COUNTED_TRY.test(line) && !TEMPORARY_STATUS.test(readMessage(line).status);
  }
}
