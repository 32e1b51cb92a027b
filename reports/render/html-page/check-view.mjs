// The evidence pane for one check, and for one layer.

import { groundText } from '../../../harness/evidence/ground-text.mjs';
import { repeatText, versionsText } from '../../check-text.mjs';
import { bullets, definitions, duration, el, fold, joined, part, prose } from './dom.mjs';
import { readEvents } from './events.mjs';
import { textView } from './json-view.mjs';
import { linkTo } from './places.mjs';
import { badge, differenceLabel, markOf } from './results.mjs';
import { screenView, sectionView } from './sections.mjs';
import { timelineView } from './timeline.mjs';

/** @import { Check, Row, TargetReport } from '../../schema.ts' */
/** @typedef {Check['evidence']} Evidence */

const EXCUSES = {
  'known-failure': 'It does not block, because the failure is a known one.',
  'already-broken': 'It does not block, because the baseline fails in the same way, and only what is new blocks.',
  'declared-gap': 'It does not block, because the target declares this gap.',
};

/**
 * @param {TargetReport} target
 * @param {Row} row
 * @param {Check} check
 */
export function checkView(target, row, check) {
  const { id, rule, result, reason, findings = [], advice, known = [], baseline, evidence, excusedBy } = check;
  // The reason is often the first finding, with a count of the others.
  const said = findings.some((finding) => reason.includes(finding)) ? findings : [reason, ...findings];
  const cause = target.checks.find((each) => each.id === check.blockedBy);
  const chats = row.sections.filter(
    (each) => each.kind === 'text' && evidence.some(({ label }) => label === each.label),
  );
  const matrices = row.sections.filter(({ view }) => view === 'matrix');
  const shown = [...chats, ...matrices];
  const sameCause = target.checks.filter(
    (each) => each !== check && each.result === 'fail' && each.causes?.some((key) => check.causes?.includes(key)),
  );
  const quotes = evidence.filter(({ label }) => !chats.some((each) => each.kind === 'text' && each.label === label));
  const listed = result === 'pass' || result === 'warn' ? 'No longer fails, but is listed by the' : 'Known to the';
  const repeated = repeatText(check);
  return [
    el(
      'nav',
      linkTo({ target: target.name }, target.name),
      ' / ',
      linkTo({ target: target.name, layer: row.id }, row.title),
    ),
    el(
      'h2',
      el('code', id),
      badge(markOf(check)),
      check.blocking && el('span.tag.fail', 'Blocks'),
      baseline && el(`span.tag.${baseline.kind}`, differenceLabel(check)),
    ),
    el('p.rule', prose(rule)),
    el(
      `div.finding.${markOf(check)}`,
      said.map((text) => el('p', prose(text))),
    ),
    cause && el('p', 'Blocked by ', checkLink(target, cause), '.'),
    advice && el('p', el('b', result === 'not-verified' ? 'Next: ' : 'Fix: '), prose(advice)),
    sameCause.length > 0 && el('p', el('b', 'Same cause: '), joined(sameCause.map((each) => checkLink(target, each)))),
    known.map((entry) => el('p', el('b', `${listed} ${entry.source}${versionsText(entry)}: `), prose(entry.reason))),
    repeated && el('p.note', repeated),
    check.models && el('p.note', `Seen with the ${check.models.join(' and the ')} model.`),
    excusedBy && el('p.note', EXCUSES[excusedBy]),
    check.ground && el('p.note', 'Ground: ', prose(groundText(check.ground))),
    matrices.map((section) => part(section.title, sectionView(section))),
    evidenceView(quotes),
    chats.map((section) => part(section.title, sectionView(section))),
    baseline &&
      part(
        'On the baseline',
        el('p', badge(baseline.result), ' ', prose(baseline.reason)),
        baseline.note && el('p.note', prose(baseline.note)),
        baseline.evidence.length > 0 &&
          fold('details.fold', "The baseline's evidence", () => evidenceView(baseline.evidence)),
      ),
    part(
      'More from this layer',
      row.sections.map((each) => !shown.includes(each) && fold('details.fold', each.title, () => sectionView(each))),
    ),
  ];
}

