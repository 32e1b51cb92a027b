import { counted, duration, el, withAttributes } from './dom.mjs';
import { RESULT_WORDS } from './filter.mjs';
import { checkCells } from './grid-groups.mjs';
import { linkTo } from './places.mjs';
import { standing } from './results.mjs';
import { themeButton } from './theme.mjs';

/** @import { Place } from '../../page-address.mjs' */
/** @import { Report } from '../../schema.ts' */
/** @import { Summary } from '../html-summary-types.ts' */
/** @import { Mark } from './results.mjs' */

/**
 * Each counts the results that its word of the filter finds.
 * @type {[word: keyof typeof RESULT_WORDS, tone: Mark, one: string, many?: string][]}
 */
const TALLIES = [
  ['blocking', 'fail', 'blocking'],
  ['regression', 'fail', 'regression', 'regressions'],
  ['fail', 'fail', 'failed'],
  ['known', 'known', 'known'],
  ['not-verified', 'not-verified', 'not verified'],
  ['warning', 'warn', 'warning', 'warnings'],
  ['fixed', 'pass', 'fixed'],
  ['pass', 'pass', 'passed'],
  ['not-run', 'not-run', 'not run'],
  ['not-applicable', 'not-applicable', 'not applicable'],
];

/**
 * @param {Report} report
 * @param {Summary} summary
 */
export function headerView(report, { title, headline }) {
  const { status, targets, startedAt, durationMs, shard } = report;
  const remarks = [
    ...new Set(targets.flatMap(({ facts }) => facts.PR ?? [])),
    shard && `only shard ${shard}`,
    `${startedAt.slice(0, 16).replace('T', ' ')} UTC`,
    status !== 'unfinished' && duration(durationMs),
  ];
  const [summaryTab, checksTab] = [linkTo({}, 'Summary'), linkTo({ view: 'checks' }, 'Checks')];
  const tallies = talliesOf(report);
  const element = el(
    'header',
    el('div.title', el('h1', title, standing(headline)), el('p.note', remarks.filter(Boolean).join(' · '))),
    themeButton(),
    withAttributes({ 'aria-label': 'Views' }, el('nav.tabs', summaryTab, targets.length > 0 && checksTab)),
    withAttributes({ 'aria-label': 'Checks by result' }, el('nav.tally', [...tallies.values()])),
  );
  /**
   * @param {boolean} isSummary
   * @param {Place} place
   */
  const markCurrent = (isSummary, { filter }) => {
    summaryTab.ariaCurrent = isSummary ? 'page' : null;
    checksTab.ariaCurrent = isSummary ? null : 'page';
    for (const [word, link] of tallies) link.ariaCurrent = word === filter ? 'true' : null;
  };
  return { element, markCurrent };
}

/** @param {Report} report */
function talliesOf({ targets }) {
  const cells = targets.flatMap(checkCells);
  /** @type {Map<string, HTMLElement>} */
  const links = new Map();
  for (const [filter, tone, one, many = one] of TALLIES) {
    const found = cells.filter(RESULT_WORDS[filter]);
    if (found.length === 0) continue;
    const link = linkTo({ view: 'checks', filter }, counted(found.length, one, many));
    link.className = tone === 'fail' && !found.some(({ check }) => check.blocking) ? 'excused' : tone;
    links.set(filter, link);
  }
  return links;
}
