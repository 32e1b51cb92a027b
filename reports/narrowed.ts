import type { Check } from './schema.ts';

/**
 * For a merge or a baseline, where a result stands for the whole check. One that watched only some scenarios cannot,
 * unless it found a failure that nothing excuses.
 */
export function unlessNarrowed(check: Check): Check {
  if (!check.watchedOnly || (check.result === 'fail' && !check.excusedBy)) return check;
  const { id, layer, rule, ground } = check;
  return {
    id,
    layer,
    rule,
    ground,
    result: 'not-verified',
    reason: 'In a run with -t, it watched only some of the scenarios.',
    advice: 'Run the layer without -t.',
    evidence: [],
    skipped: true,
    blocking: false,
  };
}
