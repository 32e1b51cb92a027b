import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { importModule } from '../../harness/base/import-module.mjs';
import { projectContext } from '../../harness/cli/project-targets.ts';
import { readVariables } from '../../harness/config/variables.ts';
import { findProjectRoot } from '../../harness/plan/project-root.ts';
import { resolveTargets } from '../../harness/plan/resolve-targets.ts';
import { makeFolder, makeProject, REPO, runCanary } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';

const [OURS, VITEST] = ['canary.config.ts', 'vitest.config.ts'];

test.for([
  ['a sub-folder', [OURS, VITEST], 'a/b', undefined, ''],
  ['a package with a config of its own', [OURS, VITEST, `a/${OURS}`], 'a/b', undefined, 'a'],
  ['a package with a Vitest config of its own', [OURS, VITEST, `a/${VITEST}`], 'a', undefined, 'a'],
  ['a project with no config', [VITEST], 'a', undefined, 'a'],
  ['a repository with no usual Vitest config', [OURS, '.git/HEAD'], 'a/b', undefined, ''],
  ['a worktree', [OURS, '.git'], 'a/b', undefined, ''],
  ['a .git that is no repository', [OURS, '.git/other'], 'a', undefined, 'a'],
  ['a folder that belongs to no project', [OURS], 'a', undefined, 'a'],
  ['--config, with ours beside it', [`e2e/${OURS}`], '', `e2e/${VITEST}`, 'e2e'],
  ['--config, with ours here too', [OURS, `e2e/${OURS}`], '', `e2e/${VITEST}`, ''],
  ['--config in a sibling folder', [OURS, 'package.json'], 'a', `e2e/${VITEST}`, ''],
])('the root for %s', ([, files, start, config, root]) => {
  const top = makeFolder(Object.fromEntries(files.map((file) => [file, ''])));
  expect(relative(top, findProjectRoot(join(top, start), config && join(top, config)))).toBe(root);
});

test("a clone's Vitest config does not bring the clone's targets", () => {
  const start = makeFolder();
  expect(findProjectRoot(start, join(REPO, VITEST))).toBe(start);
});

test('paths in variables are taken from where they were typed, and those in the config from its folder', async () => {
  const reexport = (path) => `export { default } from '${REPO}/adapters/${path}.ts';`;
  const root = makeFolder({
    'package.json': '{ "type": "module" }',
    ...Object.fromEntries(['agent.js', 'old.js', 'sub/agent.js', 'sub/old.js'].map((file) => [file, ''])),
    'sub/adapter.ts': reexport('control'),
    'sub/gateway.ts': reexport('gateways/control'),
    'sub/last/report.json': '',
  });
  const config = { file: OURS, targets: { mine: { command: 'node agent.js' } }, baseline: { command: 'node old.js' } };
  const paths = async (env) => {
    const context = { ...projectContext(), root, importModule };
    const [target] = (await resolveTargets(config, readVariables(env, join(root, 'sub')), context)).targets;
    const { command, adapterPath, gateway, baseline } = target;
    return [command[1], baseline.report ?? baseline.target.command[1], adapterPath, gateway?.adapterPath]
      .filter((path) => path?.startsWith(root))
      .map((path) => relative(root, path));
  };
  expect(await paths({ CANARY_COMMAND: 'node agent.js', CANARY_AGENT: './adapter.ts' })).toEqual([
    'sub/agent.js',
    'old.js',
    'sub/adapter.ts',
  ]);
  expect(await paths({ CANARY_BASELINE_COMMAND: 'node old.js' })).toEqual(['agent.js', 'sub/old.js']);
  expect(await paths({ CANARY_BASELINE: 'last', CANARY_GATEWAY: './gateway.ts' })).toEqual([
    'agent.js',
    'sub/last/report.json',
    'sub/gateway.ts',
  ]);
});

test.for([
  ['in a sub-folder', 'sub', []],
  ['with --root', '', ['--root', 'sub']],
])("a run %s has the config's change types", async ([, folder, args]) => {
  const project = makeProject({
    [OURS]: `export default { changeTypes: ['gateway'] };`,
    'sub/agent.mjs': `import '${REPO}/fixtures/control-agent/main.mjs';`,
  });
  const out = join(project, 'sub/out');
  const { report, output } = await runCanary({
    cwd: join(project, folder),
    args: [...args, '-t', 'turn.reply'],
    env: { CANARY_AGENT: 'control', CANARY_COMMAND: 'node agent.mjs', CANARY_OUT: out },
  });
  const [{ checklist = [], checks }] = report.targets;
  expect(
    checklist.flatMap(({ id, selected }) => (selected ? id : [])),
    output,
  ).toEqual(['gateway']);
  expect(checks.find(({ id }) => id === 'turn.reply').result).toBe('pass');
  expect(report.reproduce).toMatch(/^cd \.\/sub && CANARY_AGENT=.* --config \.\.\/vitest\.config\.ts /);
});

test('a subcommand in a sub-folder reads the config too', async () => {
  const project = makeProject({ [OURS]: 'export default { oops: 1 };', 'sub/file': '' });
  const { stderr } = await runCli(['matrix'], { cwd: join(project, 'sub') });
  expect(stderr).toContain('oops is not a known key');
});
