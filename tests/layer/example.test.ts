import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesBelow } from '../../scripts/package/shipped.mjs';
import { example, fromClone } from '../package/examples.ts';
import { makeFolder, makeProject, REPO, runCanary } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';
import { CONTROL_IMAGE, needsTestBed } from '../support/test-bed.ts';

/** Vitest's config imports the layer's definition before any plugin can lead `agent-canary` to this clone. */
const inClone = (text) => fromClone(text).replace("'agent-canary'", JSON.stringify(join(REPO, 'index.ts')));
const EXAMPLE = Object.fromEntries(
  filesBelow(join(REPO, 'examples/layer')).map((file) => [file, inClone(example(`layer/${file}`))]),
);
const FAULT = 'permission.reject:command';

const runDeploy = (options = {}) => runCanary({ files: EXAMPLE, command: ['run', '--project', 'deploy'], ...options });
const resultsOf = (run) => ['deploy.approved', 'deploy.refused'].map((id) => run.check(id).result);
const withConfig = (keys) => ({
  ...EXAMPLE,
  'canary.config.ts': EXAMPLE['canary.config.ts'].replace('targets:', `${keys}, $&`),
});

test.concurrent('the example layer gets a row after the built-in ones, which a merge keeps', async () => {
  const run = await runDeploy();
  expect(run.exitCode, run.output).toBe(0);
  expect(run.report.targets[0].rows.at(-1)).toMatchObject({ id: 'deploy', result: 'pass', basis: ['scripted model'] });
  expect(run.check('deploy.approved').evidence).toContainEqual(
    expect.objectContaining({ text: 'POST /allow', transcript: 'transcripts/control/deploy/deploying.jsonl' }),
  );

  const other = await runDeploy({ command: ['run', '--project', 'doctor'] });
  const out = makeFolder();
  const merged = await runCli(['merge', '--out', out, run.out, other.out]);
  expect(merged.exitCode, merged.stdout + merged.stderr).toBe(0);
  const markdown = readFileSync(join(out, 'report.md'), 'utf8');
  expect(markdown).toMatch(/\| Deploy approval \| .*Pass/);
  expect(markdown).toMatch(/\| Doctor \| .*Pass/);
});

test.concurrent('a fault fails its one check, as a regression from the baseline', async () => {
  const command = `node ${join(REPO, 'fixtures/control-agent/main.mjs')}`;
  const run = await runDeploy({ env: { CANARY_FAULT: FAULT, CANARY_BASELINE_COMMAND: command } });
  expect([run.exitCode, ...resultsOf(run)], run.output).toEqual([1, 'pass', 'fail']);
  expect(run.check('deploy.refused')).toMatchObject({
    baseline: { kind: 'regression', result: 'pass' },
    runs: { failed: 3, passed: 0 },
  });
});

test.concurrent("a target that dies in the ACP client's own step fails the scenario's owner", async () => {
  const run = await runDeploy({ env: { CANARY_FAULT: 'crash:start' } });
  expect([run.exitCode, ...resultsOf(run)], run.output).toEqual([1, 'fail', 'not-verified']);
  expect(run.check('deploy.refused').blockedBy).toBe('deploy.approved');
});

test.concurrent("a target's own setting reaches the scenario, and a secret in it reaches no output", async () => {
  const secret = 'made-up-value-of-a-setting';
  const targets = { control: { adapter: 'control', layers: { deploy: { client: `echo ${secret}`, apiKey: secret } } } };
  const run = await runDeploy({
    files: {
      ...EXAMPLE,
      'deploy/layer.ts': EXAMPLE['deploy/layer.ts'].replace('client:', 'apiKey: z.string(), $&'),
      'canary.config.ts': `export default ${JSON.stringify({ targets })};`,
    },
  });
  expect([run.exitCode, ...resultsOf(run)], run.output).toEqual([1, 'not-verified', 'not-verified']);
  expect(run.check('deploy.refused').reason).toBe('The client does not reach the service.');
  const written = filesBelow(run.out).map((file) => readFileSync(join(run.out, file), 'utf8'));
  expect(written.join('\n')).toContain('/direct');
  expect(written.join('\n') + run.output).not.toContain(secret);
});

test.concurrent('a mistyped setting stops the run with one message', async () => {
  const run = await runDeploy({
    files: { ...EXAMPLE, 'canary.config.ts': EXAMPLE['canary.config.ts'].replace('client:', 'cleint:') },
  });
  expect(run.exitCode).toBe(1);
  expect(run.report.problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('canary.config.ts: layers.deploy.cleint is not a known key. Did you mean "client"?'),
  ]);
});

test.concurrent('a known failure may name its check, also for a subcommand, which does not know the layer', async () => {
  const known = "knownFailures: [{ check: 'deploy.refused', symptom: 'no approval', reason: 'Filed' }]";
  const cwd = makeProject(withConfig(known));
  const run = await runDeploy({ files: undefined, cwd, env: { CANARY_FAULT: FAULT } });
  expect(run.check('deploy.refused'), run.output).toMatchObject({ result: 'fail', blocking: false });

  const { stderr } = await runCli(['login'], { cwd });
  expect(stderr).toContain('needs one target that is an image');
});

test('in a pod, the target reaches the fake, and the fault fails the same check', async (context) => {
  needsTestBed(context);
  const run = await runDeploy({ env: { CANARY_IMAGE: CONTROL_IMAGE, CANARY_FAULT: FAULT } });
  expect([run.exitCode, ...resultsOf(run)], run.output).toEqual([1, 'pass', 'fail']);
  expect(run.report.targets[0].facts['Platform and runtime']).toMatch(/^Pod on linux/);
});
