import { createHash } from 'node:crypto';
import { GitHub } from '../../harness/github/client.ts';
import { startFakeGitHub } from './fake/fake-github.ts';
import { FakeRepository } from './fake/fake-repository.ts';

export const MAINTAINER = 'made-up-maintainer-token';
export const CONTRIBUTOR = 'made-up-contributor-token';
export const FILES = { 'src/main.rs': 'fn main() {}', 'docs/guide.md': 'one', 'README.md': 'one' };
export const IMAGE = 'ghcr.io/openabdev/openab:pr1353-codex';

export const digestOf = (text) => `sha256:${createHash('sha256').update(text).digest('hex')}`;

// What follows is as in OpenAB's workflows, and not taken from the preset, which is tested against it.
const VARIANTS = `default kiro unified agentcore antigravity claude codex copilot cursor devin gemini grok hermes kimi
  mimocode native opencode pi`.split(/\s+/);
const SMOKE_TESTS = {
  'docker-smoke-test.yml': { name: 'Docker Smoke Test', startedBy: /^(Dockerfile[^/]*$|src\/|crates\/|Cargo\.[^/]*$)/ },
  'docker-smoke-test-unified.yml': {
    name: 'Docker Smoke Test (Unified)',
    startedBy: /^(Dockerfile\.unified$|(src|crates|openab-agent|agy-acp)\/|Cargo\.[^/]*$)/,
  },
};

/** The runs that a push starts: none with conflicts, only those whose paths it touches, and skipped for a draft. */
function runSmokeTests(repository, { head, draft, mergeable }) {
  const changed = mergeable === false ? [] : Object.keys(repository.commits.get(head));
  const conclusion = draft ? 'skipped' : 'success';
  const jobs = [{ name: 'smoke-test', conclusion }];
  return Object.entries(SMOKE_TESTS)
    .filter(([, { startedBy }]) => changed.some((path) => startedBy.test(path)))
    .map(([workflow]) => repository.addRun({ workflow, event: 'pull_request', headSha: head, conclusion, jobs }));
}

/** The jobs of a preview build, with the lines that the runner, actions/checkout and buildx print. */
export function buildJobs({
  commits,
  image = IMAGE,
  variant = /:pr\d+-(.+)/.exec(image)?.[1] ?? 'default',
  digest = digestOf(image + commits + variant),
}) {
  const builds = commits.map((commit, index) => ({
    name: `build (${index})`,
    log: ['[command]/usr/bin/git log -1 --format=%H', commit, '#9 exporting to image'],
  }));
  const merge = { name: 'merge', log: [`#1 [internal] pushing ${image}`, `#1 0.412 pushing ${digest} to ${image}`] };
  const step = ['##[group]Run if [ "$VARIANT" = "default" ]; then', 'shell: /usr/bin/bash -e {0}'];
  const env = ['env:', '  REGISTRY: ghcr.io', '  IMAGE_NAME: openabdev/openab', `  VARIANT: ${variant}`];
  return [{ name: 'resolve-pr', log: [...step, ...env, '##[endgroup]'] }, ...builds, merge];
}

/**
 * A repository with pull request 1353, whose smoke tests have passed. A dispatched run is over by the third request
 * after it; `world.whileBuilding` runs before that.
 */
export async function makeWorld({ onTestFinished }) {
  const repository = new FakeRepository('openabdev/openab');
  repository.users.set(MAINTAINER, { login: 'maintainer', canWrite: true });
  repository.users.set(CONTRIBUTOR, { login: 'contributor', canWrite: false });
  const pull = repository.addPull({ number: 1353, head: repository.commit(FILES), branch: 'fix-codex' });
  for (const [workflow, { name }] of Object.entries(SMOKE_TESTS)) repository.workflows.set(workflow, { name });
  const smoke = runSmokeTests(repository, pull);

  const fake = await startFakeGitHub(repository);
  onTestFinished(() => fake.close());
  const pending = [];
  fake.before = () => void pending.shift()?.();
  const world = {
    repository,
    pull,
    smoke,
    fake,
    /** One of these runs before each request. */
    pending,
    dispatched: [],
    runSmokeTests: () => runSmokeTests(repository, pull),
    whileBuilding: (_run) => {},
    push: (changes) => (pull.head = repository.commit({ ...repository.commits.get(pull.head), ...changes })),
    env: (token = MAINTAINER) => ({ GITHUB_API_URL: fake.url, GITHUB_TOKEN: token }),
    connect: (token = MAINTAINER, options = {}) =>
      GitHub.connect({ env: { ...world.env(token), PATH: '/none' }, ...options }),
  };
  repository.workflows.set('pr-preview.yml', {
    name: 'PR Preview Build',
    inputs: { pr_number: { required: true }, variant: { options: VARIANTS } },
    onDispatch(run, inputs) {
      world.dispatched.push({ run, inputs });
      const suffix = ['default', 'unified'].includes(inputs.variant) ? '' : `-${inputs.variant}`;
      const jobs = buildJobs({
        commits: [pull.head, pull.head],
        variant: inputs.variant,
        image: `ghcr.io/openabdev/openab:pr${inputs.pr_number}${suffix}`,
      });
      pending.push(
        () => {},
        () => (run.status = 'in_progress'),
        () => {
          Object.assign(run, { status: 'completed', conclusion: 'success', jobs });
          world.whileBuilding(run);
        },
      );
    },
  });
  return world;
}
