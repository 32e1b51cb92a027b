// With no --project, as the pull request workflow runs.
import { describe, expect, test } from 'vitest';
import { HarnessError } from '../../harness/base/errors.ts';
import { evaluate } from '../../harness/engine/check.ts';
import { LayerRun } from '../../harness/engine/layer-run.ts';
import { fail, fromFindings, lacking, notSetUp, notVerified, observed } from '../../harness/evidence/verdict.ts';
import { renderMarkdown } from '../../reports/render/markdown.ts';
import { reportSchema } from '../../reports/schema.ts';
import { REPO, runCanary } from '../support/run-canary.ts';
import { checkOf, fullReport } from './full-run.ts';
import { blockedBy, KNOWN, plan, reportOf, suite, target } from './sample-run.ts';

const layerRun = (more = {}, adapter = {}) =>
  new LayerRun({}, target('agent', { cannotCover: [], ...more }), adapter, 'acp');

describe('a check that is not verified', () => {
  const noModel = async () => lacking('model', 'No model.', 'Add one.');
  test.for([
    ['as no turn completed', noModel, [], /never completed a turn.*cannotCover: \['model'\]/],
    ['as no turn completed, with another gap declared', noModel, ['login'], /never completed a turn/],
    ['as no turn completed, as declared', noModel, ['model'], undefined],
    ['for trouble in the engine', () => Promise.reject(new HarnessError('No engine.')), ['model'], /trouble/],
    ['for a bug of ours', () => Promise.reject(new TypeError('Oops.')), [], /trouble/],
    ['for a breach with no finding', async () => fromFindings([], 'Nothing.'), [], /trouble/],
    ['for a login that was never set up', async () => notSetUp('login', 'No login.', 'Add one.'), [], undefined],
    ['for want of a baseline', async () => notVerified('No baseline.', 'Name one.'), [], undefined],
  ])('%s', async ([, check, cannotCover, blocker]) => {
    const record = await evaluate(layerRun({ cannotCover }), [], 'c', check);
    const report = reportSchema.parse(reportOf({ other: 'pass', c: record, next: blockedBy('c') }, { named: [] }));
    expect(record.result).toBe('not-verified');
    expect(report.targets[0].blockers.map(({ message }) => message)).toEqual(
      blocker ? [expect.stringMatching(blocker)] : [],
    );
    expect(report.ok).toBe(!blocker);
  });
});

describe('coverage that the baseline had', () => {
  const ID = 'load.continues';
  const compared = (results, more = {}) => fullReport({ before: {}, results, knownFailures: [], ...more });

  test.for([['not-verified'], [{ result: 'not-verified', noTurn: true, gap: { kind: 'model', declared: true } }]])(
    'blocks when it is lost, and is shown with the regressions: %j',
    ([result]) => {
      const report = compared({ [ID]: result });
      expect([report.ok, checkOf(report, ID).baseline.kind]).toEqual([false, 'regression']);
      expect(renderMarkdown(report)).toMatch(
        /New, blocks.*Lost coverage of load\.continues[\s\S]*lost coverage of 1 check/,
      );
    },
  );

  test('is not counted again behind a failure that blocks', () => {
    const report = compared({ 'load.fresh-process': 'fail', [ID]: blockedBy('load.fresh-process') });
    expect([report.targets[0].blockers.length, checkOf(report, ID).baseline]).toEqual([1, undefined]);
  });

  test("is lost behind the adapter's known failure too, which the baseline got past", () => {
    const results = { 'load.replay': KNOWN, [ID]: blockedBy('load.replay') };
    expect(compared(results, { before: { results: { 'load.replay': KNOWN } } }).ok).toBe(false);
  });

  test('can be given up in the config', () => {
    const knownFailures = [{ check: ID, symptom: 'Saw load', reason: 'Meant.' }];
    expect(compared({ [ID]: 'not-verified' }, { knownFailures }).ok).toBe(true);
  });
});

describe('a secret that equals one of our own words', () => {
  test.for(['config', 'reason', 'evidence', 'transcripts', 'source'])('"%s" leaves a check whole', async (word) => {
    const knownFailures = [{ check: 'c', symptom: 'It said', reason: 'Meant.' }];
    const proof = { ...observed('stderr', word), transcript: 'transcripts/config/acp/a.jsonl' };
    const record = await evaluate(layerRun({ env: { API_KEY: word }, knownFailures }), [], 'c', async () =>
      fail(`It said ${word}.`, 'Stop it.', proof),
    );
    expect(checkOf(reportSchema.parse(reportOf({ c: record })), 'c')).toMatchObject({
      reason: 'It said [REDACTED].',
      known: [{ source: 'config' }],
      evidence: [{ text: '[REDACTED]', transcript: proof.transcript }],
    });
  });

  test.for(['matrix', 'sections', 'Digest', 'columns'])('"%s" leaves a row whole', async (word) => {
    const run = layerRun({ env: { API_KEY: word } });
    run.context.notes.facts.Digest = word;
    run.context.notes.sections.push({ kind: 'table', view: 'matrix', title: 'T', columns: ['C'], rows: [[word]] });
    const report = reportSchema.parse(reportOf({ c: 'pass' }, { suites: [suite({}, await run.close())] }));
    expect(report.targets[0].facts.Digest).toBe('[REDACTED]');
    expect(report.targets[0].rows[1].sections).toMatchObject([{ view: 'matrix', rows: [['[REDACTED]']] }]);
  });

  test('leaves a change type in force', () => {
    const agent = target('agent', { env: { API_KEY: 'gateway' }, changes: [{ id: 'gateway', selected: 'named' }] });
    const report = reportOf({ c: 'pass' }, { plan: plan(agent) });
    expect([report.ok, report.ready]).toEqual([false, false]);
  });
});

test('an agent that fails every prompt before it calls the model blocks, with a baseline or without', async () => {
  const broken = `
    import { Transform } from 'node:stream';
    const refusing = new Transform({
      transform(chunk, _, done) {
        for (const line of String(chunk).split(/(?<=\\n)/)) {
          const id = line.includes('"session/prompt"') ? JSON.parse(line).id : undefined;
          if (id === undefined) this.push(line);
          else console.log(JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32603, message: 'A bug' } }));
        }
        done();
      },
    });
    Object.defineProperty(process, 'stdin', { value: process.stdin.pipe(refusing) });
    await import('${REPO}/fixtures/control-agent/main.mjs');`;
  const command = 'node broken.mjs';
  const baseline = { command: ['node', `${REPO}/fixtures/control-agent/main.mjs`] };
  const run = await runCanary({
    command: ['run', '-t', 'init.responds|turn.reply$|turn.second', 'acp.test'],
    files: { 'broken.mjs': broken },
    config: { targets: { alone: { command }, compared: { command, baseline, cannotCover: ['model'] } } },
  });
  expect(
    run.report.targets.map(({ blockers }) => blockers.map(({ message }) => message)),
    run.output,
  ).toEqual([
    [expect.stringContaining('never completed a turn')],
    [expect.stringContaining('could not verify 2 checks that the baseline did')],
  ]);
  expect(run.exitCode).toBe(1);
});
