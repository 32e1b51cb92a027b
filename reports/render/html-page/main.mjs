// The script of report.html. ../html.ts puts it in the page, with all that it imports.

import { append, el, withAttributes } from './dom.mjs';
import { Grid } from './grid.mjs';
import { headerView } from './header.mjs';
import { PageHistory } from './navigation.mjs';
import { cellOf, cellView } from './routes.mjs';
import { summaryView } from './summary-view.mjs';
import { worstFirst } from './targets.mjs';

/** @import { Place } from '../../page-address.mjs' */
/** @import { Report } from '../../schema.ts' */
/** @import { Summary } from '../html-summary-types.ts' */
/** @import { Child } from './dom.mjs' */

/** @type {{ summary: Summary, report: Report }} */
const { summary, report } = JSON.parse(document.getElementById('report')?.textContent ?? '');
const allTargets = worstFirst(report, summary);

const KEY_HINTS = [
  ['Arrows', 'move'],
  ['Enter', 'open'],
  ['Esc', 'back to the grid'],
  ['/', 'filter'],
];

const pageHistory = new PageHistory({ snapshot: takeSnapshot, show: showPlace });
const header = headerView(report, summary);
const pane = withAttributes({ tabindex: 0, role: 'region' }, el('div.pane'));
const grid = new Grid({ leave: () => pageHistory.remember(), show: selectCell, enter: () => pane.focus() });
const scroller = el('div.scroller', grid.element);
const checkFilter = filterBox('Filter checks', 'Filter: fail, regression, discord…');
const targetFilter = filterBox('Filter targets', 'Filter targets');
const keyHints = KEY_HINTS.map(([key, action]) => el('span', el('kbd', key), action));
const board = el(
  'div.board',
  el('div.filters', checkFilter, allTargets.length > 1 && targetFilter),
  scroller,
  el('p.keys', keyHints),
);
const main = el(allTargets.length > 8 ? 'main.wide' : 'main', board, pane);
const scrollers = [document.documentElement, scroller, pane];

/**
 * A wide window shows the grid beside the evidence. A narrow one shows only the one that is named.
 * @param {'summary' | 'grid' | 'evidence'} view
 */
function setView(view) {
  main.dataset.view = view;
  pane.ariaLabel = view === 'summary' ? 'Summary' : 'Evidence';
  header.markCurrent(view === 'summary', currentFilters());
}

/** @param {Child} content */
function fillPane(content) {
  pane.replaceChildren();
  append(pane, content);
  pane.scrollTop = 0;
}

function currentFilters() {
  return { filter: checkFilter.value, targets: targetFilter.value };
}

/** @param {Place | undefined} cell Without one, the first that the grid has. */
function showChecks(cell) {
  const word = targetFilter.value.trim().toLowerCase();
  const targets = allTargets.filter(({ name }) => name.toLowerCase().includes(word));
  grid.show(targets, checkFilter.value);
  setView(cell ? 'evidence' : 'grid');
  return cell ?? grid.firstPlace;
}

/** @param {Place | undefined} cell */
function showEvidence(cell) {
  fillPane(cell ? cellView(cell, report, allTargets) : el('p.note', 'Select a cell to see its evidence.'));
}

function takeSnapshot() {
  return {
    content: [...pane.childNodes],
    grid: grid.state,
    offsets: scrollers.map(({ scrollLeft: left, scrollTop: top }) => ({ left, top })),
    focused: document.activeElement,
  };
}

/**
 * @param {Place} place
 * @param {ReturnType<typeof takeSnapshot> | undefined} snapshot How it was left, if it has been shown before.
 */
function showPlace(place, snapshot) {
  const hadFocus = main.contains(document.activeElement);
  checkFilter.value = place.filter ?? '';
  targetFilter.value = place.targets ?? '';
  const selected = cellOf(place, allTargets);
  if (selected || place.view === 'checks' || place.filter || place.targets) {
    const cell = showChecks(selected);
    if (snapshot) grid.state = snapshot.grid;
    if (cell) grid.reveal(cell, snapshot?.grid.group);
    if (!snapshot) showEvidence(cell);
  } else {
    setView('summary');
    if (!snapshot) fillPane(summaryView(report, summary, allTargets));
  }
  if (snapshot) fillPane(snapshot.content);
  else document.documentElement.scrollTop = 0;

  const { focused } = snapshot ?? {};
  if (focused instanceof HTMLElement && main.contains(focused)) focused.focus({ preventScroll: true });
  else if (hadFocus) pane.focus({ preventScroll: true });
  for (const [index, offset] of snapshot?.offsets.entries() ?? []) scrollers[index]?.scrollTo(offset);
}

/**
 * @param {Place} cell
 * @param {'click' | 'key'} how A run of arrow keys makes one entry in the history, and keeps the grid in view.
 */
function selectCell(cell, how) {
  pageHistory.record({ ...cell, ...currentFilters() }, how === 'key' ? how : undefined);
  showEvidence(cell);
  if (how === 'key') return;
  setView('evidence');
  document.documentElement.scrollTop = 0;
}

/**
 * @param {string} label
 * @param {string} placeholder
 */
function filterBox(label, placeholder) {
  const attributes = { type: 'search', placeholder, 'aria-label': label };
  const input = /** @type {HTMLInputElement} */ (withAttributes(attributes, el('input')));
  input.addEventListener('input', () => {
    pageHistory.remember();
    pageHistory.record({ view: 'checks', ...currentFilters() }, 'filter');
    const first = showChecks(undefined);
    if (first) grid.reveal(first);
    showEvidence(first);
  });
  return input;
}

document.getElementById('plain')?.replaceWith(header.element, main);
pageHistory.start();

addEventListener('keydown', (event) => {
  const isSummary = main.dataset.view === 'summary';
  if (event.key === 'Escape' && !isSummary) {
    setView('grid');
    grid.focus();
  }
  if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  if (isSummary) {
    pageHistory.remember();
    pageHistory.record({ view: 'checks' });
    showPlace({ view: 'checks' }, undefined);
  } else setView('grid');
  checkFilter.focus();
});
