import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { failure } from '../github/fake/rest-conventions.ts';
import { buildJobs, MAINTAINER, makeWorld } from '../github/world.ts';
import { publishImage } from '../support/publish-image.ts';
import { makeProject, runCanary } from '../support/run-canary.ts';
import { needsTestBed, unique, useTestBed } from '../support/test-bed.ts';
import { everythingWritten } from './images.ts';

const bed = useTestBed();
const IDENTITY = ['run', '--project', 'image', '-t', 'image.(digest|platforms|pr-head)'];

/** A repository whose previews go to the test bed's registry. `publish` builds one from the head. */
async function makePreviews(context) {
  needsTestBed(context);
  const world = await makeWorld(context);
  const name = `${process.env.TESTBED_REGISTRY}/preview-${unique()}`;
  const publish = async (tag, { platforms = ['linux/amd64', 'linux/arm64'], logged = true } = {}) => {
    const digest = await publishImage(bed.keep(`${name}:${tag}`), { platforms });
    const jobs = buildJobs({ commits: [world.pull.head], image: `${name}:${tag}`, digest });
    if (logged) world.repository.addRun({ workflow: 'pr-preview.yml', jobs });
    return bed.keep(`${name}@${digest}`).split('@')[1];
  };
  return { world, name, publish, repository: { preset: 'openab', image: `${name}:pr{pr}-{variant}` } };
}

const factsOf = (run, name) => run.report.targets.find((target) => !name || target.name === name).facts;

test.concurrent('CANARY_PR and CANARY_AGENT give the tag, and the report is bound to head and digest', async (context) => {
  const { world, name, publish, repository } = await makePreviews(context);
  const options = {
    command: IDENTITY,
    config: { repository },
    env: { ...world.env(), CANARY_PR: '1353', CANARY_AGENT: 'Codex' },
  };
  await publish('pr1353-codex');
  const built = world.pull.head;
  world.push({ 'src/main.rs': 'changed' });

  const stale = await runCanary(options);
  expect(stale.check('image.pr-head')).toMatchObject({
    result: 'fail',
    reason: expect.stringContaining('"src/main.rs"'),
  });
  expect(factsOf(stale)).toMatchObject({ 'PR head': world.pull.head, 'Built from': `${built} (STALE)` });

  // The engine still holds the old image under this tag.
  const digest = await publish('pr1353-codex');
  const rebuilt = await runCanary(options);
  expect(rebuilt.check('image.pr-head').result).toBe('pass');
  const markdown = readFileSync(`${rebuilt.out}/report.md`, 'utf8');
  for (const line of [
    `PR head: \`${world.pull.head}\``,
    'PR: `openabdev/openab#1353`',
    `Image: \`${name}:pr1353-codex\``,
    `Digest: \`${digest}\``,
  ]) {
    expect(markdown).toContain(line);
  }
  expect(await everythingWritten(rebuilt)).not.toContain(MAINTAINER);
});

test.concurrent('the current branch gives the previews of the config', async (context) => {
  const { world, name, publish, repository } = await makePreviews(context);
  await publish('pr1353');
  await publish('pr1353-gemini', { platforms: [`linux/${process.arch.replace('x64', 'amd64')}`], logged: false });
  world.push({ 'docs/guide.md': 'two' });
  const expected = { image: { platforms: ['amd64', 'Linux/ARM64/v8'] } };
  const targets = {
    main: { variant: 'default', expect: expected },
    unified: { variant: 'unified' },
    gemini: { variant: 'gemini', expect: expected },
    self: { adapter: 'control', variant: 'default' },
  };
  const cwd = makeProject({ 'canary.config.ts': `export default ${JSON.stringify({ repository, targets })}` });
  execFileSync('git', ['init', '--quiet', '--initial-branch', 'fix-codex'], { cwd });
  execFileSync('git', ['remote', 'add', 'origin', 'https://github.com/contributor/openab'], { cwd });

  const run = await runCanary({ command: IDENTITY, cwd, env: { ...world.env(), GITHUB_REF: undefined } });
  expect(factsOf(run, 'main').Image).toBe(`${name}:pr1353`);
  expect(run.check('image.platforms', 'main').result).toBe('pass');
  expect(run.check('image.pr-head', 'main')).toMatchObject({
    result: 'warn',
    reason: expect.stringContaining('Only documentation'),
  });
  expect(run.check('image.pr-head', 'unified')).toMatchObject({
    result: 'fail',
    reason: expect.stringContaining('is the variant default, not unified'),
  });
  expect(run.check('image.platforms', 'gemini').result).toBe('fail');
  expect(run.check('image.pr-head', 'gemini')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringContaining('is unknown'),
  });
  expect(Object.keys(factsOf(run, 'self')).filter((label) => /PR|Built/.test(label))).toEqual([]);
});

test.concurrent("a local image goes by its revision label, and GitHub's absence is Not verified", async (context) => {
  const { world, repository } = await makePreviews(context);
  const labelled = (commit) =>
    bed.build(`FROM agent-canary-test/control\nLABEL org.opencontainers.image.revision=${commit}`);
  const targets = {
    current: { adapter: 'generic', image: await labelled(world.pull.head.slice(0, 12)) },
    stale: { adapter: 'generic', image: await labelled(world.repository.main) },
    inherited: { adapter: 'generic', image: await labelled('f'.repeat(40)) },
  };
  const env = { ...world.env(), CANARY_PR: '1353', CANARY_TARGET: Object.keys(targets).join() };
  const results = async () => {
    const run = await runCanary({ command: IDENTITY, config: { repository, targets }, env });
    return Object.keys(targets).map((name) => run.check('image.pr-head', name).result);
  };
  expect(await results()).toEqual(['pass', 'fail', 'not-verified']);
  world.fake.before = () => failure(401, 'Bad credentials');
  expect(await results()).toEqual(['not-verified', 'not-verified', 'not-verified']);
});
