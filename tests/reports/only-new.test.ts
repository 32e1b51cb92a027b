import { expect, test } from 'vitest';
import { PROOF_OF_A_TURN } from '../../reports/baseline/only-new.ts';
import { reportHeadline } from '../../reports/headline.ts';
import { mergeReports } from '../../reports/merge/merge.ts';
import { renderJunit } from '../../reports/render/junit.ts';
import { renderMarkdown } from '../../reports/render/markdown.ts';
import { reportSchema } from '../../reports/schema.ts';
import { LAYERS } from '../../suites/layers.ts';
import { runCanary } from '../support/run-canary.ts';
import { checkOf, fullReport } from './full-run.ts';
import { blockedBy } from './sample-run.ts';

const ID = 'load.fresh-process';
const GATE = 'blocks only on what is new against the baseline';
const fails = (...findings: string[]) => ({ result: 'fail', reason: findings[0], findings });
const OLD = fails('No answer within 10 s for "CANARY-WORD-81ebee062425".');
const AGAIN = fails('No answer within 10.2 s for "CANARY-WORD-ba64e68e524e".');
const MANY = { ...fails(...Array.from({ length: 20 }, (_, at) => `Flaw ${at}.`), '5 more.'), breaches: 25 };
const NO_MODEL = (declared: boolean) => ({ result: 'not-verified', noTurn: true, gap: { kind: 'model', declared } });
const gated = (before: object, results: object, more = {}) =>
  fullReport({ before: { results: before }, results, blockOn: 'new', ...more });

test('a failure that the baseline has too does not block, and every output says which gate that was', () => {
  const held = { 'load.replay': blockedBy(ID) };
  const report = gated({ [ID]: OLD, ...held }, { [ID]: AGAIN, ...held }, { run: { named: ['acp'] } });
  expect(reportSchema.parse(report)).toMatchObject({ ok: true, targets: [{ blockOn: 'new' }] });
  expect(checkOf(report, ID)).toMatchObject({ result: 'fail', excusedBy: 'already-broken', blocking: false });
  expect(report.targets[0].causes).toMatchObject([{ status: 'already-broken', blocking: false }]);
  expect(reportHeadline(report).detail).toContain(GATE);
  expect(renderMarkdown(report)).toContain(GATE);
  expect(renderJunit(report)).not.toContain('<failure');
});

test('by default it blocks, also when that run is merged with one that excused it', () => {
  const runs = [gated({ [ID]: OLD }, { [ID]: AGAIN }), gated({ [ID]: OLD }, { [ID]: AGAIN }, { blockOn: undefined })];
  const merged = (reports) =>
    mergeReports(
      reports.map((report, at) => ({ name: `run ${at}`, report })),
      [],
      [],
    );
  expect([runs[1].ok, merged(runs).ok, merged([runs[0]]).ok]).toEqual([false, false, true]);
  expect(reportHeadline(runs[1]).detail).not.toContain(GATE);
  expect(reportHeadline(merged([runs[0]])).detail).toContain(GATE);
});

test.for([
  ['a regression', { [ID]: 'pass' }, { [ID]: AGAIN }],
  ['no result on the baseline', { [ID]: 'not-verified' }, { [ID]: AGAIN }],
  ['a baseline to which the check does not apply', { [ID]: 'not-applicable' }, { [ID]: AGAIN }],
  ['another failure of the same check', { [ID]: fails('It gave -32602.') }, { [ID]: fails('It gave -32603.') }],
  ['one more finding', { [ID]: fails('One.') }, { [ID]: fails('One.', 'Two.') }],
  ['a warning that now fails', { [ID]: { ...fails('One.', 'Two.'), breaches: 1 } }, { [ID]: fails('One.', 'Two.') }],
  ['more findings than a report holds', { [ID]: MANY }, { [ID]: MANY }],
  ['lost coverage', { [ID]: OLD }, { [ID]: AGAIN, 'list.sessions': 'not-verified' }],
  ['coverage lost behind the old failure', { [ID]: OLD }, { [ID]: AGAIN, 'load.replay': blockedBy(ID) }],
  ...[
    ['a first turn that crashes', { 'turn.stop-reason': OLD, 'turn.reply': blockedBy('turn.stop-reason') }],
    ['a model that is never reached', { 'turn.reply': NO_MODEL(false) }],
    ['trouble in the harness', { [ID]: { result: 'not-verified', trouble: true } }],
  ].map(([what, both]) => [`${what} on both sides`, both, both]),
])('it fails closed on %s', ([, before, after]) => {
  expect(gated(before, after).ok).toBe(false);
});

test('a declared gap, or one more warning, does not keep an old failure blocking', () => {
  const gap = { 'turn.reply': NO_MODEL(true) };
  const report = gated({ [ID]: fails('One.'), ...gap }, { [ID]: { ...fails('One.', 'Two.'), breaches: 1 }, ...gap });
  expect(report.ok).toBe(true);
});

test('another failure of the same check is called new', () => {
  const report = gated({ [ID]: fails('One.') }, { [ID]: fails('Two.') });
  expect(report.targets[0].causes).toMatchObject([{ status: 'new', blocking: true }]);
  expect(checkOf(report, ID).baseline.note).toContain('the baseline does not have this: Two.');
});

test('with no baseline every failure blocks, and the report says why', () => {
  const report = fullReport({ results: { [ID]: OLD }, blockOn: 'new' });
  expect(report.ok).toBe(false);
  expect(reportHeadline(report).detail).toContain('with no baseline every failure blocks');
});

test('the checks that prove a turn exist', () => {
  for (const [id, checks] of PROOF_OF_A_TURN) {
    expect(Object.keys(LAYERS.find((layer) => layer.id === id)?.checks ?? {})).toEqual(expect.arrayContaining(checks));
  }
});

test.concurrent.for([
  ['error.unknown-method', 0],
  ['error.unknown-method,init.agent-info', 1],
])("with the faults %s, Vitest's exit code is %i", async ([faults, exitCode]) => {
  const run = await runCanary({
    args: ['-t', 'turn.reply$|error.unknown-method|init.agent-info'],
    env: { CANARY_TARGET: 'next', CANARY_FAULT: faults, CANARY_BLOCK_ON: 'New' },
    config: {
      targets: {
        old: { adapter: 'control', faults: ['error.unknown-method'] },
        next: { adapter: 'control', baseline: 'old', env: { BUILD: '2' } },
      },
    },
  });
  expect(run.exitCode, run.output).toBe(exitCode);
  expect(run.output).toContain('Already broken: `error.unknown-method`');
  expect(run.output).toContain(GATE);
});
