import { readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { messageOf, UsageError } from '../../harness/base/errors.ts';
import { readReport } from '../read-report.ts';
import type { Problem, Report } from '../schema.ts';

/** One report that is merged. */
export interface Source {
  /** Its path, for messages. */
  name: string;
  /** The real path of the folder that holds it. */
  folder: string;
  report: Report;
}

const NOT_SEARCHED = new Set(['node_modules', '.git', 'transcripts']);

/** Reads the reports at or under `paths`. One that is missing or damaged is a problem, and the others are still read. */
export async function readSources(paths: string[], out: string): Promise<{ sources: Source[]; problems: Problem[] }> {
  const realOut = await realpath(out).catch(() => resolve(out));
  const [sources, problems]: [Source[], Problem[]] = [[], []];
  const runs = new Set<string>();
  for (const path of paths) {
    const files = await reportsAt(path, realOut);
    if (files.length === 0) problems.push({ message: `There is no report.json in ${path}.` });
    for (const file of files) {
      try {
        const report = await readReport(file);
        // A copy of a report is the same run, and no further evidence.
        const run = report.runId ? `${report.runId} ${report.startedAt} ${report.status}` : await realpath(file);
        const name = relative('', file).replace(/\/report\.json$/, '');
        if (!runs.has(run)) sources.push({ name, folder: await realpath(dirname(file)), report });
        runs.add(run);
      } catch (error) {
        problems.push({ message: messageOf(error) });
      }
    }
  }
  return { sources, problems };
}

async function reportsAt(path: string, out: string): Promise<string[]> {
  const found = await stat(path).catch(() => undefined);
  if (!found) return [];
  const folder = await realpath(found.isDirectory() ? path : dirname(path));
  const hasOwn = !found.isDirectory() || (await stat(join(path, 'report.json')).catch(() => undefined));
  const isOutput = found.isDirectory() || (await realpath(path)) === join(out, 'report.json');
  if ((folder === out && hasOwn && isOutput) || `${folder}${sep}`.startsWith(join(out, 'transcripts', sep))) {
    throw new UsageError(`The merged report would replace the one in ${path}. Name another folder with --out.`);
  }
  return found.isDirectory() ? search(path, out) : [path];
}

/** Links are not followed. What an earlier merge left in `out` is no input. */
async function search(folder: string, out: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const files: string[] = [];
  for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name)) files.push(...(await search(path, out)));
    if (!entry.isFile() || entry.name !== 'report.json') continue;
    if ((await realpath(folder)) !== out) files.push(path);
    else await requireMerged(path);
  }
  return files;
}

/** A run's own report that the search comes upon would be left out and then replaced, with no word of either. */
async function requireMerged(file: string): Promise<void> {
  const { runId } = await readReport(file).catch(() => ({ runId: undefined }));
  if (runId) throw new UsageError(`The merged report would replace ${file}. Name another folder with --out.`);
}
