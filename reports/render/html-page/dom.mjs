// Every element is made here, and a string only ever becomes a text node.

import { printable } from '../printable.mjs';

/** @typedef {Node | string | false | undefined | Child[]} Child */

const CODE_OR_QUOTED = /(`[^`\n]+`|(?<![\w\\])"(?:[^"\\\n…]|\\.)*["…])/;

/**
 * @param {string} selector A tag and its classes, such as `p.note`.
 * @param {Child[]} children
 */
export function el(selector, ...children) {
  const [tag = 'div', ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(' ');
  for (const child of children) append(element, child);
  return element;
}

/**
 * @param {HTMLElement} parent
 * @param {Child} child
 */
export function append(parent, child) {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child) parent.append(typeof child === 'string' ? printable(child) : child);
}

/**
 * @param {Record<string, string | number | boolean>} attributes
 * @param {HTMLElement} element
 */
export function withAttributes(attributes, element) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, printable(String(value)));
  return element;
}

/**
 * A sentence. What it puts in `backticks` is set as code, and so is a quoted string with quotes inside, less its escapes.
 * @param {string} text
 */
export function prose(text) {
  return text.split(CODE_OR_QUOTED).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (piece.startsWith('`')) return el('code', piece.slice(1, -1));
    return piece.includes('\\"') ? el('code', unquoted(piece)) : piece;
  });
}

/**
 * Other escapes stay, because a line break or a control character may be the very defect.
 * @param {string} quoted It lacks its closing quote if it was cut short.
 */
function unquoted(quoted) {
  return quoted.slice(1).replace(/\\(["\\])|"$/g, '$1');
}

/**
 * @param {string} selector
 * @param {Child} label
 * @param {() => void} action
 */
export function button(selector, label, action) {
  const element = withAttributes({ type: 'button' }, el(selector, label));
  element.addEventListener('click', action);
  return element;
}

/**
 * Its content is made when it is first opened.
 * @param {string} selector
 * @param {Child} summary
 * @param {() => Child} content
 */
export function fold(selector, summary, content, open = false) {
  const details = el(selector, el('summary', summary));
  const fill = () => append(details, content());
  if (open) fill();
  else details.addEventListener('toggle', fill, { once: true });
  details.toggleAttribute('open', open);
  return details;
}

/**
 * A heading and what is under it, or nothing if there is nothing.
 * @param {string} heading
 * @param {Child[]} children
 */
export function part(heading, ...children) {
  const section = el('section', el('h3', heading), children);
  return section.childNodes.length > 1 && section;
}

/**
 * @param {Child[]} items
 * @returns {Child[]}
 */
export function joined(items, separator = ', ') {
  return items.map((item, index) => [index > 0 && separator, item]);
}

/** @param {Child[]} items */
export function bullets(items) {
  return items.length > 0 && el('ul', ...items.map((item) => el('li', item)));
}

/** @param {[label: string, value: Child][]} pairs */
export function definitions(pairs) {
  return pairs.length > 0 && el('dl', ...pairs.map(([label, value]) => [el('dt', label), el('dd', value)]));
}

/**
 * Where it has too little room, each row becomes a block, and its cells take their columns' names as labels.
 * @param {string[]} columns
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const head = el(
    'thead',
    el(
      'tr',
      columns.map((column) => el('th', column)),
    ),
  );
  const body = el(
    'tbody',
    rows.map((row) =>
      el(
        'tr',
        row.map((cell, index) => tableCell(columns[index] ?? '', cell)),
      ),
    ),
  );
  return el('div.table', el('table', head, body));
}

/**
 * @param {string} label
 * @param {Child} content
 */
function tableCell(label, content) {
  const cell = withAttributes({ 'data-label': label }, el('td', content));
  // If every cell could break anywhere, a narrow column would break its ordinary words.
  cell.classList.toggle('breaks', /\S{20}/.test(cell.textContent ?? ''));
  return cell;
}

/**
 * Hides the items behind a button, unless there is only one.
 * @param {Element[]} items
 * @param {string} label
 */
export function showMore(items, label) {
  if (items.length < 2) return undefined;
  for (const item of items) item.toggleAttribute('hidden', true);
  const more = button('button.more', label, () => {
    for (const item of items) item.removeAttribute('hidden');
    items[0]?.querySelector('a')?.focus({ preventScroll: true });
    more.remove();
  });
  return more;
}

/**
 * @param {number} number
 * @param {string} one
 */
export function counted(number, one, many = `${one}s`) {
  return `${number.toLocaleString('en')} ${number === 1 ? one : many}`;
}

/** @param {number} ms */
export function duration(ms) {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}
