import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findBuild, MAX_RUNS_SEARCHED, parseBuildLog } from '../../harness/github/build-log.ts';
import { getPullRequest } from '../../harness/github/pull-request.ts';
import { evaluateFreshness } from '../../harness/github/staleness.ts';
import { openab } from '../../presets/openab.ts';
import { buildJobs, digestOf, FILES, makeWorld } from './world.ts';

const { 'src/main.rs': source, ...docs } = FILES;
const manyDocs = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`docs/${index}.md`, 'new']));

test.for([
  ['current', 'the same files', FILES, 'same files'],
  [
    'docs-only',
    'a guide and a README',
    { ...FILES, 'docs/guide.md': 'two', 'charts/README.md': '' },
    '"docs/guide.md"',
  ],
  ['stale', 'a source file', { ...FILES, 'src/main.rs': 'changed' }, '"src/main.rs"'],
  ['stale', 'a source file moved into docs', { ...docs, 'docs/main.rs': source }, '"src/main.rs"'],
  ['stale', 'Markdown among the sources', { ...FILES, 'src/prompt.md': '' }, '"src/prompt.md"'],
  ['stale', 'a source file after 400 documents', { ...FILES, ...manyDocs, 'z.rs': '' }, '"z.rs"'],
])('%s: %s', async ([state, , files, said], context) => {
  const { connect, repository, pull } = await makeWorld(context);
  const built = pull.head;
  pull.head = repository.commit(files);
  const github = await connect();
  const freshness = await evaluateFreshness(
    github,
    await getPullRequest(github, repository.name, 1353),
    built,
    openab.repository.docs,
  );
  expect(freshness).toEqual({ state, message: expect.stringContaining(said) });
  expect(freshness.message).toContain(`built from ${built}, not from the head`);
});

test('a commit that is gone, or a tree that is cut short, is unknown', async (context) => {
  const { connect, repository } = await makeWorld(context);
  const github = await connect();
  const pull = await getPullRequest(github, repository.name, 1353);
  expect((await evaluateFreshness(github, pull, 'f'.repeat(40), ['**'])).state).toBe('unknown');
  repository.maxTreeEntries = 2;
  expect((await evaluateFreshness(github, pull, repository.main, ['**'])).state).toBe('unknown');
});

test('the build of a digest is found among later ones, within the limit', async (context) => {
  const { connect, repository, pull } = await makeWorld(context);
  const build = (digest, commit) =>
    repository.addRun({ workflow: 'pr-preview.yml', jobs: buildJobs({ commits: [commit], digest }) });
  const ours = build(digestOf('ours'), pull.head);
  for (const job of build(digestOf('expired'), pull.head).jobs) delete job.log;
  const github = await connect();
  const find = async () =>
    findBuild(github, await getPullRequest(github, repository.name, 1353), 'pr-preview.yml', digestOf('ours'));
  expect(await find()).toMatchObject({ run: { id: ours.id }, commits: [pull.head] });
  for (let index = 1; index < MAX_RUNS_SEARCHED; index++) build(digestOf(`${index}`), repository.main);
  expect(await find()).toBeUndefined();
});

test('what a build step prints is never taken for a checkout, a push or a variable', () => {
  const [commit, digest, time] = ['a'.repeat(40), digestOf(''), '2026-01-01T00:00:00.0000000Z'];
  const lookalike = fc.constantFrom(
    '[command]/usr/bin/git log -1 --format=%H',
    'b'.repeat(40),
    'env:',
    '  VARIANT: default',
    `#1 0.1 pushing ${digestOf('x')} to x:y`,
  );
  const real = [
    'with:',
    '  VARIANT: an input',
    'env:',
    '  VARIANT: unified',
    `[command]/usr/bin/git log -1 --format='%H'`,
    `'${commit}'`,
    `#8 pushing manifest for r/i:t@${digest} 0.3s done`,
  ];
  fc.assert(
    fc.property(fc.array(fc.oneof(lookalike, fc.string())), fc.constantFrom('\n', '\r\n'), (printed, end) => {
      const lines = [...printed.map((line) => `#7 1.23 ${line}`), ...real];
      const log = parseBuildLog(lines.map((line) => `${time} ${line}${end}`).join(''));
      expect(log).toEqual({
        commits: [commit],
        pushes: [{ image: 'r/i:t', digest }],
        variables: [{ name: 'VARIANT', value: 'unified' }],
      });
    }),
    { seed: 3, numRuns: 100 },
  );
});
