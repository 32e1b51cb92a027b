// Plain JavaScript, because report.html runs it too.

/** @import { Ground } from './ground.ts' */

const CITED_AS = { must: 'A MUST of', should: 'A SHOULD of', guide: 'A criterion of' };

/**
 * A ground in words, the same in every output.
 * @param {Ground} ground
 * @returns {string}
 */
export function groundText(ground) {
  if (ground.kind === 'practice') return `Practice${ground.client ? `, for ${ground.client}` : ''}. ${ground.harm}`;
  const citation = `${CITED_AS[ground.kind]} ${ground.document} (${ground.section}).`;
  return ground.note ? `${citation} ${ground.note}` : citation;
}
