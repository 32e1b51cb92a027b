import { beforeAll, expect, test } from 'vitest';
import { INTERACTIVE_FAULTS } from '../../fixtures/control-agent/interactive-faults.mjs';
import { interactive } from '../../suites/interactive/layer.ts';
import { runInteractive } from './run.ts';

const BELOW = 'Fails in both, so it lies below the adapter';
const ACP = "Fails only over ACP, so it is the adapter's or the client's";
const CLI = 'Fails only in the CLI';
const AFTER_TURN = ['read', 'write', 'command', 'deny-retry', 'cancel', 'cancel-command'];

/** By fault: the classification, the symptom, and the checks that are left waiting for the failed one. */
const EXPECTED = {
  'interactive.version': ['With --version', 'exited with code 1'],
  'interactive.turn': [BELOW, 'reply was not shown', AFTER_TURN],
  'interactive.turn:acp': [ACP, 'exited with code 1', AFTER_TURN],
  'interactive.turn:cli': [CLI, 'exited with code 1', AFTER_TURN],
  'interactive.read': [BELOW, 'content did not reach the model'],
  'interactive.write': [BELOW, 'left no file', ['deny-retry']],
  'interactive.write:acp': [ACP, 'left no file', ['deny-retry']],
  'interactive.write:cli': [CLI, 'left no file', ['deny-retry']],
  'interactive.command': [BELOW, '/home', ['cancel-command']],
  'interactive.deny-retry': [BELOW, 'denied write changed the workspace: added'],
  'interactive.deny-retry:acp': [ACP, 'denied write changed the workspace: added'],
  'interactive.deny-retry:remembered': [BELOW, 'the retry left no file'],
  'interactive.deny-retry:never-asks': [BELOW, 'asked for no permission'],
  'interactive.cancel': [BELOW, 'model request was still open'],
  'interactive.cancel-command': [BELOW, 'command was still running'],
};

const faults = Object.keys(INTERACTIVE_FAULTS);
const targetOf = (fault) => fault.replace(':', '.');

test('every check but the one on a record has a fault, and every fault an expectation', () => {
  expect(Object.keys(interactive.checks).filter((id) => !faults.includes(id))).toEqual(['interactive.person']);
  expect(Object.keys(EXPECTED)).toEqual(faults);
});

// Most of a run is spent waiting for screens to settle, so a few go on at once, each with several targets.
const RUNS = 4;
let runs;
beforeAll(async () => {
  const configs = Array.from({ length: RUNS }, (_, run) => {
    const own = faults.filter((_, index) => index % RUNS === run);
    return {
      targets: Object.fromEntries(own.map((fault) => [targetOf(fault), { adapter: 'control', faults: [fault] }])),
    };
  });
  runs = await Promise.all(configs.map((config) => runInteractive({ config })));
}, 900_000);

test.for(faults)('%s turns its check red, with the right classification', (fault) => {
  const run = runs[faults.indexOf(fault) % RUNS];
  const [finding, symptom, blocked = []] = EXPECTED[fault];
  const [id, target] = [fault.split(':')[0], targetOf(fault)];

  expect(run.unpassed(target), run.reasons(target)).toEqual({
    [id.replace('interactive.', '')]: 'fail',
    ...Object.fromEntries(blocked.map((each) => [each, 'not-verified'])),
    person: 'not-applicable',
  });
  const { findings } = run.check(id, target);
  expect(findings).toHaveLength(finding === BELOW ? 2 : 1);
  for (const text of findings) {
    expect(text.slice(0, finding.length)).toBe(finding);
    expect(text).toContain(symptom);
  }
  for (const each of blocked) expect(run.check(`interactive.${each}`, target).blockedBy).toBe(id);
  expect(run.report.targets.find(({ name }) => name === target).causes).toMatchObject([{ checks: [id] }]);
  expect(run.row(target).result).toBe('fail');
  expect(run.exitCode).toBe(1);
});
