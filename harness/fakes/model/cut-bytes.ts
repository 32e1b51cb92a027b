import { setTimeout as delay } from 'node:timers/promises';

/** Writes that follow each other at once are read as one. */
const PAUSE_MS = 2;
const LINE_FEED = 0x0a;

/**
 * Cuts each piece of a body where careless readers break: inside its first field name, inside a character of each
 * length that it holds, and between the two line ends that close an event.
 */
export async function* cutBytes(pieces: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  for await (const piece of pieces) {
    const bytes = Buffer.from(piece);
    let start = 0;
    for (const end of cutsIn(bytes)) {
      yield bytes.subarray(start, end);
      await delay(PAUSE_MS);
      start = end;
    }
  }
}

function cutsIn(bytes: Buffer): number[] {
  // The leading ones of a character's first byte count its bytes. The cut comes before its last.
  const inCharacters = [2, 3, 4].map((length) => {
    const first = bytes.findIndex((byte) => Math.clz32(~byte << 24) === length);
    return first < 0 ? 0 : first + length - 1;
  });
  const inLineEnds = bytes.at(-1) === LINE_FEED ? bytes.length - 1 : 0;
  const cuts = new Set([2, ...inCharacters, inLineEnds, bytes.length]);
  return [...cuts].filter((cut) => cut > 0 && cut <= bytes.length).sort((a, b) => a - b);
}
