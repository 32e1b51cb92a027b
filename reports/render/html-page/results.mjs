// How each result looks. A glyph and a word go with every colour.

import { el } from './dom.mjs';

/** @import { Check, ChecklistRow, Row } from '../../schema.ts' */
/** @import { Headline } from '../html-summary-types.ts' */
/** @typedef {keyof typeof MARKS} Mark */

/** The worst first. */
export const MARKS = {
  fail: { glyph: '✕', label: 'Fail' },
  excused: { glyph: '×', label: 'Fail (does not block)' },
  known: { glyph: 'K', label: 'Fail (known)' },
  'not-verified': { glyph: '?', label: 'Not verified' },
  warn: { glyph: '!', label: 'Warning' },
  interim: { glyph: '~', label: 'Pass (interim)' },
  pass: { glyph: '✓', label: 'Pass' },
  'not-run': { glyph: '○', label: 'Not run' },
  'not-applicable': { glyph: '–', label: 'Not applicable' },
};

/**
 * Only a target on which every layer ran is green.
 * @type {Record<Headline['state'], Mark>}
 */
export const STATE_MARKS = {
  blocked: 'fail',
  'no-verdict': 'not-verified',
  'not-ready': 'not-verified',
  'ready-in-part': 'interim',
  'self-test': 'not-applicable',
  ready: 'pass',
};

export const DIFFERENCES = {
  regression: 'Regression',
  fix: 'Fixed',
  'already-broken': 'Already broken',
  changed: 'Changed',
};

/**
 * @param {Check | Row | ChecklistRow} judged
 * @returns {Mark}
 */
export function markOf(judged) {
  if ('rule' in judged) {
    if (judged.result !== 'fail' || judged.blocking) return judged.result;
    return judged.known?.length ? 'known' : 'excused';
  }
  if ('ran' in judged && !judged.ran && !judged.named && judged.result === 'not-verified') return 'not-run';
  if ('known' in judged && judged.known) return 'known';
  return judged.result === 'pass' && 'interim' in judged && judged.interim ? 'interim' : judged.result;
}

/**
 * Lower is worse.
 * @param {Mark} mark
 */
export function severity(mark) {
  return Object.keys(MARKS).indexOf(mark);
}

/** @param {Mark} mark */
export function badge(mark, label = MARKS[mark].label) {
  const glyph = el('i', MARKS[mark].glyph);
  glyph.ariaHidden = 'true';
  return el(`span.badge.${mark}`, glyph, label);
}

/** @param {Headline} headline */
export function standing({ state, label }) {
  return badge(STATE_MARKS[state], label);
}

/**
 * Lost coverage is a regression in which nothing failed.
 * @param {Check} check
 */
export function differenceLabel({ baseline, result }) {
  if (!baseline) return undefined;
  return baseline.kind === 'regression' && result === 'not-verified' ? 'Lost coverage' : DIFFERENCES[baseline.kind];
}

/**
 * A check that only waits for another adds nothing to what blocks, unless the baseline could verify it.
 * @param {Check | undefined} check
 */
export function blocksItself(check) {
  return check?.blocking === true && (!check.blockedBy || check.baseline?.kind === 'regression');
}
