import { describe, expect, test } from 'vitest';
import { FAULTS } from '../../fixtures/control-agent/faults.mjs';
import { acp } from '../../suites/acp/layer.ts';
import { shareRuns } from './faults-run.ts';
import { EXPECTATIONS, expectationFor, isLegal } from './faults-table.ts';

const faults = Object.keys(FAULTS).filter((fault) => !isLegal(fault));

describe('the catalogue', () => {
  test('has a fault named after every check', () => {
    expect(Object.keys(acp.checks).filter((id) => !faults.includes(id))).toEqual([]);
  });

  test('aims every fault at a check that exists', () => {
    expect(faults.filter((fault) => !(expectationFor(fault).check in acp.checks))).toEqual([]);
  });

  test('has every fault that the table of expectations names', () => {
    expect(Object.keys(EXPECTATIONS).filter((fault) => !faults.includes(fault))).toEqual([]);
  });
});

describe.for([
  { result: 'fail', runs: 3, exitCode: 1 },
  { result: 'warn', runs: 1, exitCode: 0 },
])('a fault gives its check a $result, and turns no unrelated one red', ({ result, runs, exitCode }) => {
  const own = faults.filter((fault) => expectationFor(fault).result === result);
  const finished = shareRuns(own, runs, (fault) => expectationFor(fault).settings);

  test.for(own)('%s', { timeout: 1_800_000 }, async (fault, { expect }) => {
    const { check, related, reason = /./ } = expectationFor(fault);
    const run = await finished(fault);

    const found = run.check(check);
    expect.soft(found.result, found.reason).toBe(result);
    expect.soft(found.reason).toMatch(reason);
    expect.soft(run.listed(['fail', 'warn'], [check, ...related])).toEqual([]);
    expect
      .soft([run.row === 'fail', run.blocks], run.listed(['not-verified']).join('\n'))
      .toEqual([!!exitCode, !!exitCode]);
    expect
      .soft(
        run.causes.filter(({ kind }) => kind === 'failure'),
        'one bug is one cause',
      )
      .toHaveLength(exitCode);
    expect.soft(run.exitCode).toBe(exitCode);
  });
});
