import type { CheckRecord } from '../harness/evidence/records.ts';
import type { Check, Problem, Report, Row, TargetReport } from './schema.ts';

/** A check with its result, before it is weighed. */
export type Evaluated = Omit<Check, 'blocking'>;

/** The models with which a check had its result. Only in a merged report can that differ from the target's. */
export function modelsOf(
  check: Evaluated,
  { model = 'scripted' }: Pick<TargetReport, 'model'>,
): NonNullable<Check['models']> {
  return check.models ?? [model];
}

export function isKnownFailure(check: CheckRecord): boolean {
  return check.result === 'fail' && Boolean(check.known?.length);
}

/** A warning is a pass with a remark. */
export function passed(check: CheckRecord): boolean {
  return check.result === 'pass' || check.result === 'warn';
}

export function hasVerdict({ result }: CheckRecord): boolean {
  return result !== 'not-verified' && result !== 'not-applicable';
}

export function rowResult(checks: CheckRecord[]): Row['result'] {
  if (checks.some((check) => check.result === 'fail')) return 'fail';
  if (!checks.length || checks.some((check) => check.result === 'not-verified')) return 'not-verified';
  return checks.some(passed) ? 'pass' : 'not-applicable';
}

/** Follows `blockedBy` to the check where the trouble began. That is `check` itself if nothing blocked it. */
export function rootCause<C extends CheckRecord>(check: C, all: C[]): C {
  const visited = new Set<C>();
  let current = check;
  while (current.result === 'not-verified' && current.blockedBy && !visited.has(current)) {
    visited.add(current);
    const { blockedBy, layer } = current;
    const candidates = all.filter(({ id }) => id === blockedBy);
    current = candidates.find((candidate) => candidate.layer === layer) ?? candidates[0] ?? current;
  }
  return current;
}

/** The baseline verified it, and the candidate tried and could not. */
export function isLostCoverage({ result, baseline }: Evaluated): boolean {
  return result === 'not-verified' && baseline?.kind === 'regression';
}

/** Decides, for each of one target's checks, whether it blocks. */
export function weigh(checks: Evaluated[], named: string[]): Check[] {
  return checks.map((check) => {
    const root = rootCause(check, checks);
    const excusedBy = isLostCoverage(check) ? acceptance(check) : (excuse(check) ?? excuse(root));
    const isOwed = named.includes(check.layer) || Boolean(root.trouble || root.noTurn) || isLostCoverage(check);
    const counts = check.result === 'fail' || (check.result === 'not-verified' && isOwed);
    return { ...check, excusedBy, blocking: counts && !excusedBy };
  });
}

/** The checks that should have given evidence in this run and did not, whether or not they block. */
export function openChecks(rows: Row[], checks: Check[]): Check[] {
  const ran = new Set(rows.filter((row) => row.ran).map((row) => row.id));
  return checks.filter((check) => check.result === 'not-verified' && !check.excusedBy && ran.has(check.layer));
}

/** The problems that no target's blockers show, such as a job of a merge that left nothing. */
export function looseProblems({ problems, targets }: Report): Problem[] {
  const shown = new Set(targets.flatMap(({ blockers }) => blockers.map(({ message }) => message)));
  return problems.filter(({ message, target }) => (!target || !targets.length) && !shown.has(message));
}

/** A gap that the baseline did not have is no excuse. Only an entry of the user's own is. */
function acceptance({ known }: CheckRecord): Check['excusedBy'] {
  return known?.length ? 'known-failure' : undefined;
}

function excuse(check: Evaluated): Check['excusedBy'] {
  if (isKnownFailure(check)) return 'known-failure';
  if (check.result === 'fail' && check.baseline?.excuses) return 'already-broken';
  return check.result === 'not-verified' && check.gap?.declared ? 'declared-gap' : undefined;
}
