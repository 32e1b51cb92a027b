// What the page opens on: can it ship, what is wrong, whose is it, and is it new?

import { causesView, problemsView } from './causes-view.mjs';
import { el, joined, part, prose, table, withAttributes } from './dom.mjs';
import { linkTo } from './places.mjs';
import { badge, MARKS, markOf, STATE_MARKS, standing } from './results.mjs';

/** @import { Report, Row } from '../../schema.ts' */
/** @import { Summary } from '../html-summary-types.ts' */
/** @import { Target } from './targets.mjs' */

/**
 * @param {Report} report
 * @param {Summary} summary
 * @param {Target[]} targets
 */
export function summaryView({ reproduce }, { headline, causes, problems }, targets) {
  const only = targets.length === 1 ? targets[0] : undefined;
  const unsaid = problems.filter(({ message }) => !headline.detail.includes(message));
  const problemLines = unsaid.map(({ message, targets: names }) => [
    !only && names.length > 0 && [joined(names.map((target) => linkTo({ target }, target))), ': '],
    prose(message),
  ]);
  return [
    el(
      `div.verdict.${STATE_MARKS[headline.state]}`,
      el('h2', headline.label),
      el('p', prose(headline.detail)),
      only && subjectView(only),
    ),
    problemsView(problemLines),
    causesView(causes, !only),
    only ? part('Layers', layersView(only)) : part('Targets', targets.length > 0 && targetsView(targets)),
    part('To repeat this run', reproduce && el('pre', reproduce)),
  ];
}

/**
 * What was tested, and against what.
 * @param {Target} target
 */
function subjectView({ name, image, facts, baseline, summary }) {
  const tested = [linkTo({ target: name }, name), image, facts.Agent].filter(Boolean);
  return [
    el('p.note', 'Target: ', joined(tested, ' · ')),
    baseline &&
      el(
        'p.note',
        'Baseline: ',
        joined([baseline.name, baseline.facts.Agent].filter(Boolean), ' · '),
        '. ',
        summary.comparison,
      ),
  ];
}

/** @param {Target} target */
export function layersView({ name, rows, model, checks }) {
  const isScripted = model === 'scripted' && !checks.some(({ models }) => models?.includes('live'));
  const lines = rows.map((row) => [
    linkTo({ target: name, layer: row.id }, row.title),
    badge(markOf(row)),
    [prose(row.reason), row.basis.length > 0 && [' ', el('span.quiet', `Tested against: ${row.basis.join(', ')}.`)]],
  ]);
  return [
    el('div.layers', table(['Layer', 'Result', 'Evidence'], lines)),
    isScripted && el('p.note', 'The model was scripted. Only a live turn proves model compatibility.'),
  ];
}

/** @param {Target[]} targets */
function targetsView(targets) {
  const all = targets.flatMap(({ rows }) => rows);
  const layers = [...new Map(all.map((row) => [row.id, row])).values()];
  const tried = layers.filter(({ id }) => all.some((row) => row.id === id && markOf(row) !== 'not-run'));
  const absent = layers.filter((layer) => !tried.includes(layer));
  const lines = targets.map(({ name, facts, rows, summary }) => [
    [linkTo({ target: name }, name), facts.Agent && [' ', el('small', facts.Agent)]],
    withAttributes({ title: summary.headline.detail }, standing(summary.headline)),
    ...tried.map(({ id }) => rows.filter((row) => row.id === id).map((row) => rowLink(name, row))),
  ]);
  return [
    el('div.targets', table(['Target', 'Verdict', ...tried.map(({ title }) => title)], lines)),
    absent.length > 0 && el('p.note', `Not run on any target: ${absent.map(({ title }) => title).join(', ')}.`),
  ];
}

/**
 * @param {string} target
 * @param {Row} row
 */
function rowLink(target, row) {
  const mark = markOf(row);
  const link = linkTo({ target, layer: row.id }, `${MARKS[mark].glyph} ${MARKS[mark].label}`);
  link.className = `result ${mark}`;
  return withAttributes({ title: row.reason }, link);
}
