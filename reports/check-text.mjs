// Words about one check that every output shares. Plain JavaScript, because report.html runs it too.

/** @import { Check } from './schema.ts' */

/**
 * Such as "failed in 1 of 3 runs".
 * @param {Pick<Check, 'runs'>} check
 * @returns {string}
 */
export function howOften({ runs = { failed: 1, passed: 0 } }) {
  return `failed in ${runs.failed} of ${runs.failed + runs.passed} runs`;
}

/**
 * What repeating a failure showed, as a sentence.
 * @param {Pick<Check, 'result' | 'runs' | 'intermittent'>} check
 * @returns {string | undefined}
 */
export function repeatText(check) {
  if (check.result !== 'fail' || !check.runs) return undefined;
  return check.intermittent ? `It is intermittent: it ${howOften(check)}.` : `It ${howOften(check)}.`;
}

/**
 * The versions that a known failure is about, in brackets after a space, or nothing.
 * @param {NonNullable<Check['known']>[number]} entry
 * @returns {string}
 */
export function versionsText({ version, versions, versionUnread }) {
  const parts = [
    versions && `for ${versions}`,
    versionUnread && 'applied because that version could not be read',
    version && `seen on ${version}`,
  ].filter(Boolean);
  return parts.length > 0 ? ` (${parts.join('; ')})` : '';
}
