import { configDefaults, defineConfig } from 'vitest/config';

/** It keeps dozens of processes busy for minutes. Beside it, a real agent can miss a limit that it otherwise meets. */
const CROWD = 'acp/faults.test.ts';

/** Also run on each further engine of the test bed. */
const ON_EVERY_ENGINE = ['pod/{cleanup,contract,engine-doctor,resolve-image,six-rows,stock-start}.test.ts'];
const furtherEngines = process.env.TESTBED_ENGINES?.split(' ').slice(1) ?? [];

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
  maxWorkers: 2,
  maxConcurrency: 2,
};

// The framework's own tests. They never appear in a canary report.
export default defineConfig({
  test: {
    ...shared,
    projects: [
      { test: { ...shared, name: 'tests', include: ['**/*.test.ts'], exclude: [...configDefaults.exclude, CROWD] } },
      ...furtherEngines.map((name) => {
        const DOCKER_HOST = process.env.DOCKER_HOST?.replace(/[^/]+$/, `${name}.sock`);
        return { test: { ...shared, name, include: ON_EVERY_ENGINE, env: { ...shared.env, DOCKER_HOST } } };
      }),
      { test: { ...shared, name: 'alone', include: [CROWD], sequence: { groupOrder: 1 } } },
    ],
  },
});
