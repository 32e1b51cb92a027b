import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { HarnessError, messageOf } from '../base/errors.ts';
import { runningTime } from '../base/running-time.mjs';
import { excerpt } from './excerpt.ts';
import { locateInFrames } from './frames.ts';
import type { Evidence } from './records.ts';
import type { Redactor } from './redactor.ts';
import { mask, type Span } from './spans.ts';

/** A longer entry is saved as its start and its end. */
export const MAX_SAVED_LENGTH = 65_536;

const WRITE_SIZE = 1 << 20;

export interface Entry {
  transcript: Transcript;
  /** Its line in the saved file, from 1. */
  line: number;
  /** Since the transcript began. */
  ms: number;
  channel: string;
  /** As it was seen: not redacted. */
  text: string;
}

export interface TranscriptOptions {
  /** Saves each entry whole, however long. */
  whole?: boolean;
  /** Gets each entry as it is added, not yet redacted. */
  onEntry?(entry: Entry): void;
}

/** Everything that was said in one scenario, in order. It leaves memory only redacted. Callers bound what they add. */
export class Transcript {
  /** Relative to the output folder, such as `transcripts/control/acp/conversation.jsonl`. */
  readonly file: string;
  readonly redactor: Redactor;
  readonly #options: TranscriptOptions;
  readonly #entries: Entry[] = [];
  readonly #started = runningTime();
  /** By channel, then by line. Kept until an entry or a secret is added, as a scenario is quoted many times. */
  readonly #secrets = new Map<string, Map<number, Span[]>>();
  #secretsAsOf = '';

  constructor(file: string, redactor: Redactor, options: TranscriptOptions = {}) {
    this.#options = options;
    this.file = file;
    this.redactor = redactor;
  }

  add(channel: string, text: string): Entry {
    const entry = {
      transcript: this,
      line: this.#entries.length + 1,
      ms: runningTime() - this.#started,
      channel,
      text,
    };
    this.#entries.push(entry);
    this.#options.onEntry?.(entry);
    return entry;
  }

  /** A bounded, redacted excerpt that points at the entry's line. */
  quote(entry: Entry): Evidence {
    if (entry.transcript !== this) return entry.transcript.quote(entry);
    const text = excerpt(mask(entry.text, this.#secretsIn(entry.channel).get(entry.line)));
    return { label: entry.channel, text, transcript: this.file, line: entry.line };
  }

  /** Writes the entries so far under the output folder `out`, one `{ ms, channel, text }` a line. */
  async save(out: string): Promise<void> {
    const path = join(out, this.file);
    const entries = [...this.#entries];
    const channels = new Set(entries.map((entry) => entry.channel));
    const secrets = new Map([...channels].map((channel) => [channel, this.#secretsIn(channel)]));
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, serialize(entries, secrets, this.#options.whole ? Infinity : MAX_SAVED_LENGTH));
    } catch (cause) {
      const advice = 'Set CANARY_OUT to a folder that you can write to.';
      throw new HarnessError(`Cannot write the transcript ${path}: ${messageOf(cause)}. ${advice}`, { cause });
    }
  }

  #secretsIn(channel: string): Map<number, Span[]> {
    const now = `${this.#entries.length} ${this.redactor.revision}`;
    if (now !== this.#secretsAsOf) this.#secrets.clear();
    this.#secretsAsOf = now;
    let byLine = this.#secrets.get(channel);
    if (!byLine) {
      const entries = this.#entries.filter((entry) => entry.channel === channel);
      const texts = entries.map((entry) => entry.text);
      const found = locateInFrames(texts, this.redactor);
      byLine = new Map([...found].map(([index, spans]) => [(entries[index] as Entry).line, spans]));
      this.#secrets.set(channel, byLine);
    }
    return byLine;
  }
}

function* serialize(entries: Entry[], secrets: Map<string, Map<number, Span[]>>, limit: number): Generator<string> {
  let batch = '';
  for (const { line, ms, channel, text } of entries) {
    const saved = excerpt(mask(text, secrets.get(channel)?.get(line)), limit);
    batch += `${JSON.stringify({ ms: Math.round(ms), channel, text: saved })}\n`;
    if (batch.length >= WRITE_SIZE) {
      yield batch;
      batch = '';
    }
  }
  yield batch;
}
