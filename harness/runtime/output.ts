// Reading what a process prints, and how it ends.
import type { Readable } from 'node:stream';
import { settlesWithin } from '../base/wait.ts';
import type { Exit, TargetProcess } from './runtime.ts';

const DRAIN_MS = 1000;

/** The start or the end of some output. A target can write any amount. */
export class Capture {
  /** How many bytes came, kept or not. */
  total = 0;
  #chunks: Buffer[] = [];

  constructor(
    private readonly limitBytes = 1024 * 1024,
    private readonly keep: 'start' | 'end' = 'start',
  ) {}

  get bytes(): Buffer {
    return Buffer.concat(this.#chunks);
  }

  add(chunk: Buffer): void {
    const room = this.limitBytes - this.total;
    this.total += chunk.length;
    if (this.keep === 'end') {
      const all = Buffer.concat([...this.#chunks, chunk]);
      let start = Math.max(all.length - this.limitBytes, 0);
      // The cut is between two characters, so UTF-8 continuation bytes go too.
      while (start > 0 && ((all[start] ?? 0) & 0xc0) === 0x80) start++;
      this.#chunks = [all.subarray(start)];
    } else if (room > 0) this.#chunks.push(chunk.subarray(0, room));
  }

  /** Takes all that the streams give, and resolves when they have ended. */
  async follow(...streams: Readable[]): Promise<this> {
    await Promise.all(streams.map((stream) => ended(stream.on('data', (chunk) => this.add(chunk)))));
    return this;
  }

  toString(): string {
    return this.bytes.toString();
  }
}

/** Reads a stream to its end, and gives its start. */
export async function textOf(stream: Readable, limitBytes?: number): Promise<string> {
  return String(await new Capture(limitBytes).follow(stream));
}

/** Resolves when the stream is over, however that comes about. */
export async function ended(stream: Readable): Promise<void> {
  if (stream.closed) return;
  await new Promise((resolve) => stream.on('end', resolve).on('close', resolve).on('error', resolve));
}

/** The exit of a process, once its output is read. A child that outlives it may keep the pipes open for ever. */
export async function drained(
  process: Pick<TargetProcess, 'stdout' | 'stderr' | 'exited'>,
  limitMs = DRAIN_MS,
): Promise<Exit> {
  const read = Promise.all([ended(process.stdout), ended(process.stderr)]);
  const exit = await process.exited;
  await settlesWithin(read, limitMs);
  return exit;
}

/** Completes "The process". */
export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}
