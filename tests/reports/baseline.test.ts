import { expect, test } from 'vitest';
import { isWanted } from '../../harness/engine/layer.ts';
import { renderMarkdown } from '../../reports/render/markdown.ts';
import { reportSchema } from '../../reports/schema.ts';
import { ALL_LAYERS, checkOf, fullReport, image } from './full-run.ts';
import { blockedBy, KNOWN } from './sample-run.ts';

const ID = 'cancel.stops-work';
const ABSENT = { result: 'not-applicable', notOffered: true, reason: 'The agent does not advertise it.' };
const ACCEPTED = { result: 'fail', known: [{ source: 'config', reason: 'Meant.' }] };
const compared = (before, after, more = {}) =>
  fullReport({ before: { results: { [ID]: before } }, results: { [ID]: after }, knownFailures: [], ...more });
const against = (earlier, more = {}) =>
  fullReport({
    baseline: { report: '/project/old/report.json' },
    run: { earlier: new Map([['/project/old/report.json', earlier]]) },
    ...more,
  });

test.for([
  ['a pass on both', 'pass', 'pass', undefined, true],
  ['a new failure', 'pass', 'fail', 'regression', false],
  ['a warning that became a failure', 'warn', 'fail', 'regression', false],
  ['a new failure that the adapter lists as known', 'pass', KNOWN, 'regression', false],
  ['a new failure that the config accepts', 'pass', ACCEPTED, 'regression', true],
  ['a lost feature', 'pass', ABSENT, 'regression', false],
  ['a failure that is gone', 'fail', 'pass', 'fix', true],
  ['a failure on both', 'fail', 'fail', 'already-broken', false],
  ['a known failure on both', KNOWN, KNOWN, 'already-broken', true],
  ['a new warning', 'pass', 'warn', 'changed', true],
  ['a new feature', ABSENT, 'pass', 'changed', true],
  ['a failing feature that was dropped', 'fail', ABSENT, 'changed', true],
  ['a failure that the baseline never reached', 'not-verified', 'fail', 'changed', false],
  ['a failure that the candidate never reached', 'fail', 'not-verified', 'regression', false],
  ['a pass that the baseline never reached', 'not-verified', 'pass', undefined, true],
])('%s', ([, before, after, kind, ok]) => {
  const report = reportSchema.parse(compared(before, after));
  expect([checkOf(report, ID).baseline?.kind, report.ok]).toEqual([kind, ok]);
  expect(report.targets.map(({ name }) => name)).toEqual(['agent']);
});

test('a lost feature is one failure, which the config can accept', () => {
  const results = { 'load.fresh-process': ABSENT, 'load.continues': ABSENT };
  const lost = fullReport({ before: {}, results, knownFailures: [] });
  expect(lost.targets[0].blockers).toHaveLength(1);
  expect(checkOf(lost, 'load.continues').blockedBy).toBe('load.fresh-process');

  const knownFailures = [{ check: 'load.continues', symptom: 'does not advertise', reason: 'Dropped.' }];
  expect(fullReport({ before: {}, results, knownFailures }).ok).toBe(true);
});

test('a check that fails in another way says so', () => {
  const note = (before, after) =>
    checkOf(compared({ result: 'fail', reason: before }, { result: 'fail', reason: after }), ID).baseline.note;
  expect(note('It ran on for 12 s in "/tmp/a".', 'It ran on for 9 s in "/tmp/b".')).toBeUndefined();
  expect(note('It ran on.', 'It crashed.')).toBe('The baseline fails it in another way.');
});

test('a check that fails in fewer ways says which one is gone', () => {
  const fails = (...findings) => ({ result: 'fail', findings });
  const { baseline } = checkOf(compared(fails('It ran on.', 'It hung.'), fails('It ran on.')), ID);
  expect(baseline).toMatchObject({ kind: 'already-broken', note: expect.stringContaining('this: It hung.') });
});

test.for(['init.capabilities', 'image.digest', 'image.adapter-version'])(
  'a baseline that fails %s for being older gives no fix',
  (id) => {
    expect(checkOf(fullReport({ before: { results: { [id]: 'fail' } } }), id).baseline.kind).toBe('changed');
    expect(checkOf(fullReport({ before: {}, results: { [id]: 'fail' } }), id).baseline.kind).toBe('regression');
  },
);

