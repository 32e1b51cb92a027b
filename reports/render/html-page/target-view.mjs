// The evidence pane for the whole run, for one target, and for one row of its checklist.

import { checkList, transcriptFold } from './check-view.mjs';
import { bullets, definitions, el, fold, part, prose, table } from './dom.mjs';
import { linkTo } from './places.mjs';
import { badge, DIFFERENCES, markOf, severity, standing, worstFirst } from './results.mjs';

/** @import { BaselineReport, ChecklistRow, Report, TargetReport } from '../../schema.ts' */

const BLOCKERS_IN_OVERVIEW = 3;

/** @param {Report} report */
export function overview({ problems, targets, reproduce }) {
  const rows = worstFirst(targets).map((target) => {
    const rest = target.blockers.length - BLOCKERS_IN_OVERVIEW;
    const blockers = target.blockers.slice(0, BLOCKERS_IN_OVERVIEW).map(({ message }) => el('div', prose(message)));
    return [linkTo({ target: target.name }, target.name), standing(target), [blockers, rest > 0 && `and ${rest} more`]];
  });
  return [
    el('h2', 'Overview'),
    problems.length > 0 &&
      el(
        'div.finding.fail',
        problems.map(({ message }) => el('p', prose(message))),
      ),
    rows.length > 0 && table(['Target', 'Standing', 'Blockers'], rows),
    part('To repeat this run', reproduce && el('pre', reproduce)),
  ];
}

/**
 * @param {Report} report
 * @param {TargetReport} target
 */
export function targetView({ reproduce }, target) {
  const { name, command, faults, blockers, rows, checklist, baseline, sources = [] } = target;
  const isScripted = target.model === 'scripted' && !target.checks.some(({ models }) => models?.includes('live'));
  const facts = { Command: command, Faults: faults.join(', '), ...target.facts };
  return [
    el('nav', linkTo({}, 'Overview')),
    el('h2', name, standing(target)),
    blockers.length > 0 &&
      el(
        'div.finding.fail',
        blockers.map(({ message }) => el('p', prose(message))),
      ),
    target.selfTest && el('p.note', 'This is a self-test. It proves the canary, and nothing about a real agent.'),
    target.unready && el('p.note', 'Not ready: ', prose(target.unready)),
    isScripted && el('p.note', 'The model was scripted. Only a live turn proves model compatibility.'),
    target.ready &&
      rows.some((row) => !row.ran) &&
      el('p.note', 'It is ready only for a gate that needs no more than the layers that ran.'),
    part('Test target', factList(facts)),
    part(
      'Results',
      table(
        ['Layer', 'Result', 'Evidence'],
        rows.map((row) => [
          linkTo({ target: name, layer: row.id }, row.title),
          badge(markOf(row)),
          [prose(row.reason), row.basis.length > 0 && el('p.note', `Tested against: ${row.basis.join(', ')}.`)],
        ]),
      ),
    ),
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
 * @param {TargetReport} target
 * @param {BaselineReport} baseline
 */
function baselineView(target, { name, facts, compared, notes, changes, transcripts }) {
  const differences = Object.entries(DIFFERENCES).map(([kind, label]) => {
    const checks = target.checks.filter((check) => check.baseline?.kind === kind);
    return checks.length > 0 && [el('h4', `${label} (${checks.length})`), checkList(target, checks)];
  });
  return part(
    'Against the baseline',
    el('p', el('code', name), `. Checks compared: ${compared}.`),
    notes.map((note) => el('p.note', prose(note))),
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
