import { join } from 'node:path';
import { writeReport } from '../../../reports/output.ts';
import { reportSchema } from '../../../reports/schema.ts';
import { openPage } from '../../support/browser.ts';
import { makeFolder } from '../../support/run-canary.ts';
import { fullReport } from '../full-run.ts';
import { KNOWN, reportOf, suite } from '../sample-run.ts';

export const PHONE = { viewport: { width: 360, height: 740 } };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

export const FILE = 'transcripts/agent/acp/turn.jsonl';
export const jsonl = (entries) =>
  entries.map(([channel, text], ms) => JSON.stringify({ ms, channel, text })).join('\n');
export const citing = (line, transcript = FILE) => ({
  result: 'fail',
  evidence: [{ label: 'agent stdout', text: 'quoted', transcript, line }],
});

export function open(context, report, files = {}, options = {}) {
  const out = makeFolder(files);
  writeReport(out, reportSchema.parse(report));
  return openPage(context, join(out, 'report.html'), options);
}

/** One report with a target for each set of checks, by name. */
export function across(targets) {
  const reports = Object.entries(targets).map(([name, checks]) => ({ name, report: reportOf(checks) }));
  return {
    ...reports[0].report,
    ok: reports.every(({ report }) => report.ok),
    targets: reports.map(({ name, report }) => ({ ...report.targets[0], name })),
  };
}

export const sample = across({
  good: { alpha: 'pass', beta: 'pass', gamma: KNOWN, delta: 'warn' },
  bad: { alpha: 'pass', beta: 'fail', gamma: 'pass', delta: 'not-verified' },
});
export const rowsOf = (page) =>
  page.$$eval('.grid tr', (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.ariaLabel ?? cell.firstChild?.firstChild?.textContent ?? '')),
  );

/** A report with every optional field, and `text` wherever a target, a config or a merged report can put some. */
export function everything(text) {
  const evidence = [
    { label: text, text },
    { label: 'screen', text },
    { label: text, text, transcript: `transcripts/${text}`, line: 1 },
    ...[1, 2, 3, 4, 5, 6].map((line) => ({ label: text, text, transcript: FILE, line })),
  ];
  const sections = [
    { kind: 'table', title: text, columns: [text], rows: [[text, text]] },
    { kind: 'table', view: 'matrix', title: text, columns: [text], rows: [[text, text, text]] },
    { kind: 'text', view: 'chat', label: text, title: text, text: `bot: ${text}\n${text}` },
    { kind: 'text', view: 'screen', title: text, text },
  ];
  const record = { sections, transcripts: [FILE], facts: { PR: text, [text]: text }, basis: [text], changes: [text] };
  const report = reportOf(
    { [text]: { result: 'fail', reason: text, findings: [text], advice: text, evidence }, mended: 'pass' },
    { suites: [suite({}, { ...record, refusedHosts: [text] })] },
  );
  const [target] = report.targets;
  const find = (id) => target.checks.find((check) => check.id === id);
  find(text).baseline = { kind: 'regression', result: 'pass', reason: text, note: text, evidence };
  find('mended').baseline = { kind: 'fix', result: 'fail', reason: text, evidence: [] };
  const changes = [{ what: 'Version', before: '0.16', after: text }];
  const row = { title: 'Session persistence', required: text, result: 'fail', reason: text, blocking: true };
  Object.assign(target, {
    name: text,
    command: text,
    baseline: { name: text, facts: { [text]: text }, compared: 2, notes: [text], changes, transcripts: [FILE] },
    checklist: [
      { ...row, id: 'session', selected: 'suggested', because: [text], checks: [{ layer: 'acp', id: text }] },
    ],
    sources: [{ name: text, startedAt: report.startedAt, reproduce: text, layers: [text] }],
  });
  return { ...report, reproduce: text, problems: [{ message: text }] };
}

/** All six layers beside a baseline: a regression in two of them, an old failure, a known one, a fix and a warning. */
export const upgrade = () =>
  fullReport({
    results: {
      'turn.failure-visible': KNOWN,
      'cancel.stops-work': { result: 'fail', advice: 'End the command.' },
      'thread.cancel': { result: 'fail', advice: 'Pass the cancel on.' },
      'wire.absolute-paths': 'fail',
      'wire.extensions': 'warn',
    },
    before: {
      results: {
        'turn.failure-visible': KNOWN,
        'wire.absolute-paths': 'fail',
        'wire.extensions': 'warn',
        'cancel.idle': 'fail',
      },
    },
  });

/** The names of the grid's lines, by the title of their group. */
export const groupsOf = async (page) =>
  Object.fromEntries(
    await page.$$eval('.grid tbody:has(.name)', (bodies) =>
      bodies.map((body) => {
        const [title, ...names] = [...body.querySelectorAll('.name')].map((name) => name.firstChild.textContent);
        return [title, names];
      }),
    ),
  );

/** Opens every fold, also those that opening another brings. */
export const unfold = (page) =>
  page.evaluate(async () => {
    const closed = () => document.querySelector('details:not([open])');
    for (let fold = closed(); fold; fold = closed()) {
      await new Promise((resolve) => Object.assign(fold, { open: true, ontoggle: resolve }));
    }
  });
