const MASK = '[REDACTED]';

/** From `start` up to, not including, `end`. */
export type Span = [start: number, end: number];

/** Replaces each run of touching or overlapping spans by one mask. */
export function mask(text: string, spans: Span[] | undefined): string {
  if (!spans?.length) return text;
  let result = '';
  let kept = 0;
  for (const [start, end] of merge(spans)) {
    result += text.slice(kept, start) + MASK;
    kept = end;
  }
  return result + text.slice(kept);
}

/** Cuts spans over `pieces.join(separator)` into spans over each piece, by the piece's index. */
export function* distribute(pieces: string[], separator: string, spans: Span[]): Generator<[number, Span]> {
  let index = 0;
  let offset = 0;
  for (const [start, end] of merge(spans)) {
    for (let piece = pieces[index]; piece !== undefined && offset < end; piece = pieces[index]) {
      const from = Math.max(start - offset, 0);
      const to = Math.min(end - offset, piece.length);
      if (from < to) yield [index, [from, to]];
      if (end <= offset + piece.length) break;
      offset += piece.length + separator.length;
      index++;
    }
  }
}

function merge(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}
