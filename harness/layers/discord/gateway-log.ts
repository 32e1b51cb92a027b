import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { LimitError, LineReader } from '../../acp/line-reader.ts';
import { at, isObject, type JsonObject, stringAt } from '../../base/json.ts';
import type { GatewayAdapter, LogReading } from '../../config/gateway-adapter.ts';
import type { Entry, Transcript } from '../../evidence/transcript.ts';
import { ended } from '../../runtime/output.ts';

/** For each of the gateway's two streams, from one start to its exit. */
const LIMITS = { lineBytes: 8 * 2 ** 20, totalBytes: 64 * 2 ** 20, lines: 100_000 };

export interface LogLine extends LogReading {
  /** As it was printed, less its colours. Not redacted. */
  text: string;
  entry: Entry;
  /** It came while the canary was causing trouble on purpose. */
  provoked: boolean;
}

/** A request that the gateway sent its agent, as its log shows it. */
export interface AcpCall {
  id: unknown;
  method: string;
  params: unknown;
  entry: Entry;
  response?: { result: unknown; error: JsonObject | undefined; entry: Entry };
}

/** Everything that the gateway printed, over all its starts, and what its adapter reads in that. */
export class GatewayLog {
  readonly lines: LogLine[] = [];
  readonly calls: AcpCall[] = [];
  provoked = false;
  /** The limit that the output passed. What came after that was not read. */
  overflow: string | undefined;
  readonly #ends: { thread?: string; line: number }[] = [];
  readonly #adapter: Pick<GatewayAdapter, 'readLog'>;
  readonly #transcript: Transcript;
  readonly #onLine: () => void;

  constructor(adapter: Pick<GatewayAdapter, 'readLog'>, transcript: Transcript, onLine: () => void) {
    this.#adapter = adapter;
    this.#transcript = transcript;
    this.#onLine = onLine;
  }

  /** Resolves when the stream has ended. */
  async follow(stream: Readable, channel: string): Promise<void> {
    let reader: LineReader | undefined = new LineReader((text) => this.#add(channel, text), LIMITS);
    stream.on('data', (chunk: Buffer) => {
      try {
        reader?.push(chunk);
      } catch (error) {
        if (!(error instanceof LimitError)) throw error;
        this.overflow = error.message;
        reader = undefined;
      }
      this.#onLine();
    });
    await ended(stream);
    const rest = reader?.rest();
    if (rest) this.#add(channel, rest);
  }

  since(entry: Entry): LogLine[] {
    return this.lines.slice(this.lines.findLastIndex((line) => line.entry.line <= entry.line) + 1);
  }

  callsSince(entry: Entry, method?: string): AcpCall[] {
    return this.calls.filter((call) => call.entry.line > entry.line && (!method || call.method === method));
  }

  /** Each `session/cancel` that the gateway sent. */
  cancelsSince(since: Entry): { sessionId?: string; entry: Entry }[] {
    return this.since(since).flatMap(({ acp, cancelSent, entry }) => {
      if (acp?.from !== 'client' || stringAt(acp.message, 'method') !== 'session/cancel')
        return cancelSent ? { ...cancelSent, entry } : [];
      return { sessionId: stringAt(acp.message, 'params', 'sessionId'), entry };
    });
  }

  /** The transcript's lines at which the gateway finished with a message of this thread. */
  turnEnds(thread: string): number[] {
    return this.#ends.filter((end) => (end.thread ?? thread) === thread).map(({ line }) => line);
  }

  #add(channel: string, raw: string): void {
    const text = stripVTControlCharacters(raw);
    const reading = this.#read(text);
    const { acp } = reading;
    // As plain JSON: inside a log's own quoting, a secret that is split over several chunks would not be found.
    const entry = acp
      ? this.#transcript.add(`gateway log, ACP from the ${acp.from}`, JSON.stringify(acp.message) ?? '')
      : this.#transcript.add(channel, text);
    const line = { ...reading, text, entry, provoked: this.provoked };
    this.lines.push(line);
    if (line.turnEnded) this.#ends.push({ ...line.turnEnded, line: entry.line });
    if (line.acp) this.#pair(line.acp, line.entry);
  }

  #read(text: string): LogReading {
    if (!this.#adapter.readLog) return { level: levelOf(text) };
    try {
      return this.#adapter.readLog(text);
    } catch {
      // Such as a line that was cut short by SIGKILL.
      return {};
    }
  }

  /** Each agent process counts its ids from 1. Turns take place one at a time, so the newest open request is meant. */
  #pair({ from, message }: NonNullable<LogReading['acp']>, entry: Entry): void {
    const id = at(message, 'id');
    const method = stringAt(message, 'method');
    if (id === undefined) return;
    if (from === 'client' && method) this.calls.push({ id, method, params: at(message, 'params'), entry });
    if (from === 'client' || method) return;
    const call = this.calls.findLast((each) => each.id === id && !each.response);
    const error = at(message, 'error');
    if (call) call.response = { result: at(message, 'result'), error: isObject(error) ? error : undefined, entry };
  }
}

function levelOf(text: string): LogReading['level'] {
  if (/\bpanicked\b|\bFATAL\b/.test(text)) return 'fatal';
  if (/\bERROR\b/.test(text)) return 'error';
  return /\bWARN(ING)?\b/.test(text) ? 'warn' : undefined;
}
