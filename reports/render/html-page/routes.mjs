// From an address to the view that it stands for.

import { checkView, layerView } from './check-view.mjs';
import { el } from './dom.mjs';
import { changeView, targetView } from './target-view.mjs';

/** @import { Place } from '../../page-address.mjs' */
/** @import { Report } from '../../schema.ts' */
/** @import { Target } from './targets.mjs' */

/**
 * The cell that an address means. It may leave out a check's layer, and its target, for the worst one that has it.
 * @param {Place} place
 * @param {Target[]} targets
 * @returns {Place | undefined}
 */
export function cellOf({ target, layer, check, change }, targets) {
  if (!target && !layer && !check && !change) return undefined;
  const candidates = targets
    .filter(({ name }) => !target || name === target)
    .flatMap(({ name, checks }) =>
      checks.filter((each) => each.id === check && (!layer || each.layer === layer)).map((each) => ({ name, ...each })),
    );
  const found = candidates.find(({ result }) => result === 'fail') ?? candidates[0];
  return { target: found?.name ?? target ?? targets[0]?.name, layer: found?.layer ?? layer, check, change };
}

/**
 * @param {Place} cell
 * @param {Report} report
 * @param {Target[]} targets
 */
export function cellView(cell, report, targets) {
  const target = targets.find(({ name }) => name === cell.target);
  if (!target) return absentView('target', cell.target);
  if (cell.change) {
    const change = target.checklist?.find(({ id }) => id === cell.change);
    return change ? changeView(target, change) : absentView('change type', cell.change);
  }
  const row = target.rows.find(({ id }) => id === cell.layer);
  if (cell.check) {
    const check = target.checks.find(({ layer, id }) => layer === cell.layer && id === cell.check);
    return row && check ? checkView(target, row, check) : absentView('check', cell.check);
  }
  if (!cell.layer) return targetView(report, target);
  return row ? layerView(target, row) : absentView('layer', cell.layer);
}

/**
 * @param {string} what
 * @param {string} [name]
 */
function absentView(what, name) {
  return el('p', `This report has no ${what} `, el('code', name), '. The link may be to another run.');
}
