import { writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { reportHeadline, targetHeadline } from '../../reports/headline.ts';
import { mergeReports } from '../../reports/merge/merge.ts';
import { readReport } from '../../reports/read-report.ts';
import { statusLabel } from '../../reports/wording.ts';
import { fullReport } from './full-run.ts';
import { blockedBy, KNOWN } from './sample-run.ts';

const failing = (...causeKeys) => ({
  result: 'fail',
  causeKeys: causeKeys.map((each) => ({ summary: 'Bad.', ...each })),
});
const LEAK = failing({ key: 'leak', summary: 'A cancel leaks.', advice: 'End it.' });
const causesOf = (settings) => fullReport(settings).targets[0].causes;
const groupsOf = (settings) => causesOf(settings).map(({ checks }) => checks);
const merge = (...reports) =>
  mergeReports(
    reports.map((report, index) => ({ name: `job-${index}`, report })),
    [],
    [],
  );

describe('grouping', () => {
  test('one key in two layers is one cause, which blocks once', () => {
    const results = {
      'cancel.stops-work': LEAK,
      'interactive.cancel-command': LEAK,
      'cancel.idle': blockedBy('cancel.stops-work'),
    };
    const [{ causes, blockers }] = fullReport({ results }).targets;
    expect(causes).toEqual([
      {
        id: 'leak',
        kind: 'failure',
        summary: 'A cancel leaks.',
        side: 'agent',
        status: 'new',
        compared: false,
        checks: ['cancel.stops-work', 'interactive.cancel-command'],
        unverified: ['cancel.idle'],
        blocking: true,
        advice: 'End it.',
      },
    ]);
    expect(blockers).toMatchObject([{ kind: 'failure', cause: 'leak' }]);
  });

  test('the same words are never enough', () => {
    const same = { result: 'fail', reason: 'It hung.' };
    expect(groupsOf({ results: { 'turn.second': same, 'cancel.idle': same } })).toEqual([
      ['turn.second'],
      ['cancel.idle'],
    ]);
  });

  test('a check that shows two bugs does not join them', () => {
    const results = {
      'cancel.stops-work': failing({ key: 'request' }, { key: 'command' }),
      'interactive.cancel': failing({ key: 'request' }),
      'interactive.cancel-command': failing({ key: 'command' }),
    };
    expect(groupsOf({ results })).toEqual([
      ['cancel.stops-work', 'interactive.cancel'],
      ['cancel.stops-work', 'interactive.cancel-command'],
    ]);
  });

  test('a finding joins the failure that explains it, and stands alone without one', () => {
    const silent = { 'mention.one-reply': failing({ explainedBy: ['crash'], summary: 'No reply.' }) };
    const crash = { 'turn.reply': failing({ key: 'crash', summary: 'It crashed.' }) };
    expect(causesOf({ results: { ...silent, ...crash } })).toMatchObject([
      { summary: 'It crashed.', side: 'agent', checks: ['turn.reply', 'mention.one-reply'] },
    ]);
    expect(causesOf({ results: silent })).toMatchObject([{ summary: 'No reply.', side: 'gateway' }]);
    // The baseline crashed too and still replied, so the crash is not why.
    expect(groupsOf({ results: { ...silent, ...crash }, before: { results: crash } })).toEqual([
      ['mention.one-reply'],
      ['turn.reply'],
    ]);
  });

  test('failures that explain each other are one cause', () => {
    const results = {
      'turn.second': failing({ explainedBy: ['cancel.idle'] }),
      'cancel.idle': failing({ explainedBy: ['turn.second'] }),
    };
    expect(groupsOf({ results })).toEqual([['turn.second', 'cancel.idle']]);
  });

  test('a check that was left out is not blamed on the target', () => {
    const results = { 'turn.reply': { result: 'not-verified', skipped: true } };
    expect(causesOf({ results, run: { named: ['acp'] } })).toMatchObject([{ kind: 'not-verified', side: 'runtime' }]);
  });

  test('what was left out is a cause of its own, after one that kept a chosen check from its verdict', () => {
    const results = {
      'init.responds': { result: 'not-verified', skipped: true },
      'turn.reply': { result: 'not-verified' },
    };
    expect(groupsOf({ results, run: { named: ['acp'] } })).toEqual([['turn.reply'], ['init.responds']]);
  });

  test('an agent that completes no turn is one cause in all layers, and other trouble is its own', () => {
    const noTurn = { result: 'not-verified', noTurn: true, gap: { kind: 'login', declared: false } };
    const results = {
      'image.writable': { result: 'not-verified', trouble: true },
      'turn.reply': noTurn,
      'isolation.ready': noTurn,
    };
    expect(causesOf({ results })).toMatchObject([
      { kind: 'not-verified', side: 'runtime', checks: ['image.writable'], blocking: true },
      { kind: 'not-verified', side: 'agent', checks: ['turn.reply', 'isolation.ready'], blocking: true },
    ]);
  });

  test('warnings, and layers that were never set up, are no causes', () => {
    expect(causesOf({ results: { 'tool.settled': 'warn', 'baseline.health': 'not-verified' } })).toEqual([]);
  });
});

describe('status', () => {
  const labelsOf = (settings) =>
    causesOf(settings).map((cause) => `${statusLabel(cause)} ${cause.checks} ${cause.blocking}`);

  test('new ones come first, and nothing is called new without a baseline that passed', () => {
    const results = { 'init.agent-info': KNOWN, 'turn.second': 'fail', 'cancel.idle': 'fail', 'wire.utf8': 'fail' };
    const before = { results: { 'init.agent-info': KNOWN, 'turn.second': 'fail', 'cancel.idle': 'not-verified' } };
    expect(labelsOf({ results, before })).toEqual([
      'New wire.utf8 true',
      'Not compared cancel.idle true',
      'Already broken turn.second true',
      'Known init.agent-info false',
    ]);
  });

  test('another bug in a check that already failed is new', () => {
    const results = { 'cancel.stops-work': failing({ key: 'old' }, { key: 'fresh' }) };
    const causes = causesOf({ results, before: { results: { 'cancel.stops-work': failing({ key: 'old' }) } } });
    expect(causes.map(({ id, status }) => `${id} ${status}`)).toEqual(['fresh new', 'old already-broken']);
  });

  test('a known bug neither blocks beside an unknown one, nor excuses a check that it is not listed for', () => {
    const mixed = { 'cancel.stops-work': failing({ key: 'fresh' }, { key: 'old', known: true }) };
    expect(causesOf({ results: mixed }).map(({ id, blocking }) => `${id} ${blocking}`)).toEqual([
      'fresh true',
      'old false',
    ]);
    const results = { 'cancel.stops-work': { ...LEAK, ...KNOWN }, 'interactive.cancel-command': LEAK };
    expect(causesOf({ results })).toMatchObject([{ blocking: true, status: 'new' }]);
  });

  test('lost coverage is new', () => {
    expect(labelsOf({ results: { 'turn.second': 'not-verified' }, before: {} })).toEqual(['New turn.second true']);
  });
});

test('a merge joins what separate jobs saw', () => {
  const results = { 'cancel.stops-work': LEAK, 'interactive.cancel-command': LEAK };
  const [{ causes, blockers }] = merge(
    ...['acp', 'interactive'].map((id) => fullReport({ layers: [id], results })),
  ).targets;
  expect(causes).toMatchObject([{ checks: Object.keys(results) }]);
  expect(blockers).toHaveLength(1);
});

test('a report that was written with no causes gets them when it is read', async ({ onTestFinished }) => {
  const folder = await mkdtemp(join(tmpdir(), 'causes-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const report = fullReport({ results: { 'turn.second': 'fail', 'thread.cancel': 'fail' } });
  const added = ['causes', 'cause', 'side'];
  writeFileSync(
    join(folder, 'old.json'),
    JSON.stringify(report, (key, value) => (added.includes(key) ? undefined : value)),
  );
  const old = await readReport(join(folder, 'old.json'));
  expect(old.targets[0].causes).toEqual(report.targets[0].causes);
  expect(merge(old).targets[0].causes.map(({ side }) => side)).toEqual(['agent', 'gateway']);
  expect(reportHeadline(old)).toEqual(reportHeadline(report));
});

describe('the headline', () => {
  test.for([
    [{}, 'Ready', 'Nothing blocks.'],
    [{ layers: ['acp'] }, 'Ready in part', 'Not run: Image inspection, Runtime isolation'],
    [{ results: { 'turn.second': KNOWN } }, 'Ready', 'This accepts 1 known cause.'],
    [{ results: { 'baseline.health': 'not-verified' } }, 'Not ready', 'left 1 check not verified'],
    [{ results: { 'turn.second': 'fail' } }, 'Blocked', 'With no baseline, nothing says whether it is new.'],
    [{ results: { 'turn.second': 'fail' }, before: {} }, 'Blocked', '1 blocking cause: 1 new.'],
    [{ selfTest: true }, 'Self-test passed', 'nothing of a real agent'],
    [{ run: { status: 'interrupted' } }, 'No verdict', 'interrupted'],
  ])('%j is %s', ([settings, label, detail]) => {
    const report = fullReport(settings);
    expect(targetHeadline(report, report.targets[0])).toMatchObject({ label, detail: expect.stringContaining(detail) });
    expect(reportHeadline(report).label).toBe(label);
  });

  test("of several targets is the worst one's", () => {
    const report = merge(fullReport({ name: 'a' }), fullReport({ name: 'b', layers: ['acp'] }));
    expect(reportHeadline(report)).toMatchObject({
      label: 'Ready in part',
      detail:
        'Of 2 targets: 1 ready in part, 1 ready. Nothing blocks, but some layers did not run or have declared gaps.',
    });
  });
});
