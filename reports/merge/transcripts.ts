import { copyFile, mkdir, realpath, stat } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import type { Evidence } from '../../harness/evidence/records.ts';
import { listTranscripts } from '../../harness/evidence/transcript-list.ts';
import type { TargetReport } from '../schema.ts';
import { transcriptsOf } from '../transcripts-of.ts';
import type { Source } from './sources.ts';

const TRANSCRIPT = /^transcripts\/((?:[^/\\\0\n]+\/)*[^/\\\0\n]+\.jsonl)$/;

/**
 * Copies a report's transcripts to `transcripts/<number>/` in `out`, because two runs of a target use the same paths.
 * The report that it gives points at the copies. What could not be found is counted, and no longer pointed at.
 */
export async function bringTranscripts(
  source: Source,
  number: number,
  out: string,
): Promise<{ source: Source; missing: number }> {
  const { targets } = source.report;
  const wanted = transcriptsOf(source.report);
  const copies = new Map<string, string>();
  for (const path of wanted) {
    const file = await findTranscript(source.folder, path);
    if (!file) continue;
    const copy = path.replace('/', `/${number}/`);
    listTranscripts(out, [copy]);
    await mkdir(dirname(join(out, copy)), { recursive: true });
    await copyFile(file, join(out, copy));
    copies.set(path, copy);
  }
  const report = { ...source.report, targets: targets.map((target) => repoint(target, copies)) };
  return { source: { ...source, report }, missing: wanted.size - copies.size };
}

/** A report may come from a fork's job, so a path in it must not lead out of its own transcripts. */
async function findTranscript(folder: string, path: string): Promise<string | undefined> {
  if (!TRANSCRIPT.test(path) || path.split('/').includes('..')) return undefined;
  const file = await realpath(join(folder, path)).catch(() => undefined);
  return file?.startsWith(join(folder, 'transcripts', sep)) && (await stat(file)).isFile() ? file : undefined;
}

function repoint(target: TargetReport, copies: Map<string, string>): TargetReport {
  const moved = (paths: string[]): string[] => paths.flatMap((path) => copies.get(path) ?? []);
  const cited = ({ label, text, transcript = '', line }: Evidence): Evidence =>
    copies.has(transcript) ? { label, text, transcript: copies.get(transcript), line } : { label, text };
  return {
    ...target,
    rows: target.rows.map((row) => ({ ...row, transcripts: moved(row.transcripts) })),
    checks: target.checks.map((check) => ({
      ...check,
      evidence: check.evidence.map(cited),
      baseline: check.baseline && { ...check.baseline, evidence: check.baseline.evidence.map(cited) },
    })),
    baseline: target.baseline && { ...target.baseline, transcripts: moved(target.baseline.transcripts) },
  };
}
