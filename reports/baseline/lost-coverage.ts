import { showsSymptom } from '../../harness/config/known-failures.ts';
import type { KnownFailure } from '../../harness/config/target.ts';
import { type Evaluated, hasVerdict, rootCause } from '../verdict.ts';
import { differenceFrom } from './differences.ts';

/**
 * Marks a check that the baseline verified, and that the candidate tried and could not. `all` are the candidate's
 * checks, with their other differences marked. `accepted` are the user's own known failures.
 */
export function markLostCoverage(
  check: Evaluated,
  before: Evaluated,
  all: Evaluated[],
  accepted: KnownFailure[],
): Evaluated {
  if (check.result !== 'not-verified' || check.skipped || !hasVerdict(before)) return check;
  const root = rootCause(check, all);
  // A failure that blocks, or that the user has accepted, already stands for the checks that it keeps from running.
  const isExcusedUnasked = root.baseline?.excuses || root.known?.some(({ source }) => source === 'adapter');
  if (root.result === 'fail' && !isExcusedUnasked) return check;
  const known = accepted
    .filter((entry) => entry.check === check.id && showsSymptom(check.reason, entry))
    .map(({ reason, version }) => ({ source: 'config' as const, reason, version }));
  return {
    ...check,
    ...(known.length > 0 && { known }),
    baseline: differenceFrom(before, 'regression', 'Lost coverage: the baseline verified it.'),
  };
}
