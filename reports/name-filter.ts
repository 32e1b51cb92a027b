// What a run with `-t` says about the checks that it chose. The report itself never narrows: it stays Not verified.
import { conclude } from './conclude.ts';
import type { Run } from './run.ts';
import type { Check, Report, TargetReport } from './schema.ts';

export interface ChosenChecks {
  /** The report with only those checks and what they block. It sets the exit code, and is never written. */
  report: Report;
  /** How many checks the filter left out. */
  leftOut: number;
}

/** Undefined unless `-t` left something out of a run that finished. */
export function chosenChecks(report: Report, { tests }: Pick<Run, 'tests'>): ChosenChecks | undefined {
  if (report.status !== 'finished') return undefined;
  const parts = report.targets.map((target) => {
    const isLeftOut = ({ id, layer, skipped }: Check): boolean => {
      const own = tests.filter((test) => test.target === target.name && test.layer === layer && test.id === id);
      return Boolean(skipped) && own.length > 0 && own.every(({ filteredOut }) => filteredOut);
    };
    return { target, leftOut: target.checks.filter(isLeftOut) };
  });
  const leftOut = parts.flatMap((part) => part.leftOut).length;
  if (leftOut === 0) return undefined;

  const narrowed = parts.map(({ target, leftOut }) => without(leftOut, target));
  // A pattern may name one target of several. If it chose nothing at all, each says that nothing was verified.
  const touched = narrowed.filter(
    ({ checks, blockers }) =>
      checks.some(({ skipped }) => !skipped) || blockers.some(({ kind }) => kind !== 'nothing-verified'),
  );
  const targets = touched.length > 0 ? touched : narrowed;
  const ok = report.problems.length === 0 && targets.every(({ blockers }) => blockers.length === 0);
  return { report: { ...report, ok, ready: false, targets }, leftOut };
}

function without(leftOut: Check[], target: TargetReport): TargetReport {
  const isHeldUp = (check: Check): boolean =>
    leftOut.some(({ id, layer }) => id === check.blockedBy && layer === check.layer);
  const kept = target.checks
    .filter((check) => !leftOut.includes(check))
    .map((check) => (isHeldUp(check) ? { ...check, advice: `Add ${check.blockedBy} to -t to see why.` } : check));
  const isEmptied = (id: string): boolean =>
    leftOut.some(({ layer }) => layer === id) && !kept.some(({ layer }) => layer === id);
  const rows = target.rows
    .filter(({ id }) => !isEmptied(id))
    // The failure that would block in such a check's place was left out, so the check itself has to.
    .map((row) => (kept.some((check) => check.layer === row.id && isHeldUp(check)) ? { ...row, named: true } : row));
  const problems = target.blockers.filter(({ kind }) => kind === 'problem');
  const { checks, causes, blockers } = conclude(
    { ...target, rows, checks: kept },
    { changes: [], problems, isShard: false },
  );
  return { ...target, ready: false, rows, checks, causes, blockers };
}
