import { describe, expect, test } from 'vitest';
import { FAULTS } from '../../fixtures/control-agent/faults.mjs';
import { acp } from '../../suites/acp/layer.ts';
import { shareRuns } from './faults-run.ts';
import { EXPECTATIONS, expectationFor, isLegal } from './faults-table.ts';

const faults = Object.keys(FAULTS).filter((fault) => !isLegal(fault));

/**
 * A check's first fault runs the whole layer. Its further ones run that check alone, which takes a third of the time.
 * `FAULTS` is a pattern: the faults that it matches run the whole layer, and no other runs.
 */
const chosen = process.env.FAULTS;
const whole = faults.filter((fault) => (chosen ? fault.match(chosen) : expectationFor(fault).check === fault));
const alone = chosen ? [] : faults.filter((fault) => !whole.includes(fault) || isWatching(fault));
const settingsOf = (fault) => expectationFor(fault).settings;

/** Whether its check reads the traffic of every scenario, and so plays fewer when it is chosen alone. */
function isWatching(fault) {
  return /^(init\.responds|session\.(new|unique-id|update-id)|auth\.terminal-gated|client\..*|config\.(valid|boolean-gated|set)|mode\.set|error\.actionable|gateway\..*|permission\.(options|allow)|tool\.(announced-first|unique-id|settled)|turn\.stop-reason|wire\.(schema|extensions|stdout-clean|utf8|envelope|one-response|absolute-paths))$/.test(
    fault,
  );
}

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

const GROUPS = [
  { result: 'fail', runs: 3, exitCode: 1 },
  { result: 'warn', runs: 1, exitCode: 0 },
].filter(({ result }) => whole.some((fault) => expectationFor(fault).result === result));

describe.for(GROUPS)(
  'a fault gives its check a $result, and turns no unrelated one red',
  ({ result, runs, exitCode }) => {
    const own = whole.filter((fault) => expectationFor(fault).result === result);
    const finished = shareRuns(own, runs, settingsOf);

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
  },
);

describe.skipIf(chosen)('a check that is chosen alone finds its fault', () => {
  const finished = shareRuns(alone, 5, settingsOf, (fault) => expectationFor(fault).check);

  test.for(alone)('%s', { timeout: 1_800_000 }, async (fault) => {
    const { check, result, reason = /./ } = expectationFor(fault);
    expect((await finished(fault)).check(check)).toMatchObject({ result, reason: expect.stringMatching(reason) });
  });
});
