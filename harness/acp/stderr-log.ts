import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import type { Evidence } from '../evidence/records.ts';
import { redactOutput } from '../evidence/redact-output.ts';
import type { Transcript } from '../evidence/transcript.ts';

/** This much is kept from the start of stderr, and as much again from its end. */
export const STDERR_KEPT = 64 * 1024;
const TAIL_SHOWN = 800;
const TAIL_SEARCHED = 8 * 1024;

/** JavaScript and Java print an error above its stack, where a whole stack would push it out of the tail. */
function withShortStacks(text: string): string {
  return text.replace(/((?:^[ \t]+at .*\r?\n){2})(?:^[ \t]+at .*(?:\r?\n|$)){2,}/gm, '$1    at …\n');
}

/** Drains stderr at all times, because a full pipe blocks the agent. Text there is never a failure. */
export class StderrLog {
  /** For when another log takes the stream over. */
  readonly stopReading: () => void;
  readonly #transcript: Transcript;
  readonly #channel: string;
  #total = 0;
  #recorded = 0;
  #tail = '';

  constructor(stream: Readable, transcript: Transcript, channel: string) {
    this.#transcript = transcript;
    this.#channel = channel;
    const record = (text: string): void => {
      this.#total += text.length;
      this.#tail = (this.#tail + text).slice(-STDERR_KEPT);
      if (this.#recorded >= STDERR_KEPT) return;
      this.#recorded += text.length;
      transcript.add(channel, text);
    };
    stream.setEncoding('utf8').on('data', record);
    this.stopReading = (): void => void stream.off('data', record);
  }

  /** The last words, which often hold the real cause of a failure. */
  tail(): Evidence | undefined {
    // Redacted before it is cut, while a secret that is spread over lines can still be recognised.
    const redacted = redactOutput(this.#tail.slice(-TAIL_SEARCHED), this.#transcript.redactor);
    const text = withShortStacks(stripVTControlCharacters(redacted)).slice(-TAIL_SHOWN).toWellFormed().trim();
    return text ? { label: `${this.#channel}, at its end`, text, lastStderr: true } : undefined;
  }

  /** Adds the end of a long log to the transcript. */
  finish(): void {
    const unrecorded = this.#total - this.#recorded;
    if (unrecorded === 0) return;
    const dropped = unrecorded - STDERR_KEPT;
    if (dropped > 0) {
      const limit = `${STDERR_KEPT / 1024} KiB`;
      this.#transcript.add(
        'canary',
        `Only the first and last ${limit} of stderr are kept: ${dropped} characters are not.`,
      );
    }
    this.#transcript.add(this.#channel, this.#tail.slice(-unrecorded));
    this.#recorded = this.#total;
  }
}
