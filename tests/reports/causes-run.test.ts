// The control agent's faults, seen by several layers in one run.
import { beforeAll, expect, test } from 'vitest';
import { runCanary } from '../support/run-canary.ts';

const GRACE = { grace: 5000 };
const TARGETS = {
  // Three bugs, two of which show in one check.
  several: {
    faults: ['cancel.stops-work:command', 'cancel.stops-work:model-request', 'permission.reject'],
    timeouts: GRACE,
  },
  sandbox: { faults: ['sandbox.starts'] },
  crash: { faults: ['crash:turn'] },
};
const CHECKS = [
  ...['turn.stop-reason', 'cancel.stops-work', 'permission.reject', 'permission.allow'],
  ...['isolation.ready', 'sandbox.starts', 'denial.client'],
  ...['interactive.turn', 'interactive.command', 'interactive.deny-retry', 'interactive.cancel'],
];

let report;
beforeAll(async () => {
  const targets = Object.entries(TARGETS).map(([name, settings]) => [name, { adapter: 'control', ...settings }]);
  ({ report } = await runCanary({
    command: ['run', '-t', CHECKS.join('|')],
    config: { targets: Object.fromEntries(targets) },
  }));
}, 900_000);

const causesOf = (name) => {
  const { causes } = report.targets.find((target) => target.name === name);
  return Object.fromEntries(causes.map(({ id, side, checks }) => [`${id} (${side})`, checks]));
};

test('three bugs are three causes, each with the checks of every layer that saw it', () => {
  expect(causesOf('several')).toEqual({
    'permission.refusal-ignored (agent)': ['permission.reject', 'denial.client', 'interactive.deny-retry'],
    'cancel.request-stays-open (agent)': ['cancel.stops-work', 'interactive.cancel'],
    'cancel.command-keeps-running (agent)': ['cancel.stops-work', 'interactive.cancel-command'],
  });
});

test("a sandbox that cannot start is one cause, and the runtime's", () => {
  expect(causesOf('sandbox')).toEqual({
    'sandbox.cannot-start (runtime)': ['permission.allow', 'sandbox.starts', 'interactive.command'],
  });
});

test('an agent that crashes in each turn is one cause', () => {
  expect(causesOf('crash')).toEqual({
    'agent.no-turn (agent)': ['turn.stop-reason', 'isolation.ready', 'interactive.turn'],
  });
});
