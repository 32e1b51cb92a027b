import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { readText } from '../../harness/base/read-text.ts';
import type { Target } from '../../harness/config/target.ts';
import { unlessNarrowed } from '../narrowed.ts';
import type { Report, TargetReport } from '../schema.ts';
import type { Baseline } from './compare.ts';

/** The reports that a run's targets name as their baselines. */
export class EarlierReports {
  readonly byPath: Map<string, Report> = new Map();
  #replaced: { path: string; text: string } | undefined;

  /** A run replaces the last report before its config is read, and that report may turn out to be the baseline. */
  keep(out: string): void {
    try {
      const path = join(out, 'report.json');
      this.#replaced = { path, text: readText(path) };
    } catch {
      this.#replaced = undefined;
    }
  }

  /** Throws for a file that is no report, which ends the run before it has cost anything. */
  async load(targets: Target[]): Promise<void> {
    const replaced = this.#replaced;
    this.#replaced = undefined;
    for (const path of new Set(targets.flatMap(({ baseline }) => baseline?.report ?? []))) {
      // The schema needs all of zod, which a run with no such baseline should not load.
      const { readReport } = await import('../read-report.ts');
      const isReplaced = replaced && (await realpath(path)) === (await realpath(replaced.path));
      this.byPath.set(path, await readReport(path, isReplaced ? replaced.text : undefined));
    }
  }
}

/** The target of the same name and platform. Where both runs have just one, the name may differ. */
export function findEarlier(
  name: string,
  report: Report | undefined,
  candidate: Pick<TargetReport, 'name' | 'platform'>,
  isAlone: boolean,
): Baseline {
  const targets = report?.targets ?? [];
  const named = targets.filter((target) => target.name.split('@')[0] === candidate.name);
  const possible = named.length === 0 && isAlone && targets.length === 1 ? targets : named;
  const [found, rival] = possible.filter(
    ({ platform }) => !platform || !candidate.platform || platform === candidate.platform,
  );
  if (!found || rival) {
    const what = `${candidate.name}${candidate.platform ? ` on ${candidate.platform}` : ''}`;
    return { name, why: `That report has ${found ? 'several targets' : 'no target'} named ${what}.` };
  }
  // Its transcripts are in another folder, or gone, and this run's have the same paths.
  const rows = found.rows.map((row) => ({ ...row, transcripts: [] }));
  const checks = found.checks.map(unlessNarrowed).map((check) => ({
    ...check,
    evidence: check.evidence.map(({ label, text }) => ({ label, text })),
  }));
  return { name, side: { ...found, rows, checks } };
}
