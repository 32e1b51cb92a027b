// The grid of checks against targets. A closed group has no elements, which keeps 200 targets quick.

import { addressOf } from '../../page-address.mjs';
import { el, prose, withAttributes } from './dom.mjs';
import { groupsOf } from './grid-groups.mjs';
import { cellAfterKey } from './grid-keys.mjs';
import { DIFFERENCES, MARKS } from './results.mjs';

/** @import { TargetReport } from '../../schema.ts' */
/** @import { Cell, Group, Line } from './grid-groups.mjs' */
/** @import { Place } from '../../page-address.mjs' */

/** With more targets, a cell has room only for its glyph. */
const MAX_WITH_WORDS = 2;

export class Grid {
  element = withAttributes({ role: 'grid', 'aria-label': 'Checks against targets' }, el('table.grid'));
  /** @type {TargetReport[]} */
  #targets = [];
  /** @type {Group[]} */
  #groups = [];
  #search = '';
  /** @type {WeakMap<Element, { place?: Place, group?: Group }>} */
  #meanings = new WeakMap();
  /**
   * The grid's one tab stop.
   * @type {HTMLElement | undefined}
   */
  #current;
  #actions;

  /** @param {{ show(place: Place): void, enter(): void }} actions */
  constructor(actions) {
    this.#actions = actions;
    this.element.addEventListener('click', (event) => {
      const cell = /** @type {Element} */ (event.target).closest('td, th');
      if (cell instanceof HTMLElement) this.#activate(cell);
    });
    this.element.addEventListener('keydown', (event) => this.#onKey(event));
  }

  /**
   * @param {TargetReport[]} targets
   * @param {string} search Only checks whose id or rule has this text are shown.
   */
  draw(targets, search) {
    if (targets !== this.#targets) this.#groups = groupsOf(targets);
    this.#targets = targets;
    this.#search = search.trim().toLowerCase();
    const heads = targets.map(({ name, blockers }) =>
      this.#cell(blockers.length ? 'th.blocked' : 'th', { place: { target: name } }, name, el('span', name)),
    );
    const corner = this.#cell('th', { place: {} }, 'Overview of the run', el('span', 'Overview'));
    for (const head of [corner, ...heads]) head.setAttribute('scope', 'col');
    const bodies = this.#groups.flatMap((group) => this.#body(group, group.open || Boolean(this.#search)) ?? []);
    if (!bodies.length) bodies.push(el('tbody', el('tr', el('td.nothing', 'Nothing matches.'))));
    this.element.classList.toggle('dense', targets.length > MAX_WITH_WORDS);
    this.element.replaceChildren(el('thead', el('tr', corner, heads)), ...bodies);
    this.#makeCurrent(corner, false);
  }

  /** The first failure, if there is one. */
  get firstFailure() {
    const [first] = this.#groups;
    return first?.key === 'failures' ? first.lines[0]?.cells.find((cell) => cell?.mark === 'fail')?.place : undefined;
  }

  /**
   * Marks the cell of this place, and opens its layer if that hides it.
   * @param {Place} place
   */
  reveal(place) {
    const address = addressOf(place);
    /** @param {Element} cell */
    const isIt = (cell) => {
      const own = this.#meanings.get(cell)?.place;
      return own !== undefined && own.target === place.target && addressOf(own) === address;
    };
    const find = () => [...this.element.querySelectorAll('td, thead th')].find(isIt);
    let cell = this.#current && isIt(this.#current) ? this.#current : find();
    const layer = this.#groups.find(({ key }) => key === `layer ${place.layer}`);
    if (!cell && layer && !layer.open) {
      layer.open = true;
      this.draw(this.#targets, this.#search);
      cell = find();
    }
    if (cell instanceof HTMLElement) this.#makeCurrent(cell, true);
  }

  focus() {
    this.#current?.focus();
  }

  /**
   * @param {Group} group
   * @param {boolean} open
   */
  #body(group, open) {
    const lines = group.lines.filter(({ name, about }) => `${name} ${about}`.toLowerCase().includes(this.#search));
    if (this.#search && !lines.length) return undefined;
    const name = el('span.name', group.title, el('small', String(lines.length)));
    const head = withAttributes({ scope: 'row', 'aria-expanded': open }, this.#cell('th', { group }, '', name));
    const results = this.#targets.map((_, column) => this.#result(group.cells?.[column], group.title));
    return el('tbody', el('tr.group', head, results), open && lines.map((line) => this.#line(line)));
  }

  /** @param {Line} line */
  #line({ name, about, cells }) {
    const worst = Object.keys(MARKS).flatMap((mark) => cells.find((cell) => cell?.mark === mark) ?? [])[0];
    const head = this.#cell('th', { place: worst?.place }, about, el('span.name', name, el('small', prose(about))));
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
    const { place, mark, difference } = cell;
    const { glyph, label } = MARKS[mark];
    const words = difference ? `${label}, ${DIFFERENCES[difference].toLowerCase()}` : label;
    const text = this.#targets.length > MAX_WITH_WORDS ? glyph : `${glyph} ${words}`;
    const element = this.#cell(
      `td.${mark}${difference ? `.${difference}` : ''}`,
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
   * @param {Node | string} [content]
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

  /** @param {HTMLElement} cell */
  #moveTo(cell) {
    const place = this.#meanings.get(cell)?.place;
    this.#makeCurrent(cell, place !== undefined);
    this.focus();
    if (place) this.#actions.show(place);
  }

  /** @param {HTMLElement} cell */
  #activate(cell) {
    const group = this.#meanings.get(cell)?.group;
    if (!group) return this.#moveTo(cell);
    group.open = cell.ariaExpanded !== 'true';
    const body = this.#body(group, group.open);
    if (!body) return;
    cell.closest('tbody')?.replaceWith(body);
    this.#moveTo(/** @type {HTMLElement} */ (body.querySelector('th')));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const cell = this.#current;
    if (!(cell instanceof HTMLTableCellElement) || event.altKey || event.metaKey) return;
    const next = cellAfterKey(cell, event);
    if (next) this.#moveTo(next);
    else if (event.key !== 'Enter' && event.key !== ' ') return;
    else {
      this.#activate(cell);
      if (this.#meanings.get(cell)?.place) this.#actions.enter();
    }
    event.preventDefault();
  }
}
