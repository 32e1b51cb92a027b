import type { Change } from '../harness/config/change-types.ts';
import { blockersOf } from './blockers.ts';
import { findCauses } from './causes.ts';
import { buildChecklist } from './checklist/checklist.ts';
import type { Blocker, Problem, Row, TargetReport } from './schema.ts';
import { type Evaluated, isKnownFailure, openChecks, rowResult, weigh } from './verdict.ts';
import { tally } from './wording.ts';

/** A target's results, before anything is derived from them. */
export type Findings = Omit<TargetReport, 'ready' | 'causes' | 'blockers' | 'checklist' | 'checks'> & {
  checks: Evaluated[];
};

/** Derives the rows' results, the causes, the checklist, what blocks and readiness. A run and a merge both end here. */
export function conclude(
  findings: Findings,
  { changes, problems, isShard }: { changes: Change[]; problems: Problem[]; isShard: boolean },
): TargetReport {
  const rows = findings.rows.map((row) => withResult(row, findings.checks));
  const named = rows.filter((row) => row.named).map(({ id }) => id);
  const { causes, checks } = findCauses(rows, weigh(findings.checks, named));
  const checklist = buildChecklist(changes, { ...findings, rows, checks });
  const unmet = checklist?.filter(({ blocking }) => blocking) ?? [];

  const failing = new Set(checks.flatMap((check) => (check.blocking && check.result === 'fail' ? check.id : [])));
  const missing = unmet
    .filter((row) => row.selected === 'named' && !row.checks.some(({ id }) => failing.has(id)))
    .map(({ title, reason }): Blocker => ({ kind: 'not-verified', message: `"${title}" lacks evidence. ${reason}` }));
  const blockers = [...blockersOf({ rows, checks, causes }, problems), ...missing];

  const isComplete =
    !isShard &&
    !unmet.length &&
    !findings.unready &&
    !rows.some((row) => row.interim) &&
    !openChecks(rows, checks).length;
  return {
    ...findings,
    ready: isComplete && !blockers.length && !findings.selfTest,
    causes,
    blockers,
    rows,
    checks,
    checklist,
  };
}

function withResult(row: Row, all: Evaluated[]): Row {
  if (!row.ran) return row;
  const checks = all.filter(({ layer }) => layer === row.id);
  const failures = checks.filter(({ result }) => result === 'fail');
  const known = failures.length > 0 && failures.every(isKnownFailure);
  return { ...row, result: rowResult(checks), reason: `${tally(checks)}.`, known };
}
