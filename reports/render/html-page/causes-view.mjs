// What is wrong, one line for each cause: whether it is new, whose it is, whether it blocks, and what to do.

import { append, button, counted, el, joined, prose, showMore, table } from './dom.mjs';
import { linkTo } from './places.mjs';

/** @import { CauseLine } from '../html-summary-types.ts' */
/** @import { Child } from './dom.mjs' */

const SIDES = { agent: 'Agent', gateway: 'Gateway', image: 'Image', runtime: 'Runtime' };
/** Past this many lines, the causes that do not block wait behind a button. */
const CAUSES_AT_FIRST = 6;
const [PROBLEMS_AT_FIRST, LINKS_AT_FIRST] = [3, 6];

/**
 * @param {CauseLine[]} causes
 * @param {boolean} namesTargets
 */
export function causesView(causes, namesTargets) {
  if (causes.length === 0) return undefined;
  const rows = causes.map((cause) => causeCells(cause, namesTargets));
  const view = el('div.causes', table(['Is it new?', 'Blocks?', 'Whose?', 'What is wrong'], rows));
  const later = [...view.querySelectorAll('tbody tr')].filter(
    (_, index) => index >= CAUSES_AT_FIRST && !causes[index]?.blocking,
  );
  append(view, showMore(later, `Show ${later.length} more that do not block`));
  return view;
}

/**
 * What blocks and is no cause, such as a run that broke off.
 * @param {Child[]} problems
 */
export function problemsView(problems) {
  const lines = problems.map((problem) => el('p', problem));
  const later = lines.slice(PROBLEMS_AT_FIRST);
  return lines.length > 0 && el('div.finding.fail', lines, showMore(later, `Show ${later.length} more`));
}

/**
 * @param {CauseLine} cause
 * @param {boolean} namesTargets
 */
function causeCells({ summary, side, status, statusLabel, blocking, advice, seen, quotes }, namesTargets) {
  const places = seen.flatMap(({ target, checks }) => checks.map(({ layer, id }) => ({ target, layer, check: id })));
  const checks = places.filter((place, index) => places.findIndex(({ check }) => check === place.check) === index);
  const targets = seen.map(({ target }) =>
    linkTo(places.find((place) => place.target === target) ?? { target }, target),
  );
  const heldUp = Math.max(...seen.map(({ unverified }) => unverified));
  const remarks = [
    namesTargets && ['On ', someLinks(targets)],
    someLinks(checks.map((place) => linkTo(place, el('code', place.check)))),
    quotes && `the words above are for ${quotes}`,
    heldUp > 0 && `keeps ${seen.length > 1 ? 'up to ' : ''}${counted(heldUp, 'more check')} from running`,
    seen.every(({ intermittent }) => intermittent) && 'intermittent',
  ];
  return [
    el(status === 'new' ? 'b' : 'span', statusLabel),
    blocking ? el('span.badge.fail', 'Blocks') : el('span.quiet', 'Does not block'),
    SIDES[side],
    [
      el(blocking ? 'p.wrong.blocking' : 'p.wrong', prose(summary)),
      advice && el('p.advice', el('b', 'Fix: '), prose(advice)),
      el('p.note', joined(remarks.filter(Boolean), ' · ')),
    ],
  ];
}

/** @param {HTMLElement[]} links */
function someLinks(links) {
  if (links.length <= LINKS_AT_FIRST + 1) return joined(links);
  const rest = links.slice(LINKS_AT_FIRST);
  const more = button('button.link', `and ${rest.length} more`, () => {
    more.replaceWith(el('span', joined(rest)));
    rest[0]?.focus({ preventScroll: true });
  });
  return joined([...links.slice(0, LINKS_AT_FIRST), more]);
}
