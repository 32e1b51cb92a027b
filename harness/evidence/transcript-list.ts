// The transcripts that have been written to an output folder, which may also hold the user's own files.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

/** One path a line, relative to the output folder. */
export const TRANSCRIPT_LIST = '.transcripts';

/** Call it before writing them, so that the next run also finds those of one that was killed. */
export function listTranscripts(out: string, files: string[]): void {
  if (files.length === 0) return;
  try {
    mkdirSync(out, { recursive: true });
    appendFileSync(join(out, TRANSCRIPT_LIST), `${files.join('\n')}\n`);
  } catch {
    // Writing the transcripts fails next, and says why.
  }
}
