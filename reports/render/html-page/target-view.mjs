// The evidence pane for one target, and for one row of its checklist.

import { causesView, problemsView } from './causes-view.mjs';
import { checkList, transcriptFold } from './check-view.mjs';
import { bullets, definitions, el, fold, part, prose, table } from './dom.mjs';
import { linkTo } from './places.mjs';
import { badge, DIFFERENCES, markOf, severity, standing } from './results.mjs';
import { layersView } from './summary-view.mjs';

/** @import { BaselineReport, ChecklistRow, Report, Row, TargetReport } from '../../schema.ts' */
/** @import { Target } from './targets.mjs' */

/**
 * @param {Report} report
 * @param {Target} target
 */
export function targetView({ reproduce }, target) {
  const { name, command, faults, rows, checks, checklist, baseline, summary, sources = [] } = target;
  const facts = { Command: command, Faults: faults.join(', '), ...target.facts };
  const mended = checks.filter(({ result, known }) => known?.length && (result === 'pass' || result === 'warn'));
  return [
    el('nav', linkTo({}, 'Summary')),
    el('h2', name, standing(summary.headline)),
    el('p.rule', prose(summary.headline.detail)),
    problemsView(summary.problems.map(prose)),
    causesView(summary.causes, false),
    part('Layers', layersView(target)),
    part('Listed as known failures, but no longer fail', checkList(target, mended)),
    part('Test target', factList(facts)),
    part('Settings changed to make it testable', onceEach(rows, 'changes')),
    part('Hosts that it tried to reach, and was refused', onceEach(rows, 'refusedHosts')),
    baseline && baselineView(target, baseline),
    checklist &&
      part(
        'Acceptance checklist',
        table(
          ['Change type', 'Result', 'Evidence'],
          checklist.map((row) => [
            linkTo({ target: name, change: row.id }, row.title),
            badge(markOf(row)),
            prose(row.reason),
          ]),
        ),
      ),
    part(
      'Merged from',
      bullets(
        sources.map((source) => [
          `${source.name} (${source.layers.join(', ') || 'no layer'})`,
          source.reproduce && el('pre', source.reproduce),
        ]),
      ),
    ),
    !sources.length && part('To repeat this run', reproduce && el('pre', reproduce)),
  ];
}

/**
 * @param {TargetReport} target
 * @param {ChecklistRow} row
 */
export function changeView(target, row) {
  const checks = target.checks.filter((check) =>
    row.checks.some(({ layer, id }) => layer === check.layer && id === check.id),
  );
  return [
    el('nav', linkTo({ target: target.name }, target.name), ' / Acceptance checklist'),
    el('h2', row.title, badge(markOf(row))),
    el('p.rule', prose(row.required)),
    el(`div.finding.${markOf(row)}`, el('p', prose(row.reason))),
    part('Suggested by', bullets((row.because ?? []).map((file) => el('code', file)))),
    part(
      'Evidence',
      checkList(
        target,
        checks.sort((a, b) => severity(markOf(a)) - severity(markOf(b))),
      ),
    ),
  ];
}

/**
 * @param {Target} target
 * @param {BaselineReport} baseline
 */
function baselineView(target, { name, facts, notes, changes, transcripts }) {
  const differences = Object.entries(DIFFERENCES).map(([kind, label]) => {
    const checks = target.checks.filter((check) => check.baseline?.kind === kind);
    return checks.length > 0 && [el('h4', `${label} (${checks.length})`), checkList(target, checks)];
  });
  return part(
    'Against the baseline',
    el('p', el('code', name), '. ', target.summary.comparison),
    notes.map((note) => el('p.note', 'Not compared: ', prose(note))),
    differences,
    changes.length > 0 &&
      table(
        ['What changed', 'Baseline', 'Candidate'],
        changes.map(({ what, before, after }) => [what, before, after]),
      ),
    fold('details.fold', "The baseline's facts and transcripts", () => [
      factList(facts),
      transcripts.map(transcriptFold),
    ]),
  );
}

/** @param {Record<string, string | undefined>} facts */
function factList(facts) {
  return definitions(
    Object.entries(facts)
      .filter(([, value]) => value)
      .map(([label, value]) => [label, el('code', value)]),
  );
}

/**
 * Several layers often share an item. One that not all of them have is followed by those that do.
 * @param {Row[]} rows
 * @param {'changes' | 'refusedHosts'} field
 */
function onceEach(rows, field) {
  const ran = rows.filter((row) => row.ran);
  return bullets(
    [...new Set(rows.flatMap((row) => row[field]))].map((item) => {
      const titles = rows.filter((row) => row[field].includes(item)).map(({ title }) => title);
      return [prose(item), titles.length < ran.length && [' ', el('small', titles.join(', '))]];
    }),
  );
}
