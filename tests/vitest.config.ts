import { configDefaults, defineConfig } from 'vitest/config';

/** It keeps dozens of processes busy for minutes. Beside it, a real agent can miss a limit that it otherwise meets. */
const CROWD = 'acp/faults.test.ts';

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
      { test: { ...shared, name: 'alone', include: [CROWD], sequence: { groupOrder: 1 } } },
    ],
  },
});
