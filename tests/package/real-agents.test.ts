import { expect, test } from 'vitest';
import { withRealAgents } from '../support/real-agents.ts';
import { runCanary } from '../support/run-canary.ts';
import { exampleSuites } from './examples.ts';

const SUITES = ['rules', 'cancel', 'sessions'];

// Codex's failure is the one that the README shows.
test.for([
  ['codex', ['a cancel stops a running command']],
  ['claude', []],
])('the example suites fail real %s only for its defects', { timeout: 900_000 }, async ([agent, defects], context) => {
  const run = await runCanary({
    ...withRealAgents(context, { CANARY_AGENT: agent }),
    command: ['run', ...SUITES.map((id) => `--project=${id}`)],
    files: exampleSuites(),
  });
  const checks = run.report.targets[0].checks.filter(({ layer }) => SUITES.includes(layer));

  expect(checks).toHaveLength(8);
  expect(
    checks.filter(({ result }) => result !== 'pass').map(({ id, result }) => [id, result]),
    run.output,
  ).toEqual(defects.map((id) => [id, 'fail']));
});
