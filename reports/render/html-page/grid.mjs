// The grid of checks against targets. A closed group has no elements, which keeps 200 targets quick.

import { addressOf } from '../../page-address.mjs';
import { el, prose, withAttributes } from './dom.mjs';
import { matcherFor } from './filter.mjs';
import { groupsOf } from './grid-groups.mjs';
import { cellAfterKey } from './grid-keys.mjs';
import { blocksItself, differenceLabel, MARKS } from './results.mjs';

/** @import { TargetReport } from '../../schema.ts' */
/** @import { Child } from './dom.mjs' */
/** @import { Cell, Group, Line } from './grid-groups.mjs' */
/** @import { Place } from '../../page-address.mjs' */

/** @typedef {{ open: string[], group: string | undefined }} GridState */

/** With more targets, a cell has room only for its glyph. */
const MAX_WITH_WORDS = 2;

/** @param {Line['cells']} cells */
function worstOf(cells) {
  return Object.keys(MARKS).flatMap((mark) => cells.find((cell) => cell?.mark === mark) ?? [])[0];
}

export class Grid {
  element = withAttributes({ role: 'grid', 'aria-label': 'Checks against targets' }, el('table.grid'));
  /** @type {TargetReport[]} */
  #targets = [];
  /** @type {Group[]} */
  #groups = [];
  #filter = '';
  /** @type {WeakMap<Element, { place?: Place, group?: Group }>} */
  #meanings = new WeakMap();
  /**
   * The grid's one tab stop.
   * @type {HTMLElement | undefined}
   */
  #current;
  #actions;