/**
 * @param {TargetReport} target
 * @param {Row} row
 */
export function layerView(target, row) {
  const checks = target.checks.filter((check) => check.layer === row.id);
  const notable = row.ran ? checks.filter(({ result }) => result !== 'pass' && result !== 'not-applicable') : [];
  /** @type {[string, string[]][]} */
  const notes = [
    ['Tested against', row.basis],
    ['Interim', row.interim ? [row.interim] : []],
    ['Settings changed', row.changes],
    ['Hosts refused', row.refusedHosts],
  ];
  const traits = Object.entries(row.traits ?? {});
  /** @type {[string, Check[]][]} */
  const lists = [
    ['Passed', checks.filter(({ result }) => result === 'pass')],
    ['Not applicable', checks.filter(({ result }) => result === 'not-applicable')],
  ];
  return [
    el('nav', linkTo({ target: target.name }, target.name)),
    el('h2', row.title, badge(markOf(row))),
    el(`div.finding.${markOf(row)}`, el('p', prose(row.reason))),
    definitions(
      notes
        .filter(([, items]) => items.length)
        .map(([label, items]) => [label, items.map((item) => el('div', prose(item)))]),
    ),
    part('Did not pass', checkList(target, notable)),
    row.sections.map((section) => part(section.title, sectionView(section))),
    lists.map(
      ([name, some]) =>
        some.length > 0 && fold('details.fold', `${name} (${some.length})`, () => checkList(target, some)),
    ),
    traits.length > 0 &&
      fold('details.fold', 'Measured, to compare with a baseline', () =>
        definitions(
          traits.map(([label, value]) => [
            label,
            typeof value === 'number' ? duration(Math.round(value)) : [value].flat().join(', ') || 'none',
          ]),
        ),
      ),
    part('Transcripts', row.transcripts.map(transcriptFold)),
  ];
}

/** @param {string} file */
export function transcriptFold(file) {
  return fold('details.fold', el('code', file), () => {
    const events = readEvents(file, new Set());
    return events ? timelineView(events, new Set()) : absentTranscript(file);
  });
}

/**
 * @param {TargetReport} target
 * @param {Check[]} checks
 */
export function checkList(target, checks) {
  const list = bullets(
    checks.map((check) => [badge(markOf(check)), ' ', checkLink(target, check), el('p.note', prose(check.reason))]),
  );
  if (list) list.className = 'checks';
  return list;
}

/**
 * @param {TargetReport} target
 * @param {Check} check
 */
function checkLink({ name }, { layer, id }) {
  return linkTo({ target: name, layer, check: id }, el('code', id));
}

/** @param {Evidence} evidence */
function evidenceView(evidence) {
  const transcripts = [...new Set(evidence.flatMap(({ transcript }) => transcript ?? []))].map((file) => {
    const cited = new Set(evidence.flatMap(({ transcript, line }) => (transcript === file && line) || []));
    return { file, cited, events: readEvents(file, cited) };
  });
  /** @param {Evidence[number]} quote */
  const isOnTimeline = ({ transcript, line, label }) =>
    !isScreen(label) &&
    transcripts.some(
      ({ file, events }) => file === transcript && events?.some((event) => event.line === line && !event.missing),
    );
  return [
    part('Observed', evidence.filter((quote) => !isOnTimeline(quote)).map(quoteView)),
    transcripts.map(({ file, cited, events }) =>
      part(
        `Timeline: ${file.replace(/^.*\/|\.jsonl$/g, '')}`,
        events ? [timelineView(events, cited), el('p.note', el('code', file))] : absentTranscript(file),
      ),
    ),
  ];
}

/** @param {Evidence[number]} quote */
function quoteView({ label, text, transcript, line }) {
  const source = transcript && el('small', line ? `${transcript}:${line}` : transcript);
  return el('figure', el('figcaption', label, source), isScreen(label) ? screenView(text) : textView(text));
}

/** @param {string} label */
function isScreen(label) {
  return /(^|, )screen$/.test(label);
}

/** @param {string} file */
function absentTranscript(file) {
  return el(
    'p.note',
    el('code', file),
    " is not in this page: it is over the size limit, or was not in the report's folder.",
  );
}
