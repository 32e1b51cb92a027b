// JSON for a reader: names and values, with strings as they read and no escapes.

import { el, fold } from './dom.mjs';

/** @import { Child } from './dom.mjs' */

/** What lies deeper, or is longer, is shown as it was sent. */
const [DEEPEST_FIELD, LONGEST_TREE] = [10, 100_000];
const DEEPEST_INLINE = 4;

/**
 * Any text from a target. JSON becomes a tree, with the text as it was sent one click away.
 * @param {string} text
 */
export function textView(text) {
  const value = text.length <= LONGEST_TREE ? parseJson(text) : undefined;
  if (typeof value === 'string' && value) return el('pre', value);
  if (!value || typeof value !== 'object') return el('pre', text || '(empty)');
  // Parsing loses a repeated key or the end of a long number, which may be the very defect.
  const mayDiffer = JSON.stringify(value) !== text;
  return [el('div.json', fieldsView(value, 0)), fold('details.raw', 'As sent', () => el('pre', text), mayDiffer)];
}

/**
 * @param {object} value
 * @param {number} depth
 * @returns {Child}
 */
function fieldsView(value, depth) {
  const fields = Object.entries(value);
  if (fields.length === 0 || depth > DEEPEST_FIELD) return el('span', JSON.stringify(value));
  const items = fields.map(([name, each]) => el('li', el('b', `${name}: `), valueView(each, depth + 1)));
  return el('ul', items);
}

/**
 * @param {unknown} value
 * @param {number} depth
 */
function valueView(value, depth) {
  if (typeof value === 'string') return el('q', value);
  return value && typeof value === 'object' ? fieldsView(value, depth) : String(value);
}

/**
 * A value on one line.
 * @param {unknown} value
 * @returns {string}
 */
export function inline(value, depth = 0) {
  if (typeof value === 'string') return `“${value}”`;
  if (!value || typeof value !== 'object') return String(value);
  if (depth >= DEEPEST_INLINE) return '…';
  if (Array.isArray(value)) return `[${value.map((each) => inline(each, depth + 1)).join(', ')}]`;
  const fields = Object.entries(value).map(([name, each]) => `${name}: ${inline(each, depth + 1)}`);
  return `{${fields.join(', ')}}`;
}

/**
 * Undefined for what is not JSON, or is nested too deep to be written out again.
 * @param {string} text
 */
export function parseJson(text) {
  try {
    const value = JSON.parse(text);
    JSON.stringify(value);
    return value;
  } catch {
    return undefined;
  }
}
