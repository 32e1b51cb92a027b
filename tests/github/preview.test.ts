import { describe, expect, test } from 'vitest';
import { runningTime } from '../../harness/base/running-time.mjs';
import { buildPreview } from '../../harness/github/preview.ts';
import { getPullRequest } from '../../harness/github/pull-request.ts';
import { openab } from '../../presets/openab.ts';
import { buildJobs, CONTRIBUTOR, IMAGE, MAINTAINER, makeWorld } from './world.ts';

async function preview(world, { token = MAINTAINER, timeoutMs = 200_000, ...request } = {}) {
  const github = await world.connect(token);
  const pull = await getPullRequest(github, world.repository.name, 1353);
  const lines = [];
  const patience = { log: (line) => lines.push(line), intervalMs: 1, deadline: runningTime() + timeoutMs };
  await buildPreview(github, { repository: openab.repository, pull, variant: 'codex', ...request }, patience);
  return lines.join('\n');
}

const rival = (world, fields, image = 'ghcr.io/openabdev/openab:pr9-claude') =>
  world.repository.addRun({
    workflow: 'pr-preview.yml',
    jobs: buildJobs({ commits: [world.repository.main], image }),
    ...fields,
  });

describe('the required workflows', () => {
  test.for([
    [
      'ran only on an older head',
      (world) => world.push({ 'a.rs': '' }),
      'docker-smoke-test.yml has not run on this commit',
    ],
    [
      'were skipped',
      ({ smoke }) => (smoke[1].conclusion = 'skipped'),
      'Docker Smoke Test (Unified) ended as "skipped"',
    ],
    [
      'cannot start for conflicts',
      (world) => [world.push({ 'a.rs': '' }), Object.assign(world.pull, { mergeable: false }), world.runSmokeTests()],
      'until the merge conflicts are resolved',
    ],
    ['wait for approval', ({ smoke }) => (smoke[0].conclusion = 'action_required'), 'a maintainer has to approve'],
    [
      'failed after an earlier success',
      ({ repository, smoke: [{ id, ...run }] }) =>
        repository.addRun({ ...run, conclusion: 'failure', jobs: [{ name: 'smoke (codex)', conclusion: 'failure' }] }),
      'ended as "failure" in smoke (codex)',
    ],
  ])('%s: nothing is built', async ([, change, said], context) => {
    const world = await makeWorld(context);
    change(world);
    await expect(preview(world)).rejects.toThrow(said);
    expect(world.dispatched).toEqual([]);
    expect(await preview(world, { skipRequired: true })).toContain('were not checked');
  });

  test.for([
    ['Dockerfile.codex', ['docker-smoke-test-unified.yml']],
    ['openab-agent/src/main.rs', ['docker-smoke-test.yml']],
    ['agy-acp/Cargo.toml', ['docker-smoke-test.yml']],
    ['openshell/Dockerfile', ['docker-smoke-test.yml', 'docker-smoke-test-unified.yml']],
    ['Dockerfile.unified', []],
    ['crates/openab-core/.cargo/config.toml', []],
    ['Cargo.lock', []],
  ])('a change of %s needs only those that it starts', async ([path, leftOut], context) => {
    const world = await makeWorld(context);
    world.pull.head = world.repository.commit({ [path]: '' });
    const before = await preview(world).catch(({ message }) => message);
    expect(before.match(/has not run on this commit/g) ?? []).toHaveLength(2 - leftOut.length);
    world.runSmokeTests();
    expect((await preview(world)).match(/^\S+(?= does not apply)/gm) ?? []).toEqual(leftOut);
  });

  test('skip a draft, and count once it is ready, even if it becomes a draft again', async (context) => {
    const world = await makeWorld(context);
    const setDraft = (draft) => [Object.assign(world.pull, { draft }), world.runSmokeTests()];
    world.push({ 'src/main.rs': '' });
    setDraft(true);
    await expect(preview(world)).rejects.toThrow('is a draft: mark it ready for review');
    expect(world.dispatched).toEqual([]);
    setDraft(false);
    setDraft(true);
    expect((await preview(world)).match(/succeeded on this head/g)).toHaveLength(2);
  });

  test('are waited for, and a push meanwhile stops the build', async (context) => {
    const world = await makeWorld(context);
    world.smoke[0].status = 'in_progress';
    const idle = () => {};
    world.pending.push(
      idle,
      idle,
      idle,
      () => (world.smoke[0].status = 'completed'),
      () => world.push({ 'a.rs': '' }),
    );
    await expect(preview(world)).rejects.toThrow('Nothing was built');
    expect(world.dispatched).toEqual([]);
  });
});

