// The words of the filter. One that names a result goes by the result, so "fail" finds no rule that only says "failure".

import { blocksItself } from './results.mjs';

/** @import { Cell } from './grid-groups.mjs' */

/** @satisfies {Record<string, (cell: Cell) => unknown>} */
export const RESULT_WORDS = {
  blocking: ({ check }) => blocksItself(check),
  fail: ({ mark }) => mark === 'fail' || mark === 'excused' || mark === 'known',
  known: ({ mark }) => mark === 'known',
  warning: ({ mark }) => mark === 'warn',
  pass: ({ mark }) => mark === 'pass' || mark === 'interim',
  'not-verified': ({ mark }) => mark === 'not-verified',
  'not-run': ({ mark }) => mark === 'not-run',
  'not-applicable': ({ mark }) => mark === 'not-applicable',
  regression: ({ check }) => check?.baseline?.kind === 'regression',
  fixed: ({ check }) => check?.baseline?.kind === 'fix',
  'already-broken': ({ check }) => check?.baseline?.kind === 'already-broken',
  changed: ({ check }) => check?.baseline && check.baseline.kind !== 'already-broken',
  intermittent: ({ check }) => check?.intermittent,
};

/** @type {Partial<Record<keyof typeof RESULT_WORDS, string[]>>} */
const OTHER_FORMS = {
  blocking: ['block', 'blocks', 'blocked'],
  fail: ['fails', 'failed', 'failing', 'failure', 'failures'],
  warning: ['warn', 'warnings'],
  pass: ['passes', 'passed'],
  'not-verified': ['unverified'],
  regression: ['regressions'],
  fixed: ['fix', 'fixes'],
};

/**
 * Every word must fit: as a result of the cell, or else as a part of `text`. Without `text`, only results count.
 * @param {string} filter
 * @returns {(cell: Cell, text?: string) => boolean}
 */
export function matcherFor(filter) {
  const words = filter
    .toLowerCase()
    .replace(/\b(not|already)\s+(verified|run|applicable|broken)\b/g, '$1-$2')
    .split(/\s+/)
    .filter(Boolean);
  const names = /** @type {(keyof typeof RESULT_WORDS)[]} */ (Object.keys(RESULT_WORDS));
  const terms = words.map((word) => ({
    word,
    result: names.find((name) => name === word || OTHER_FORMS[name]?.includes(word)),
  }));
  return (cell, text) =>
    terms.every(({ word, result }) =>
      result ? RESULT_WORDS[result](cell) : (text?.toLowerCase().includes(word) ?? true),
    );
}