test('versions and traits that differ are listed, and the others are not', () => {
  const side = (Agent, Models, mode, ms) => ({
    facts: { Agent },
    traits: { Capabilities: ['loadSession'], Models, 'Default mode': mode, 'Start-up time': ms },
  });
  const report = fullReport({
    before: { record: side('acp 1.0', ['a', 'b'], 'ask', 100), results: { 'turn.second': 'fail' } },
    record: side('acp 2.0', ['b', 'c'], 'auto', 250),
    results: { [ID]: 'fail' },
  });
  expect(report.targets[0].baseline.changes).toEqual([
    { what: 'Agent', before: 'acp 1.0', after: 'acp 2.0' },
    { what: 'Models, on one side only', before: 'a', after: 'c' },
    { what: 'Default mode', before: 'ask', after: 'auto' },
    { what: 'Start-up time', before: '100 ms', after: '250 ms (2.5 times)', timing: true },
  ]);
  const markdown = renderMarkdown(report);
  expect(markdown).toContain('1 regression, 1 fix, 0 already broken.');
  expect(markdown).toContain(`1. **New, blocks. In the agent:** Saw ${ID}.`);
  expect(markdown).toContain('Fixed: `turn.second` (fail → pass)');
  expect(markdown).not.toContain('Start-up time');
  expect(markdown).toContain('| Default mode | ask | auto |');
});

test('rollback neither runs on a baseline nor is compared with one', () => {
  const leftOut = ALL_LAYERS.filter((layer) => !isWanted(layer, { baselineOf: 'agent' }, { named: ['rollback'] }));
  expect(leftOut.map(({ id }) => id)).toEqual(['rollback']);
  const report = against(fullReport(), { results: { 'rollback.turn': 'fail' } });
  expect(checkOf(report, 'rollback.turn').baseline).toBeUndefined();
});

test('what the baseline did not reach is noted', () => {
  expect(compared(blockedBy('turn.reply'), 'pass').targets[0].baseline.notes).toEqual([
    expect.stringContaining('no result for 1 check. It depends on turn.reply.'),
  ]);
});

test("a report's mistyped folder is said to have been taken for an image", () => {
  const report = fullReport({ before: { target: { image: { reference: 'runs/god', problem: 'No engine.' } } } });
  expect(report.problems[0].message).toContain('"runs/god" was taken for an image');
});

test('a baseline image that cannot be had blocks, and is no list of fixes', () => {
  const report = fullReport({ before: { target: { image: { reference: 'bot:old', problem: 'No such tag.' } } } });
  expect(report.problems).toEqual([{ message: 'The baseline is not available. No such tag.', target: 'agent' }]);
  expect(report.targets[0].baseline.compared).toBe(0);
});

test("an earlier report serves as the baseline, and its evidence does not point into this run's transcripts", () => {
  const evidence = [{ label: 'stdout', text: 'x', transcript: 'transcripts/agent/acp/a.jsonl', line: 3 }];
  const report = against(fullReport({ name: 'renamed', results: { [ID]: { result: 'fail', evidence } } }));
  expect(report.targets[0].baseline.name).toBe('old/report.json');
  expect(checkOf(report, ID).baseline).toMatchObject({ kind: 'fix' });
  expect(checkOf(report, ID).baseline.evidence).toEqual([{ label: 'stdout', text: 'x' }]);
});

test.for([
  ['another model', { model: 'live' }, 'scripted model'],
  ['another platform', { image: image('a', 'linux/arm64') }, 'no target named agent on linux/amd64'],
  ['other layers', { layers: ['image'] }, 'did not run on the baseline'],
])('an earlier report with %s is not compared, and the target is not ready', ([, earlier, why]) => {
  const report = against(fullReport(earlier), { layers: ['acp'], image: image('b') });
  expect(report.targets[0].baseline).toMatchObject({ compared: 0, notes: [expect.stringContaining(why)] });
  expect(report.ready).toBe(false);
});
