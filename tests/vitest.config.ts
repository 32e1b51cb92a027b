import { configDefaults, defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** One real program fills two cores, and can miss a limit beside the dozens of processes that the other tests start. */
const REAL_PROGRAMS = [
  '*/real*.test.ts',
  'agents/short-flow.test.ts',
  'isolation/pod.test.ts',
  'model/saved-login.test.ts',
  'openclaw/acp-bridge.test.ts',
  'pod/acp.test.ts',
  'rollback/layer.test.ts',
];

/** Whole files that run only with `SWEEP=1`, which keeps CI within its time. `inSweep` does the same for a case. */
const SWEEP_ONLY = process.env.SWEEP ? [] : ['package/real-agents.test.ts', 'reports/real-migration.test.ts'];

/** Also run on a further engine of the test bed. */
function engineTests(engine) {
  const names = ['cleanup', 'contract', 'resolve-image', 'stock-start'];
  if (process.env.SWEEP) names.push('engine-doctor');
  if (process.env.SWEEP || engine === 'docker-containerd') names.push('six-rows');
  return names.map((name) => `pod/${name}.test.ts`);
}
const furtherEngines = process.env.TESTBED_ENGINES?.split(' ').slice(1) ?? [];

/** Files that take minutes. They start first, so that none runs alone at the end. */
const LONG =
  /\/((acp|discord)\/real-agents|real-gateway|real-node|faults|layer|six-rows|oddities|engine-stopped)\.test/;

class LongFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({ moduleId, project }) => Number(LONG.test(moduleId) && !furtherEngines.includes(project.name));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

const shared = {
  root: import.meta.dirname,
  // Many tests start a whole Vitest run. These limits only catch a hang; speed is measured in bench/.
  testTimeout: 300_000,
  hookTimeout: 300_000,
  env: {
    // The runs that tests start must not report to the GitHub Actions job that runs the tests.
    GITHUB_STEP_SUMMARY: '',
    GITHUB_OUTPUT: '',
    // Node reads this file at every start, which is slow, and no test goes to the network.
    NODE_EXTRA_CA_CERTS: '',
  },
  // One more than CI has cores, because many tests wait out a time limit.
  maxWorkers: 3,
  maxConcurrency: 2,
};

// The framework's own tests. They never appear in a canary report.
export default defineConfig({
  test: {
    ...shared,
    sequence: { sequencer: LongFirst },
    projects: [
      {
        test: {
          ...shared,
          name: 'tests',
          include: ['**/*.test.ts'],
          exclude: [...configDefaults.exclude, ...REAL_PROGRAMS],
        },
      },
      ...furtherEngines.map((name) => {
        const DOCKER_HOST = process.env.DOCKER_HOST?.replace(/[^/]+$/, `${name}.sock`);
        return { test: { ...shared, name, include: engineTests(name), env: { ...shared.env, DOCKER_HOST } } };
      }),
      {
        test: {
          ...shared,
          name: 'real',
          include: REAL_PROGRAMS,
          exclude: [...configDefaults.exclude, ...SWEEP_ONLY],
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
