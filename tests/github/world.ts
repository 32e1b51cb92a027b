import { createHash } from 'node:crypto';
import { GitHub } from '../../harness/github/client.ts';
import { openab } from '../../presets/openab.ts';
import { startFakeGitHub } from './fake/fake-github.ts';
import { FakeRepository } from './fake/fake-repository.ts';

export const MAINTAINER = 'made-up-maintainer-token';
export const CONTRIBUTOR = 'made-up-contributor-token';
export const FILES = { 'src/main.rs': 'fn main() {}', 'docs/guide.md': 'one', 'README.md': 'one' };
export const IMAGE = 'ghcr.io/openabdev/openab:pr1353-codex';

export const digestOf = (text) => `sha256:${createHash('sha256').update(text).digest('hex')}`;

/** The jobs of a preview build, with the lines that actions/checkout and buildx print. */
export function buildJobs({ commits, image = IMAGE, digest = digestOf(image + commits) }) {
  const builds = commits.map((commit, index) => ({
    name: `build (${index})`,
    log: ['[command]/usr/bin/git log -1 --format=%H', commit, '#9 exporting to image'],
  }));
  const merge = { name: 'merge', log: [`#1 [internal] pushing ${image}`, `#1 0.412 pushing ${digest} to ${image}`] };
  return [{ name: 'resolve-pr', log: [] }, ...builds, merge];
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
  const smoke = openab.repository.requiredWorkflows.map((workflow, index) => {
    repository.workflows.set(workflow, { name: ['Docker Smoke Test', 'Docker Smoke Test (Unified)'][index] });
    return repository.addRun({ workflow, event: 'pull_request', headSha: pull.head });
  });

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
    whileBuilding: (_run) => {},
    push: (changes) => (pull.head = repository.commit({ ...repository.commits.get(pull.head), ...changes })),
    env: (token = MAINTAINER) => ({ GITHUB_API_URL: fake.url, GITHUB_TOKEN: token }),
    connect: (token = MAINTAINER, options = {}) =>
      GitHub.connect({ env: { ...world.env(token), PATH: '/none' }, ...options }),
  };
  repository.workflows.set('pr-preview.yml', {
    name: 'PR Preview Build',
    inputs: { pr_number: { required: true }, variant: { options: openab.repository.variants } },
    onDispatch(run, inputs) {
      world.dispatched.push({ run, inputs });
      const suffix = inputs.variant === 'default' ? '' : `-${inputs.variant}`;
      const jobs = buildJobs({
        commits: [pull.head, pull.head],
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