  /** @param {{ leave(): void, show(place: Place, how: 'click' | 'key'): void, enter(): void }} actions */
  constructor(actions) {
    this.#actions = actions;
    this.element.addEventListener('click', (event) => {
      const cell = /** @type {Element} */ (event.target).closest('td, th');
      if (cell instanceof HTMLElement) this.#activate(cell, 'click');
    });
    this.element.addEventListener('keydown', (event) => this.#onKey(event));
  }

  /**
   * @param {TargetReport[]} targets
   * @param {string} filter
   */
  show(targets, filter) {
    const isSame = targets.length === this.#targets.length && targets.every((each, at) => each === this.#targets[at]);
    if (isSame && filter === this.#filter && this.#current) return;
    this.#targets = targets;
    this.#filter = filter;
    this.#groups = groupsOf(targets, filter);
    this.#draw();
  }

  /** @returns {GridState} */
  get state() {
    const open = this.#groups.filter((group) => group.open).map(({ key }) => key);
    return { open, group: this.#current?.closest('tbody')?.dataset.group };
  }

  /** @param {GridState} state */
  set state({ open }) {
    if (this.#groups.every((group) => group.open === open.includes(group.key))) return;
    for (const group of this.#groups) group.open = open.includes(group.key);
    this.#draw();
  }

  #draw() {
    const targets = this.#targets;
    const heads = targets.map(({ name, blockers }) =>
      this.#cell(blockers.length ? 'th.blocked' : 'th', { place: { target: name } }, name, el('span', name)),
    );
    const corner = this.#cell('th', {}, '', el('span', 'Check'));
    for (const head of [corner, ...heads]) head.setAttribute('scope', 'col');
    const bodies = this.#groups.map((group) => this.#body(group));
    if (!bodies.length) bodies.push(el('tbody', el('tr', el('td.nothing', 'Nothing matches.'))));
    this.element.classList.toggle('dense', targets.length > MAX_WITH_WORDS);
    this.element.replaceChildren(el('thead', el('tr', corner, heads)), ...bodies);
    this.#makeCurrent(corner, false);
  }

  /** That of the first line that is shown, on the target that it is shown for. */
  get firstPlace() {
    const cells = this.#groups.find(({ open, lines }) => open && lines.length > 0)?.lines[0]?.cells ?? [];
    const matches = matcherFor(this.#filter);
    return (worstOf(cells.filter((cell) => cell && matches(cell))) ?? worstOf(cells))?.place;
  }

  /**
   * Marks the cell of this place, and opens its layer if that hides it.
   * @param {Place} place
   * @param {string} [group] A check can be in several groups.
   */
  reveal(place, group) {
    const address = addressOf(place);
    /** @param {Element} cell */
    const isIt = (cell) => {
      const own = this.#meanings.get(cell)?.place;
      return own !== undefined && own.target === place.target && addressOf(own) === address;
    };
    const find = () => {
      const cells = [...this.element.querySelectorAll('td, thead th')].filter(isIt);
      return cells.find((each) => each.closest('tbody')?.dataset.group === group) ?? cells[0];
    };
    let cell = find();
    const layer = this.#groups.find(({ key }) => key === `layer ${place.layer}`);
    if (!cell && layer && !layer.open) {
      layer.open = true;
      this.#draw();
      cell = find();
    }
    if (cell instanceof HTMLElement) this.#makeCurrent(cell, true);
    else this.element.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
  }

  focus() {
    this.#current?.focus();
  }

  /** @param {Group} group */
  #body(group) {
    const { key, open, lines } = group;
    const name = el('span.name', group.title, el('small', String(lines.length)));
    const head = withAttributes({ scope: 'row', 'aria-expanded': open }, this.#cell('th', { group }, '', name));
    const results = this.#targets.map((_, column) => this.#result(group.cells?.[column], group.title));
    const body = el('tbody', el('tr.group', head, results), open && lines.map((line) => this.#line(line)));
    body.dataset.group = key;
    return body;
  }

  /** @param {Line} line */
  #line({ name, about, cells }) {
    const head = this.#cell(
      'th',
      { place: worstOf(cells)?.place },
      about,
      el('span.name', name, el('small', prose(about))),
    );
    return el(
      'tr',
      withAttributes({ scope: 'row' }, head),
      cells.map((cell) => this.#result(cell, name)),
    );
  }

  /**
   * @param {Cell | undefined} cell
   * @param {string} name
   */
  #result(cell, name) {
    if (!cell) return this.#cell('td', {}, '');
    const { place, mark, check } = cell;
    const { glyph, label } = MARKS[mark];
    const outcome = blocksItself(check) ? `${label}, blocks` : label;
    const difference = check && differenceLabel(check)?.toLowerCase();
    const words = difference ? `${outcome}, ${difference}` : outcome;
    const isNews = check?.baseline?.kind !== 'already-broken' || check.blocking;
    const text =
      this.#targets.length > MAX_WITH_WORDS
        ? glyph
        : [`${glyph} ${outcome}`, isNews && difference && el('small', difference)];
    const element = this.#cell(
      ['td', mark, blocksItself(check) && 'blocks', check?.baseline?.kind].filter(Boolean).join('.'),
      { place },
      `${name} on ${place.target}: ${words}`,
      text,
    );
    element.ariaLabel = words;
    return element;
  }

  /**
   * @param {string} selector
   * @param {{ place?: Place, group?: Group }} meaning
   * @param {string} title
   * @param {Child} [content]
   */
  #cell(selector, meaning, title, content) {
    const cell = withAttributes(title ? { title } : {}, el(selector, content));
    this.#meanings.set(cell, meaning);
    return cell;
  }

  /**
   * @param {HTMLElement} cell
   * @param {boolean} selected
   */
  #makeCurrent(cell, selected) {
    const hadFocus = this.element.contains(document.activeElement);
    const before = this.#current;
    this.#current = cell;
    cell.tabIndex = 0;
    if (hadFocus) cell.focus({ preventScroll: true });
    if (before !== cell) before?.removeAttribute('tabindex');
    if (selected) {
      this.element.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
      cell.ariaSelected = 'true';
    }
    if (selected || hadFocus) cell.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  /**
   * @param {HTMLElement} cell
   * @param {'click' | 'key'} how
   */
  #moveTo(cell, how) {
    const place = this.#meanings.get(cell)?.place;
    // Before the selection moves, so that Back can return to it.
    this.#actions.leave();
    this.#makeCurrent(cell, place !== undefined);
    this.focus();
    if (place) this.#actions.show(place, how);
  }

  /**
   * @param {HTMLElement} cell
   * @param {'click' | 'key'} how
   */
  #activate(cell, how) {
    const group = this.#meanings.get(cell)?.group;
    if (!group) return this.#moveTo(cell, how);
    group.open = cell.ariaExpanded !== 'true';
    const body = this.#body(group);
    cell.closest('tbody')?.replaceWith(body);
    this.#moveTo(/** @type {HTMLElement} */ (body.querySelector('th')), how);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const cell = this.#current;
    if (!(cell instanceof HTMLTableCellElement) || event.altKey || event.metaKey) return;
    const next = cellAfterKey(cell, event);
    if (next) this.#moveTo(next, 'key');
    else if (event.key !== 'Enter' && event.key !== ' ') return;
    else {
      this.#activate(cell, 'click');
      if (this.#meanings.get(cell)?.place) this.#actions.enter();
    }
    event.preventDefault();
  }
}
