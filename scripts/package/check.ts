// `npm run package:check`: installs the package as a user would, and runs it. docs/test-bed.md says what is covered.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { Project } from './project.ts';
import { tryBesideOwnTests, tryFirstRun, tryOtherLayers, tryOwnLayer, tryOwnParts, tryTypes } from './trials.ts';

const REPO = join(import.meta.dirname, '../..');
const NOBODY = 65534;
const { values: options, positionals } = parseArgs({
  options: { 'all-layers': { type: 'boolean' } },
  allowPositionals: true,
});

/** The working tree as a repository of its own, so that what is not committed yet is checked too. */
async function snapshot(folder: string): Promise<void> {
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: REPO,
  });
  for (const file of stdout.split('\0').filter((name) => name && existsSync(join(REPO, name)))) {
    cpSync(join(REPO, file), join(folder, file));
  }
  const git = execa({ cwd: folder, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=check -c user.email=check@example.invalid commit --quiet --message=snapshot`;
}

function newerNode(): string {
  if (Number.parseInt(process.versions.node, 10) >= 24) return process.execPath;
  const cache = process.env.AGENT_CANARY_CACHE ?? join(homedir(), '.cache/agent-canary');
  const node = join(cache, 'openclaw/node/bin/node');
  assert(existsSync(node), 'Vitest 5 is checked on Node 24. Run this with that, or run scripts/install-openclaw.');
  return node;
}

async function fromTarball(scratch: string): Promise<void> {
  const folder = join(scratch, 'mein Prüfstand (項目)');
  let node = process.execPath;
  const isRoot = process.getuid?.() === 0;
  if (isRoot) {
    // Root's own Node may be in a folder that no one else can enter.
    node = join(scratch, 'node/node');
    cpSync(process.execPath, node);
  }
  const project = new Project(folder, dirname(node), { type: 'commonjs' });
  await execa('npm', ['pack', '--pack-destination', folder], { cwd: REPO });
  await project.install('--ignore-scripts', 'vitest@4', `./${project.list().find((name) => name.endsWith('.tgz'))}`);
  if (isRoot) project.handTo(NOBODY);
  await project.describe('a tarball');
  await tryFirstRun(project);
  await tryOwnParts(project);
  if (options['all-layers']) await tryOtherLayers(project);
  await tryOwnLayer(project);
}

async function fromGit(scratch: string): Promise<void> {
  const project = new Project(join(scratch, 'from-git'), dirname(newerNode()), { type: 'module' });
  await snapshot(join(scratch, 'repository'));
  await project.install('vitest@5', '@types/node@24', `git+${pathToFileURL(join(scratch, 'repository'))}`);
  await project.describe('a git URL');
  await tryFirstRun(project);
  await tryBesideOwnTests(project);
  await tryTypes(project, join(REPO, 'node_modules/typescript/bin/tsc'));
}

const WAYS: Record<string, typeof fromGit> = { tarball: fromTarball, git: fromGit };
const wanted = positionals.length > 0 ? positionals : Object.keys(WAYS);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'canary-package-')));
chmodSync(scratch, 0o755);
try {
  for (const name of wanted) await (WAYS[name] ?? assert.fail(`Give tarball, git or nothing, not ${name}.`))(scratch);
  rmSync(scratch, { recursive: true });
  console.log('The package works.');
} catch (error) {
  console.error(`${error instanceof Error ? error.message : error}\nThe projects are kept in ${scratch}.`);
  process.exitCode = 1;
}
