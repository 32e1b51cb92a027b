import { STATE_MARKS, severity } from './results.mjs';

/** @import { Report, TargetReport } from '../../schema.ts' */
/** @import { Summary, TargetSummary } from '../html-summary-types.ts' */
/** @typedef {TargetReport & { summary: TargetSummary }} Target */

/**
 * The worst first: by verdict, and then by how many causes block.
 * @param {Report} report
 * @param {Summary} summary
 * @returns {Target[]}
 */
export function worstFirst(report, summary) {
  /** @param {Target} target */
  const rank = (target) => severity(STATE_MARKS[target.summary.headline.state]);
  return report.targets
    .map((target, index) => ({ ...target, summary: /** @type {TargetSummary} */ (summary.targets[index]) }))
    .sort((a, b) => rank(a) - rank(b) || b.blockers.length - a.blockers.length);
}
