import type { Report } from './schema.ts';

/** The transcripts that a report lists, relative to its folder. */
export function transcriptsOf({ targets }: Report): Set<string> {
  return new Set(
    targets.flatMap(({ rows, baseline }) => [
      ...rows.flatMap((row) => row.transcripts),
      ...(baseline?.transcripts ?? []),
    ]),
  );
}
