// What a user does with the installed package.
import assert from 'node:assert/strict';
import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from './project.ts';

const INSTALLED = 'node_modules/agent-canary';
const CONTROL_AGENT = `${INSTALLED}/dist/fixtures/control-agent/main.mjs`;

function assertPassed(project: Project, ...ids: string[]): void {
  const rows = project.report().targets[0]?.rows ?? [];
  const results = ids.map((id) => `${id}: ${rows.find((row) => row.id === id)?.result}`);
  assert.deepEqual(
    results,
    ids.map((id) => `${id}: pass`),
  );
}

function copyExamples(project: Project, ...paths: string[]): void {
  for (const path of paths) {
    cpSync(join(project.folder, INSTALLED, 'examples', path), join(project.folder, path), { recursive: true });
  }
}

export async function tryFirstRun(project: Project): Promise<void> {
  await project.run(['agent-canary', 'init']);
  const output = await project.run(['vitest', 'run', '--project', 'acp']);
  assertPassed(project, 'acp');
  assert.doesNotMatch(output, /deprecat|warning:|^\(!\)/im);
  assert.match(project.read('canary-report/report.html'), /<script[^>]*>.*<\/html>/s);
}

/** Each entry and subcommand loads, and a user's own adapter and suites run. */
export async function tryOwnParts(project: Project): Promise<void> {
  const entries = ['', '/vitest', '/discord', '/canopy', '/openclaw'].map((entry) => `import 'agent-canary${entry}';`);
  project.write(
    'entries.mjs',
    `${entries.join('\n')}
import 'agent-canary/schemas/report.schema.json' with { type: 'json' };
import { SUBCOMMANDS } from './${INSTALLED}/dist/harness/cli/subcommands.js';
for (const { load } of Object.values(SUBCOMMANDS)) await load();`,
  );
  await project.run(['node', 'entries.mjs']);
  const examined = await project.run(['agent-canary', 'doctor', '--runtime', 'fake', '--live']);
  assert.match(examined, /5 passed/);

  await project.run(['agent-canary', 'init', '--agent', 'mine', '--', 'node', CONTROL_AGENT]);
  const again = await project.run(['agent-canary', 'init', '--agent', 'mine']);
  assert.match(again, /OpenAI Chat Completions.*Kept canary\/mine\.ts/s);

  copyExamples(project, 'vitest.config.ts', 'canary');
  const env = { CANARY_AGENT: './canary/mine.ts', CANARY_GATEWAY: 'control' };
  const suites = ['rules', 'services', 'sessions'];
  await project.run(['vitest', 'run', ...suites.map((id) => `--project=${id}`)], { env });
  assertPassed(project, ...suites);

  await project.run(['agent-canary', 'merge', '--out', 'merged', 'canary-report']);
  assert.match(project.read('merged/report.html'), /House rules/);
}

/** The example layer gets a row, is compared with a baseline, and is merged with another run. */
export async function tryOwnLayer(project: Project): Promise<void> {
  cpSync(join(project.folder, INSTALLED, 'examples/layer'), project.folder, { recursive: true });
  const deploy = ['vitest', 'run', '--project', 'deploy'];
  await project.run(deploy);
  assertPassed(project, 'deploy');
  renameSync(join(project.folder, 'canary-report'), join(project.folder, 'runs-deploy'));

  const env = { CANARY_FAULT: 'permission.reject:command', CANARY_BASELINE_COMMAND: `node ${CONTROL_AGENT}` };
  await project.run(deploy, { env, exitCode: 1 });
  const checks = project.report().targets[0]?.checks.filter(({ layer }) => layer === 'deploy');
  assert.deepEqual(
    checks?.map(({ id, result, baseline }) => [id, result, baseline?.kind]),
    [
      ['deploy.approved', 'pass', undefined],
      ['deploy.refused', 'fail', 'regression'],
    ],
  );

  await project.run(['vitest', 'run', '--project', 'doctor'], { env: { CANARY_OUT: 'runs-doctor' } });
  await project.run(['agent-canary', 'merge', 'runs-deploy', 'runs-doctor']);
  assertPassed(project, 'deploy', 'doctor');
}

/** The layers that need no Docker, beyond `acp`. */
export async function tryOtherLayers(project: Project): Promise<void> {
  const runs = {
    control: ['isolation', 'interactive', 'discord', 'openclaw', 'canopy'],
    'control-v2': ['acp-v2'],
    fake: ['doctor'],
  };
  for (const [agent, layers] of Object.entries(runs)) {
    const env = { CANARY_AGENT: agent, CANARY_GATEWAY: 'control' };
    await project.run(['vitest', 'run', ...layers.map((id) => `--project=${id}`)], { env });
    assertPassed(project, ...layers);
  }
}

export async function tryBesideOwnTests(project: Project): Promise<void> {
  const earlier = project.read('canary-report/report.json');
  project.write('src/sum.test.ts', "import { expect, test } from 'vitest';\ntest('sum', () => expect(1 + 1).toBe(2));");
  const theirs = "export default { test: { include: ['src/*.test.ts'] } };";
  project.write('vitest.config.ts', theirs);
  assert.match(await project.run(['agent-canary', 'init']), /--config vitest\.canary\.config\.ts/);
  assert.equal(project.read('vitest.config.ts'), theirs);
  rmSync(join(project.folder, 'vitest.canary.config.ts'));

  copyExamples(project, 'canary');
  const suites = "suites: [{ id: 'rules', file: 'canary/rules.canary.ts' }],";
  const beside = project.read(`${INSTALLED}/examples/beside/vitest.config.ts`);
  project.write('vitest.config.ts', beside.replace('canary({', `canary({ ${suites}`));
  assert.match(await project.run(['vitest', 'run', '--project', 'unit']), /Tests +1 passed/);
  assert.equal(project.read('canary-report/report.json'), earlier, "The user's own tests replaced the report.");
  assert.match(await project.run(['vitest', 'run', '--project', 'unit', '--project', 'rules']), /Tests +3 passed/);
  assertPassed(project, 'rules');

  const env = { CANARY_FAULT: 'permission.reject' };
  const failed = await project.run(['vitest', 'run', '--project', 'rules'], { env, exitCode: 1 });
  assert.match(failed, /Expected the workspace not to have deploy\.sh/);
}

export async function tryTypes(project: Project, tsc: string): Promise<void> {
  const compilerOptions = { strict: true, module: 'nodenext', types: ['node'], skipLibCheck: true, noEmit: true };
  copyExamples(project, 'layer');
  project.write('tsconfig.json', JSON.stringify({ compilerOptions, include: ['*.ts', 'canary', 'layer'] }));
  // Types that had decayed to `any` would accept these.
  project.write(
    'mistakes.ts',
    `import { defineAdapter, defineCanary, type LayerSettings } from 'agent-canary';
import { describeLayer } from 'agent-canary/layer';
import { expect, test } from 'agent-canary/test';
import { deploy } from './layer/deploy/layer.js';
// @ts-expect-error
({ client: 1 }) satisfies LayerSettings<typeof deploy>;
// @ts-expect-error
deploy.blockedBy('deploy.aproved');
// @ts-expect-error
describeLayer(deploy, []);
// @ts-expect-error
defineCanary({ targets: { mine: { model: 'neither' } } });
// @ts-expect-error
defineAdapter({ name: 'mine', capabilities: ['flies'] });
// @ts-expect-error
test('prompt', async ({ agent }) => void (await agent.prompt(1)));
// @ts-expect-error
expect(1).toReply(1);`,
  );
  await project.run(['node', tsc]);
}
