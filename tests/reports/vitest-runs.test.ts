// The real Vitest command on small layers. Every run starts from an old report in which all had passed.

import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listTranscripts } from '../../harness/evidence/transcript-list.ts';
import { writeReport } from '../../reports/output.ts';
import { readReport } from '../../reports/read-report.ts';
import { makeFolder, REPO, startCanary } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';
import { reportOf } from './sample-run.ts';

const TOKEN = `ghp_${'Zq7Lm2Xw5'.repeat(4)}`;
const OLD_TRANSCRIPT = 'transcripts/old/acp/turn.jsonl';

const LAYERS = `
  const layer = (id, checks) => ({ id, title: id, file: import.meta.dirname + '/' + id + '.test.ts', checks });
  export const LAYERS = [layer('acp', { first: 'Rule one.', second: 'Rule two.' }), layer('own', { third: 'Rule three.' })];`;

const IMPORTS = `
  import { afterAll, afterEach, beforeAll, describe, test } from 'vitest';
  import { describeLayer } from '${REPO}/harness/engine/describe-layer.ts';
  import { blockedBy, fail, observed, pass } from '${REPO}/harness/evidence/verdict.ts';
  import { LAYERS } from './layers.ts';
  const good = async () => pass('Seen.', observed('workspace', 'a file'));`;

/** The layer on the real engine. `before` and `second` are source text. */
const engine = (before = '', second = 'good') =>
  `${before}\ndescribeLayer(LAYERS[0], [{ scenarios: [], checks: { first: good, second: ${second} } }]);`;

/** The layer written out, for what the engine has no way to say. */
const byHand = (first, second, options = '') => `
  const where = { target: 'agent', layer: 'acp' };
  const meta = (id) => ({ meta: { canaryCheck: { ...where, id } }, ${options} });
  const passes = ({ task }) => {
    task.meta.canaryCheck.record = { id: task.name, layer: 'acp', result: 'pass', reason: 'Seen.', evidence: [] };
  };
  describe('agent', { meta: { canaryLayer: where } }, () => {
    afterAll(({}, suite) => {
      const record = { basis: [], changes: [], facts: {}, refusedHosts: [], sections: [], transcripts: [] };
      suite.meta.canaryLayer = { ...where, record };
    });
    ${first}('first', meta('first'), passes);
    ${second}('second', meta('second'), passes);
  });`;

function start(source, { target = {}, targets = {}, ...options } = {}) {
  const out = makeFolder({ 'notes.md': 'mine', [OLD_TRANSCRIPT]: '{"ms":1,"channel":"a","text":""}\n' });
  listTranscripts(out, [OLD_TRANSCRIPT]);
  writeReport(out, reportOf({ 'old-check': 'pass' }, { startedAt: new Date(0) }));
  return startCanary({
    config: { targets: { agent: { command: [process.execPath], ...target }, ...targets } },
    files: {
      'layers.ts': LAYERS,
      'acp.test.ts': `${IMPORTS}\n${source}`,
      'own.test.ts': `${IMPORTS}\ndescribeLayer(LAYERS[1], [{ scenarios: [], checks: { third: good } }]);`,
    },
    env: { CANARY_OUT: out },
    ...options,
  });
}

/** Also asserts what must hold after any run at all. */
async function finish(started) {
  const run = await started.done;
  const read = (name) => fs.readFileSync(join(run.out, name), 'utf8');
  for (const name of ['report.json', 'report.md', 'junit.xml']) {
    expect(read(name), run.output).not.toContain('old-check');
    expect(read(name)).not.toContain(TOKEN);
  }
  expect(fs.existsSync(join(run.out, OLD_TRANSCRIPT))).toBe(false);
  expect(read('notes.md')).toBe('mine');
  const report = await readReport(join(run.out, 'report.json'));
  expect(run.exitCode === 0, run.output).toBe(report.ok);
  expect(/<(failure|error) /.test(read('junit.xml'))).toBe(!report.ok);
  return { ...run, markdown: read('report.md'), row: report.targets[0]?.rows[1] };
}

const run = (source, options) => finish(start(source, options));

