import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { makeFolder, REPO } from '../support/run-canary.ts';

const read = (file) => readFileSync(join(REPO, file), 'utf8');
const ORDER = [...read('docs/architecture.md').matchAll(/^\| `harness\/(\w+)\/` \|/gm)].map(([, folder]) => folder);
const ENTRIES = Object.values(JSON.parse(read('package.json')).exports).flatMap(
  (path) => /^\.\/dist\/(.*)\.js$/.exec(path)?.[1].concat('.ts') ?? [],
);

const importing = (path) => `import { x } from '${path}';\nexport const y = x;`;

/** Those of these imports, each `[folder, file]`, that the project's own biome.json refuses. */
async function refused(imports, write = importing) {
  const files = imports.map(([folder], index) => `${folder}/case-${index}.ts`);
  const sources = imports.map(([folder, file]) => write(posix.relative(folder, file).replace(/^\w/, './$&')));
  const cwd = makeFolder({
    'biome.json': read('biome.json'),
    ...Object.fromEntries(files.map((file, index) => [file, sources[index]])),
  });
  const args = ['lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'];
  const { stdout, stderr } = await execa(join(REPO, 'node_modules/.bin/biome'), args, { cwd, reject: false });
  const lines = stdout.split('\n').filter((line) => line.startsWith('::error title=lint/style/noRestrictedImports'));
  expect(lines, stderr).not.toEqual([]);
  return imports.filter((_, index) => lines.some((line) => line.includes(`${files[index]},`)));
}

const pairs = (folders, files) => folders.flatMap((folder) => files.map((file) => [folder, file]));

test('docs/architecture.md orders every folder of the harness', () => {
  // harness/adapter/ only keeps a path that released adapters import.
  const folders = readdirSync(join(REPO, 'harness')).filter((folder) => folder !== 'adapter');
  expect(ORDER.toSorted()).toEqual(folders.sort());
});

test('a folder of the harness imports only those above it, at any depth', async () => {
  const rank = (path) => ORDER.indexOf(path.split('/')[1]);
  const imports = pairs(
    ORDER.flatMap((folder) => [`harness/${folder}`, `harness/${folder}/deeper`]),
    ORDER.map((folder) => `harness/${folder}/x.ts`),
  );
  expect(await refused(imports)).toEqual(imports.filter(([folder, file]) => rank(file) > rank(folder)));
});

test('of the harness, only the CLI imports the entries, suites, reports and adapters', async () => {
  const imports = pairs(
    ORDER.flatMap((folder) => [`harness/${folder}`, `harness/${folder}/deeper`]),
    [...ENTRIES, 'suites/layers.ts', 'reports/x.ts', 'adapters/x.ts'],
  );
  expect(await refused(imports)).toEqual(imports.filter(([folder]) => !folder.startsWith('harness/cli')));
});

test.for([
  ['an import', importing],
  ['an import of a type', (path) => `import type { X } from '${path}';\nexport type Y = X;`],
  ['a re-export', (path) => `export { x } from '${path}';`],
  ['a dynamic import', (path) => `export const y = await import('${path}');`],
])('in a suite, %s may name a public entry or a suite, and nothing else', async ([, write]) => {
  const entries = ENTRIES.filter((entry) => entry !== 'test.ts');
  const allowed = [
    ...pairs(['suites/acp'], [...entries, 'suites/image/x.ts', 'suites/sources.ts']),
    ['suites', 'index.ts'],
  ];
  const forbidden = pairs(
    ['suites', 'suites/acp', 'suites/acp/deeper'],
    ['harness/base/json.ts', 'reports/x.ts', 'adapters/x.ts', 'fixtures/x.mjs', 'canary.config.ts'],
  );
  expect(await refused([...allowed, ...forbidden], write)).toEqual(forbidden);
});

test('reports, adapters and fixtures keep to their own imports', async () => {
  const allowed = [
    ['reports', 'harness/evidence/records.ts'],
    ['adapters', 'harness/config/adapter.ts'],
    ['fixtures/control-bridge', 'fixtures/control-agent/x.mjs'],
  ];
  const forbidden = [
    ['reports', 'harness/runtime/runtime.ts'],
    ['adapters', 'suites/layers.ts'],
    ['fixtures/control-agent', 'harness/base/json.ts'],
    ['harness/cli', 'tests/support/needs.ts'],
  ];
  expect(await refused([...allowed, ...forbidden])).toEqual(forbidden);
});
