// Under CANARY_DEBUG: shows a scenario's transcript on stderr as it grows.
import { excerpt } from '../../evidence/excerpt.ts';
import { redactLines } from '../../evidence/redact-output.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import type { Entry } from '../../evidence/transcript.ts';
import { asOneLine } from '../announce.ts';

/** Entries wait this long, so that a secret which is streamed over several frames is seen whole. */
const HOLD_MS = 100;
/** How many earlier entries of a channel are searched for the start of such a secret. */
const LOOK_BACK = 64;
const MAX_LINE = 2000;

export class LiveLog {
  readonly #label: string;
  readonly #redactor: Redactor;
  readonly #shown = new Map<string, string[]>();
  #waiting: Entry[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(label: string, redactor: Redactor) {
    this.#label = label;
    this.#redactor = redactor;
  }

  add(entry: Entry): void {
    this.#waiting.push(entry);
    this.#timer ??= setTimeout(() => this.flush(), HOLD_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const entries = this.#waiting;
    this.#waiting = [];
    const redacted = new Map<Entry, string>();
    for (const channel of new Set(entries.map((entry) => entry.channel))) {
      const own = entries.filter((entry) => entry.channel === channel);
      const texts = [...(this.#shown.get(channel) ?? []), ...own.map(({ text }) => text)];
      const masked = redactLines(texts, this.#redactor).slice(-own.length);
      for (const [index, entry] of own.entries()) redacted.set(entry, masked[index] ?? '');
      this.#shown.set(channel, texts.slice(-LOOK_BACK));
    }
    const lines = entries.flatMap((entry) =>
      excerpt((redacted.get(entry) ?? '').trimEnd(), MAX_LINE)
        .split('\n')
        .map((line) => `${asOneLine(`[${this.#label}:${entry.line}] ${entry.channel}: ${line}`)}\n`),
    );
    // Not the console, which Vitest holds back and hides for a test that passes.
    if (lines.length > 0) process.stderr.write(lines.join(''));
  }
}
