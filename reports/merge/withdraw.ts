// A merge that is refused must not leave the last verdict where its own is expected.
import { realpathSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../harness/base/read-text.ts';
import { isFile, statOf } from '../../harness/base/user-paths.ts';
import { writeReport } from '../output.ts';
import { mergeReports } from './merge.ts';

/**
 * Replaces the report in `out`, if it has one, with one that says why there is no verdict. A merge can be made again,
 * but a run may have been paid for: its report is set aside with its transcripts, and the new path is returned.
 */
export function withdrawReport(out: string, why: string): string | undefined {
  const file = join(out, 'report.json');
  if (!isFile(file)) return undefined;
  const aside = isMerged(file) ? undefined : join(out, 'withdrawn-report.json');
  if (aside) renameSync(file, aside);
  const report = mergeReports([], [{ message: `This merge could not start: ${why}` }], []);
  writeReport(out, { ...report, status: 'not-started' });
  return aside;
}

/** For a mistake in the command, after which `out` may not be the folder that was meant. Inputs and runs' reports stay. */
export function withdrawMergedReport(out: string, inputs: string[], why: string): void {
  const file = join(out, 'report.json');
  if (!isMerged(file)) return;
  const named = inputs.filter((path) => statOf(path)).map((path) => realpathSync.native(path));
  if (![out, file].some((path) => named.includes(realpathSync.native(path)))) withdrawReport(out, why);
}

function isMerged(file: string): boolean {
  try {
    const { schemaVersion, runId } = JSON.parse(readText(file));
    return Boolean(schemaVersion) && !runId;
  } catch {
    return false;
  }
}
