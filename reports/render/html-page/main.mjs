// The script of report.html. ../html.ts puts it in the page, with all that it imports.

import { addressOf, placeAt } from '../../page-address.mjs';
import { checkView, layerView } from './check-view.mjs';
import { append, el, withAttributes } from './dom.mjs';
import { Grid } from './grid.mjs';
import { headerView } from './header.mjs';
import { worstFirst } from './results.mjs';
import { changeView, overview, targetView } from './target-view.mjs';

/** @import { Report } from '../../schema.ts' */
/** @import { Place } from '../../page-address.mjs' */

/** @type {{ title: string, verdict: string, report: Report }} */
const { title, verdict, report } = JSON.parse(document.getElementById('report')?.textContent ?? '');
const allTargets = worstFirst(report.targets);

const pane = withAttributes({ tabindex: 0, role: 'region', 'aria-label': 'Evidence' }, el('div.pane'));
const grid = new Grid({ show: visit, enter: () => pane.focus() });
const checkFilter = filterBox('Filter checks');
const targetFilter = filterBox('Filter targets');
/** @type {Place} */
let currentPlace = {};

/** @param {Place} place */
function viewOf(place) {
  const target = allTargets.find(({ name }) => name === place.target);
  if (!target) return overview(report);
  const change = target.checklist?.find(({ id }) => id === place.change);
  if (change) return changeView(target, change);
  const row = target.rows.find(({ id }) => id === place.layer);
  if (!row) return targetView(report, target);
  const check = target.checks.find(({ layer, id }) => layer === row.id && id === place.check);
  return check ? checkView(target, row, check) : layerView(target, row);
}

/** @param {Place} place */
function showPlace(place) {
  currentPlace = place;
  pane.replaceChildren();
  append(pane, viewOf(place));
  pane.scrollTop = 0;
}

/**
 * Moving through the grid does not fill the history.
 * @param {Place} place
 */
function visit(place) {
  showPlace(place);
  history.replaceState(null, '', addressOf(place));
}

function followAddress() {
  const only = allTargets.length === 1 ? { target: allTargets[0]?.name } : {};
  const first = report.problems.length ? {} : (grid.firstFailure ?? only);
  const wasInPane = pane.contains(document.activeElement);
  showPlace(location.hash ? placeAt(location.hash) : first);
  grid.reveal(currentPlace);
  if (wasInPane) pane.focus();
}

/** @param {string} label */
function filterBox(label) {
  const attributes = { type: 'search', placeholder: label, 'aria-label': label };
  const input = /** @type {HTMLInputElement} */ (withAttributes(attributes, el('input')));
  input.addEventListener('input', () => {
    const word = targetFilter.value.trim().toLowerCase();
    grid.draw(
      word ? allTargets.filter(({ name }) => name.toLowerCase().includes(word)) : allTargets,
      checkFilter.value,
    );
  });
  return input;
}

const keyHints = [
  ['Arrows', 'move'],
  ['Enter', 'open'],
  ['Esc', 'back to the grid'],
  ['/', 'filter'],
];
const board = el(
  'div.board',
  el('div.filters', checkFilter, allTargets.length > 1 && targetFilter),
  el('div.scroller', grid.element),
  el(
    'p.keys',
    keyHints.map(([key, action]) => el('span', el('kbd', key), action)),
  ),
);
const main = el(allTargets.length > 12 ? 'main.wide' : 'main', allTargets.length > 0 && board, pane);
grid.draw(allTargets, '');
document.getElementById('plain')?.replaceWith(headerView(report, title, verdict), main);
followAddress();

addEventListener('hashchange', followAddress);
addEventListener('keydown', (event) => {
  if (event.key === 'Escape') grid.focus();
  if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  checkFilter.focus();
});
