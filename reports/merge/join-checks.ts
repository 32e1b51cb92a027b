import { unlessNarrowed } from '../narrowed.ts';
import type { Check, TargetReport } from '../schema.ts';
import { hasVerdict, modelsOf, passed } from '../verdict.ts';

interface Result {
  check: Check;
  models: NonNullable<Check['models']>;
  /** Names what was live. Empty when the model and Discord were both fakes. */
  live: string;
  /** When the runs that it may have come from started. A report that is itself merged has several. */
  starts: number[];
  /** Whether its run set about its layer. */
  attempted: boolean;
}

/** One result for each check, from all the runs on a target. Each has its `sources`. */
export function joinChecks(targets: TargetReport[]): Check[] {
  const byCheck = new Map<string, Result[]>();
  for (const target of targets) {
    const attempted = attemptedLayers(target);
    for (const check of target.checks.map(unlessNarrowed)) {
      const models = modelsOf(check, target);
      const live = [models.includes('live') && 'model', check.layer === 'discord' && target.discord && 'Discord'];
      const key = `${check.layer} ${check.id}`;
      const runs = target.sources?.filter(({ layers }) => layers.includes(check.layer)) ?? [];
      const result = {
        check,
        models,
        live: live.filter(Boolean).join(),
        starts: runs.map(({ startedAt }) => Date.parse(startedAt)),
        attempted: attempted.has(check.layer),
      };
      byCheck.set(key, [...(byCheck.get(key) ?? []), result]);
    }
  }
  return [...byCheck.values()].flatMap((all) => {
    const results = all.filter((result) => !isOutdated(result, all));
    const [first] = results.toSorted(
      (a, b) =>
        rank(a, results) - rank(b, results) ||
        Number(!a.check.baseline) - Number(!b.check.baseline) ||
        b.live.length - a.live.length,
    );
    if (!first) return [];
    const alike = results.filter(({ check }) =>
      passed(check) ? passed(first.check) : check.result === first.check.result,
    );
    return { ...first.check, models: [...new Set(alike.flatMap(({ models }) => models))] };
  });
}

/** A layer that was not set up, such as rollback with no baseline, starts nothing and blocks nothing. */
function attemptedLayers({ rows, checks }: TargetReport): Set<string> {
  return new Set([
    ...rows.filter(({ transcripts }) => transcripts.length > 0).map(({ id }) => id),
    ...checks.filter((check) => hasVerdict(check) || check.blocking || check.gap).map(({ layer }) => layer),
  ]);
}

/** A pass no longer counts once a comparable run could not verify the check, or any run has lost it to trouble. */
function isOutdated({ check, live, starts }: Result, all: Result[]): boolean {
  const isLaterAttempt = (other: Result): boolean =>
    other.attempted &&
    !other.check.skipped &&
    (other.live === live || Boolean(other.check.trouble)) &&
    Math.max(...other.starts) >= Math.min(...starts);
  return passed(check) && all.some((other) => other.check.result === 'not-verified' && isLaterAttempt(other));
}

/** The lowest wins. A failure is never outvoted, and a pass on fakes does not answer what a live run left open. */
function rank({ check, live }: Result, all: Result[]): number {
  switch (check.result) {
    case 'fail':
      return check.excusedBy ? 1 : 0;
    case 'warn':
      return 3;
    case 'pass':
      return 4;
    case 'not-applicable':
      return 7;
    case 'not-verified':
      if (check.skipped) return 8;
      if (check.excusedBy) return 6;
      return live && !all.some((other) => other.live === live && passed(other.check)) ? 2 : 5;
  }
}
