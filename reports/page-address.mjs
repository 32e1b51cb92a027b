// The part after `#` in a link into report.html. Plain JavaScript, because the page runs it too.

/**
 * With nothing set, it is the summary. `view: 'checks'` is the grid with no cell selected.
 * @typedef {Partial<Record<(typeof PLACE_KEYS)[number], string>>} Place
 */

const PLACE_KEYS = /** @type {const} */ (['view', 'target', 'layer', 'check', 'change', 'filter', 'targets']);

/**
 * Such as `#target=codex&layer=acp&check=turn.reply`. Links that were posted rely on this form.
 * @param {Place} place
 * @returns {string}
 */
export function addressOf(place) {
  const query = new URLSearchParams();
  for (const key of PLACE_KEYS) if (place[key]) query.set(key, place[key]);
  return `#${query.toString() || 'summary'}`;
}

/**
 * @param {string} address
 * @returns {Place}
 */
export function placeAt(address) {
  const query = new URLSearchParams(address.slice(1));
  return Object.fromEntries(PLACE_KEYS.map((key) => [key, query.get(key) || undefined]));
}
