import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fullReport } from '../reports/full-run.ts';
import { makeFolder } from '../support/run-canary.ts';
import { downloadAction, runStep, stepsOf, workflows } from './runner.ts';

const configFile = (config) =>
  `import { defineCanary } from 'agent-canary';\nconsole.log('loading');\nexport default defineCanary(${JSON.stringify(config)});`;
const project = (config, files = {}) => makeFolder({ 'canary.config.ts': configFile(config), ...files });

test.for(['commonjs', 'module'])(
  'by reference, the action gives the matrix of a %s project, whatever the config prints',
  async (type) => {
    const config = { repository: 'openab', matrix: { tag: 'beta', variants: ['codex'] } };
    const cwd = project(config, { 'package.json': JSON.stringify({ type }) });
    const { outputs } = await runStep(
      'canary',
      { command: 'matrix' },
      { cwd, actionPath: downloadAction(), env: { CANARY_TAG: '' } },
    );
    expect(JSON.parse(outputs.matrix).include.map(({ target }) => target)).toEqual(['codex-amd64', 'codex-arm64']);
  },
);

test('the action fails with its subcommand, and gives no argument to a shell', async () => {
  const cwd = project({});
  const run = await runStep('canary', { command: 'matrix', arguments: '--branch=a:$(>made);*' }, { cwd });
  expect(run.all).toContain("unknown option '--branch=a:$(>made);*'");
  expect(run).toMatchObject({ exitCode: 2, outputs: {} });
  expect(fs.readdirSync(cwd)).toEqual(['canary.config.ts']);
});

test("the action prefers the project's own installation, and its Vitest config", async () => {
  const echo = (name) => `console.log('${name}', ...process.argv.slice(2));`;
  const cwd = makeFolder({
    'node_modules/agent-canary/bin/agent-canary.js': echo('own cli'),
    'node_modules/vitest/vitest.mjs': echo('own vitest'),
    'vitest.canary.config.ts': '',
  });
  const printed = async (command) => (await runStep('canary', { command, arguments: '--flag' }, { cwd })).all;
  expect(await printed('comment')).toBe('own cli comment --flag');
  expect(await printed('run')).toBe('own vitest run --config vitest.canary.config.ts --flag');
  const { all, outputs } = await runStep(
    'canary',
    { command: 'merge' },
    { cwd, env: { CANARY_OUT: '-new/../my report/.' } },
  );
  expect([all, outputs.report]).toEqual(['own cli merge', join(fs.realpathSync(cwd), 'my report')]);
});

test("the nightly's last step merges the jobs' artifacts, and shows a job that left none", async () => {
  const temp = makeFolder({ 'jobs/canary-job-a-amd64/report.json': JSON.stringify(fullReport({ name: 'a-amd64' })) });
  const inputs = stepsOf(workflows['canary-nightly.yml']).at(-1).with;
  const values = [temp, 'a-amd64,a-arm64'];
  const words = inputs.arguments.replace(/\$\{\{.*?\}\}/g, () => values.shift());
  const { all, exitCode, outputs, summary } = await runStep(
    'canary',
    { ...inputs, arguments: words },
    { cwd: project({}) },
  );
  expect(exitCode, all).toBe(1);
  const { targets } = JSON.parse(fs.readFileSync(join(outputs.report, 'report.json'), 'utf8'));
  const results = Object.fromEntries(targets.map(({ name, rows }) => [name, rows[1].result]));
  expect(results).toEqual({ 'a-amd64': 'pass', 'a-arm64': 'not-verified' });
  expect(summary).toContain('a-arm64');
});

test('by reference, the action runs the canary in a project with no packages, and writes the job summary', async () => {
  const cwd = project({ targets: { one: { adapter: 'control', faults: ['crash:start'] } } });
  const { all, exitCode, outputs, summary } = await runStep(
    'canary',
    { command: 'run', arguments: '--project\nacp' },
    { cwd, actionPath: downloadAction() },
  );
  expect(exitCode, all).toBe(1);
  const markdown = fs.readFileSync(join(outputs.report, 'report.md'), 'utf8');
  expect(markdown).toMatch(/Target: `one`[\s\S]*\| ACP protocol smoke \| Fail/);
  expect(summary).toContain(markdown);
});

test.for([
  ['its own copy, with no scripts', {}, 'agent-canary ci --include=dev --ignore-scripts'],
  [
    "the project's locked copy",
    { 'package-lock.json': '{ "node_modules/agent-canary": {} }' },
    'project ci --include=dev --no-',
  ],
])('the action installs %s', async ([, files, said]) => {
  const top = makeFolder({ 'agent-canary/package.json': '', 'project/README.md': '' });
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(top, 'project', name), text);
  const places = { cwd: join(top, 'project'), actionPath: join(top, 'agent-canary') };
  const { all } = await runStep('install', {}, { ...places, programs: { npm: 'echo "$PWD" "$@"' } });
  expect(all).toContain(said);
});

const LIFTED = /^sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0$/;
const WARNED = /^::warning::.*sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0$/;

test.for([
  ['lifted on a hosted Ubuntu', 'github-hosted', { sysctl: 'echo 1', sudo: 'echo sudo "$@"' }, LIFTED],
  ['left, with a warning, on your own machine', 'self-hosted', { sysctl: 'echo 1', sudo: 'echo sudo "$@"' }, WARNED],
  ['left, with a warning, where sudo is refused', 'github-hosted', { sysctl: 'echo 1', sudo: 'exit 1' }, WARNED],
  ['already off', 'github-hosted', { sysctl: 'echo 0' }, /^$/],
  ['unknown to macOS', 'github-hosted', { sysctl: 'echo unknown oid >&2; exit 1' }, /^$/],
])('the restriction of user namespaces is %s', async ([, runner, programs, printed]) => {
  const run = await runStep('namespaces', {}, { programs, env: { RUNNER_ENVIRONMENT: runner } });
  expect(run).toMatchObject({ exitCode: 0, all: expect.stringMatching(printed) });
});