describe.for(['given', 'ignored', 'refused'])('when the run id is %s', (runDetails) => {
  test('it follows its own run among others', async (context) => {
    const world = await makeWorld(context);
    world.repository.runDetails = runDetails;
    rival(world, { conclusion: 'failure' });
    world.whileBuilding = () => [rival(world, {}), rival(world, { actor: 'other', status: 'in_progress' })];
    const output = await preview(world);
    expect(world.dispatched.map(({ inputs }) => inputs)).toEqual([{ pr_number: '1353', variant: 'codex' }]);
    expect(output).toContain(
      `The build succeeded: https://github.com/openabdev/openab/actions/runs/${world.dispatched[0].run.id}`,
    );
    expect(output).toContain(`built from the head, ${world.pull.head}`);
  });
});

test.for([
  ['both pushed the tag', (world) => rival(world, {}, IMAGE), 'each of these pushed'],
  [
    'its own failed',
    (world, run) => [rival(world, {}), Object.assign(run, { conclusion: 'failure', jobs: [] })],
    'none of these',
  ],
])('with no run id it does not guess: %s', async ([, change, said], context) => {
  const world = await makeWorld(context);
  world.repository.runDetails = 'ignored';
  world.whileBuilding = (run) => change(world, run);
  await expect(preview(world)).rejects.toThrow(new RegExp(`Cannot tell which run.*${said}[^]*--run`));
});

test.for([
  [
    'the build fails',
    (_, run) => Object.assign(run, { conclusion: 'failure', jobs: [{ name: 'build', conclusion: 'failure' }] }),
    'in build',
  ],
  ['a source file changes', (world) => world.push({ 'src/main.rs': '' }), 'It is stale'],
  [
    'the platforms get two commits',
    (world, run) => (run.jobs = buildJobs({ commits: [world.pull.head, world.push({})] })),
    'different commits',
  ],
  [
    'the head moves and is put back',
    ({ repository }, run) => (run.jobs = buildJobs({ commits: [repository.commit({ 'other.rs': '' })] })),
    'It is stale',
  ],
  [
    'the head moves, with no logs',
    (world, run) => [world.push({ 'README.md': '' }), Object.assign(run, { jobs: [] })],
    'The head moved',
  ],
])('it fails when %s', async ([, change, said], context) => {
  const world = await makeWorld(context);
  world.whileBuilding = (run) => change(world, run);
  await expect(preview(world)).rejects.toThrow(said);
});

test('a change of documentation during the build is stated as such', async (context) => {
  const world = await makeWorld(context);
  world.whileBuilding = () => world.push({ 'docs/guide.md': 'two' });
  expect(await preview(world)).toMatch(/not from the head.*Only documentation differs: "docs\/guide.md"/);
});

test('when the time is over, it says how to go on', async (context) => {
  const world = await makeWorld(context);
  await expect(preview(world, { timeoutMs: 0 })).rejects.toThrow(/agent-canary preview 1353 --variant codex --run \d+/);
});

test("a maintainer's run is checked for its workflow, its tag and its commit", async (context) => {
  const world = await makeWorld(context);
  const follow = (run) => preview(world, { token: CONTRIBUTOR, runId: run.id });
  expect(await follow(rival(world, { jobs: buildJobs({ commits: [world.pull.head] }) }))).toContain(
    'built from the head',
  );
  await expect(follow(rival(world, {}))).rejects.toThrow(`pushed ghcr.io/openabdev/openab:pr9-claude, not ${IMAGE}`);
  await expect(follow(rival(world, { jobs: [] }))).rejects.toThrow('Not verified');
  await expect(follow(world.smoke[0])).rejects.toThrow('Give --run a run of pr-preview.yml');
  await expect(follow({ id: 5 })).rejects.toThrow('has no run 5');
});

describe('of two variants that share a tag', () => {
  const SHARED = 'ghcr.io/openabdev/openab:pr1353';
  const build = (world, variant) =>
    rival(world, { jobs: buildJobs({ commits: [world.pull.head], image: SHARED, variant }) });

  test("a maintainer's run must have built the one that was asked for", async (context) => {
    const world = await makeWorld(context);
    const run = build(world, 'unified');
    const follow = (variant) => preview(world, { variant, runId: run.id });
    expect(await follow('unified')).toMatch(/A build of default has the same tag.*built from the head/s);
    await expect(follow('default')).rejects.toThrow('built the variant unified, not default');
    delete run.jobs[0].log;
    await expect(follow('unified')).rejects.toThrow(/^Not verified.*which variant/);
  });

  test("with no run id, the other's run is not taken for its own", async (context) => {
    const world = await makeWorld(context);
    world.repository.runDetails = 'ignored';
    world.whileBuilding = () => build(world, 'default');
    expect(await preview(world, { variant: 'unified' })).toMatch(
      new RegExp(`succeeded: \\S+/${world.dispatched[0].run.id}`),
    );
  });
});
