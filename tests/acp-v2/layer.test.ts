import { beforeAll, describe, expect, test } from 'vitest';
import { FAULTS } from '../../fixtures/control-agent-v2/faults.mjs';
import { acpV2 } from '../../suites/acp-v2/layer.ts';
import { runCanary } from '../support/run-canary.ts';

const command = ['run', '--project', 'acp-v2'];
const checkOf = (fault) => fault.split(':')[0];
const nameOf = (fault) => fault.replace(':', '_');

function idsWith(run, name, ...results) {
  const { checks } = run.report.targets.find((target) => target.name === name);
  return checks.filter(({ layer, result }) => layer === 'acp-v2' && results.includes(result)).map(({ id }) => id);
}

test('the agent on the official SDK passes every check, with no --project', async () => {
  const run = await runCanary({ command: ['run'], env: { CANARY_AGENT: 'control-v2' } });
  expect(idsWith(run, 'control-v2', 'pass'), run.output).toEqual(Object.keys(acpV2.checks));
  expect(run.exitCode, run.output).toBe(0);
});

test('every check has a fault', () => {
  expect([...new Set(Object.keys(FAULTS).map(checkOf))].sort()).toEqual(Object.keys(acpV2.checks).sort());
});

describe('one run on many agents', () => {
  // These wait out the limit, which is shortened for them alone.
  const waits = ['v2.prompt-accepted', 'v2.cancel:keeps-request', 'v2.close'];
  // These may go red too. Work that shows nothing before its idle state cannot be told from a repeated snapshot, and
  // whether cancelled work shows anything depends on whether its first chunk beats the cancel.
  const related = { 'v2.turn-states': ['v2.failure-visible', 'v2.cancel'] };
  let run;
  beforeAll(async () => {
    const faulty = Object.keys(FAULTS).map((fault) => [
      nameOf(fault),
      { adapter: 'control-v2', faults: [fault], ...(waits.includes(fault) && { timeouts: { grace: 4000 } }) },
    ]);
    const old = { old: { adapter: 'control' }, regressed: { adapter: 'control', speaks: ['acp', 'acp-v2'] } };
    run = await runCanary({ command, config: { targets: { ...Object.fromEntries(faulty), ...old } } });
  }, 900_000);

  test.for(Object.keys(FAULTS))('%s turns its check red, and no unrelated one', (fault) => {
    const red = idsWith(run, nameOf(fault), 'fail', 'warn');
    expect(red.filter((id) => !related[fault]?.includes(id))).toEqual([checkOf(fault)]);
    expect(run.report.targets.find(({ name }) => name === nameOf(fault)).causes).toHaveLength(1);
    expect(run.check(checkOf(fault), nameOf(fault))).toMatchObject({ result: 'fail', blocking: true });
  });

  test('an agent that answers version 1 fails only if it is said to speak version 2', () => {
    expect(idsWith(run, 'old', 'not-applicable')).toEqual(Object.keys(acpV2.checks));
    expect(idsWith(run, 'regressed', 'fail', 'pass')).toEqual(['v2.negotiated']);
  });
});