describe.concurrent('a run that ends by itself', () => {
  test.for([[[]], [['--reporter=dot']]])('passes with %j', async ([args]) => {
    const { exitCode, report, markdown, output } = await run(engine(), { args });
    expect(exitCode).toBe(0);
    expect(report).toMatchObject({ status: 'finished', ready: true, selfTest: false });
    expect(markdown).toContain('| ACP protocol smoke | Pass | 2 passed. |');
    expect(markdown).toContain('vitest run --project acp');
    expect(output).toMatch(/canary: acp on agent: running 2 checks.*ACP protocol smoke +Pass +2 passed/s);
  });

  test("leaves stdout to Vitest's JSON reporter", async () => {
    const started = start(engine(), { args: ['--reporter=json'] });
    let stdout = '';
    started.child.stdout.on('data', (text) => (stdout += text));
    expect((await finish(started)).output).toContain('ACP protocol smoke');
    expect(JSON.parse(stdout).numPassedTests).toBe(2);
  });

  test('a failure blocks its own target only, and a known one does not', async () => {
    const knownFailures = [{ check: 'second', symptom: 'twice', reason: 'An upstream bug.' }];
    const source = engine('', `async () => fail('It answered twice.', 'Answer once.')`);
    const [known, both] = await Promise.all([
      run(source, { target: { knownFailures } }),
      run(source, { targets: { excused: { command: [process.execPath], knownFailures } } }),
    ]);
    expect(known).toMatchObject({ exitCode: 0, row: { result: 'fail', known: true } });
    expect(known.markdown).toContain('| Fail (known) |');
    expect(both).toMatchObject({ exitCode: 1, row: { result: 'fail', known: false } });
    expect(both.report.targets.map(({ blockers }) => blockers.length)).toEqual([1, 0]);
    expect(both.markdown).toContain('**Next:** Answer once.');
  });

  test('a -t filter whose checks pass exits 0, and leaves a report that a merge still blocks on', async () => {
    const { exitCode, output, report, out } = await start(engine(), { args: ['-t', 'agent first'] }).done;
    expect(exitCode, output).toBe(0);
    expect(output).toContain('-t chose 1 check: 1 passed. It left out 1, so the report is neither a Pass nor ready.');
    expect(output).not.toContain('Blocks:');
    expect([report.ok, report.ready, report.targets[0].rows[1].result]).toEqual([false, false, 'not-verified']);
    expect((await runCli(['merge', out, '--out', makeFolder()])).exitCode).toBe(1);
  });

  test("Vitest's --merge-reports is refused by name", async () => {
    const { cwd } = await run(engine(), { args: ['--reporter=blob'] });
    const { exitCode, output, report } = await startCanary({ cwd, command: ['--merge-reports'] }).done;
    expect([exitCode, report.status]).toEqual([1, 'not-started']);
    expect(output).toMatch(/--merge-reports cannot join canary runs.*agent-canary merge/);
  });

  const boom = `new Error('boom ${TOKEN}')`;
  const brokenHook = /hook of the acp layer failed: boom \[REDACTED\]/;

  test.for([
    ['a -t filter that matches nothing', engine(), ['-t', 'none'], 'not-verified', /filtered out/],
    ['test.skip on a check that -t chose', byHand('test', 'test.skip'), ['-t', 'first|second'], 'pass', /skipped/],
    ['test.skip', byHand('test', 'test.skip'), [], 'pass', /skipped/],
    ['test.only', byHand('test.only', 'test'), ['--allowOnly'], 'pass', /skipped/],
    ['a broken beforeAll', engine(`beforeAll(() => { throw ${boom}; });`), [], 'not-verified', brokenHook],
    ['a broken afterAll', engine(`afterAll(() => { throw ${boom}; });`), [], 'not-verified', brokenHook],
    ['a broken afterEach', engine(`afterEach(() => { throw ${boom}; });`), [], 'not-verified', /broke.*boom/],
    ['an import error', engine(`import './missing.ts';`), [], 'not-verified', /did not load.*missing/],
    [
      'an unhandled error, even one that Vitest is told to ignore',
      engine('', `async () => { Promise.reject(${boom}); await new Promise(setImmediate); return good(); }`),
      ['--dangerouslyIgnoreUnhandledErrors'],
      'not-verified',
      /not handled: boom/,
    ],
    [
      'a pass on a retry',
      `let tries = 0;
       afterEach(({ task }) => { if (task.name === 'second' && !tries++) throw ${boom}; });
       ${byHand('test', 'test', 'retry: 1')}`,
      [],
      'pass',
      /only on a retry/,
    ],
  ])('%s is not a Pass', async ([, source, args, first, reason]) => {
    const { exitCode, row, check } = await run(source, { args });
    expect(exitCode).toBe(1);
    expect(row.result).toBe('not-verified');
    expect(check('first').result).toBe(first);
    expect(check('second')).toMatchObject({ result: 'not-verified', reason: expect.stringMatching(reason) });
  });

  test('an unhandled error in one layer leaves the other its Pass', async () => {
    const second = `async () => { Promise.reject(${boom}); await new Promise(setImmediate); return good(); }`;
    const { check } = await run(engine('', second), { command: ['run'] });
    expect([check('first').result, check('third').result]).toEqual(['not-verified', 'pass']);
  });

  test('a shard leaves the other layer Not verified', async () => {
    const { report } = await run(engine(), { args: ['--project', 'own', '--shard=1/2'] });
    const reasons = report.targets[0].rows.filter(({ named }) => named).map(({ reason }) => reason);
    expect(reasons.sort()).toEqual([expect.stringMatching(/passed/), 'This layer is not in shard 1/2.']);
    expect(report).toMatchObject({ ok: false, ready: false, shard: '1/2' });
  });

  test('a misspelt second --project blocks', async () => {
    const { report } = await run(engine(), { args: ['--project', 'onw'] });
    expect(report.problems).toMatchObject([{ message: '--project onw matches no layer. The layers are: acp, own.' }]);
  });

  test.for([
    ['a bad config', { target: { adapter: 'no-such-adapter' } }, /no-such-adapter/],
    ['a file filter', { args: ['no-such-file', '--passWithNoTests'] }, /Remove the file filter/],
    ['an unknown project', { command: ['run', '--project', 'nope'] }, /This run could not start/],
  ])('%s replaces the old report', async ([, options, cause]) => {
    const { report, markdown } = await run(engine(), options);
    expect(report).toMatchObject({ status: 'not-started', ok: false });
    expect(markdown).toMatch(cause);
  });

  test('an unwritable folder is a clear error', async () => {
    const env = { CANARY_OUT: join(makeFolder({ file: '' }), 'file/out') };
    const { exitCode, output } = await start(engine(), { env }).done;
    expect(exitCode).toBe(1);
    expect(output).toMatch(/Cannot write the canary report.*Set CANARY_OUT/);
    expect(output).not.toMatch(/^\s+(at|❯) /m);
  });
});

describe.concurrent('a run that is stopped', () => {
  const hang = '() => new Promise(() => setInterval(() => {}, 1000))';

  test.for(['SIGINT', 'SIGKILL'])('%s leaves a report that says so', async (signal) => {
    const started = start(engine('', hang));
    await started.waitForOutput('running 2 checks');
    started.child.kill(signal);
    const { report, markdown, row } = await finish(started);
    expect(report).toMatchObject({ status: 'unfinished', ok: false, reproduce: expect.stringContaining('vitest') });
    expect(row.result).toBe('not-verified');
    expect(markdown).toContain('This run did not finish');
  });

  test('a watch rerun first replaces the report of the run before', async () => {
    const started = start(engine(), { command: ['--watch', '--project', 'acp'] });
    await started.waitForOutput(/Nothing blocks/);
    fs.writeFileSync(join(started.cwd, 'acp.test.ts'), `${IMPORTS}\n${engine('', hang)}`);
    await started.waitForOutput(/running 2 checks.*running 2 checks/s);
    started.child.kill('SIGKILL');
    expect((await finish(started)).report.status).toBe('unfinished');
  });
});
