import { describe, expect, test } from 'vitest';
import { FAULTS } from '../../fixtures/control-agent/faults.mjs';
import type { TargetConfig } from '../../harness/config/schema.ts';
import { acp } from '../../suites/acp/layer.ts';
import { BATCHES } from './faults-batches.ts';
import { shareRuns } from './faults-run.ts';
import { EXPECTATIONS, expectationFor, isLegal } from './faults-table.ts';

const faults = Object.keys(FAULTS).filter((fault) => !isLegal(fault));

/**
 * Each batch runs the whole layer. Of the other faults, a check's first does too, and its further ones run only that check.
 * `FAULTS` is a pattern: each fault that it matches runs the whole layer on its own, and no other runs. `BATCHES` does
 * the same for the batches that hold a match.
 */
const { FAULTS: byFault, BATCHES: byBatch } = process.env;
const chosen = byFault ?? byBatch;
const batches = BATCHES.filter((batch) => !chosen || (byBatch && batch.some((fault) => fault.match(byBatch))));
const single = faults.filter((fault) =>
  chosen ? byFault && fault.match(byFault) : expectationFor(fault).check === fault && !BATCHES.flat().includes(fault),
);
const whole = [...batches, ...single.map((fault) => [fault])];
const alone = chosen ? [] : faults.filter((fault) => !whole.flat().includes(fault) || isWatching(fault));

function settingsOf(list: string): TargetConfig | undefined {
  const all = list.split(',').flatMap((fault) => expectationFor(fault).settings ?? []);
  if (all.length === 0) return undefined;
  return Object.assign({}, ...all, { timeouts: Object.assign({}, ...all.map(({ timeouts }) => timeouts)) });
}

const failing = (batch: string[]) => batch.filter((fault) => expectationFor(fault).result === 'fail');
const mayGoRed = (batch: string[]) => batch.map(expectationFor).flatMap(({ check, related }) => [check, ...related]);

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

  test('has every fault that the expectations and the batches name', () => {
    expect([...Object.keys(EXPECTATIONS), ...BATCHES.flat()].filter((fault) => !faults.includes(fault))).toEqual([]);
  });

  test('has no batch in which two faults can turn the same check red', () => {
    expect(BATCHES.map(mayGoRed).filter((checks) => new Set(checks).size < checks.length)).toEqual([]);
  });
});

const GROUPS = [
  { name: 'failures', runs: 3, exitCode: 1, own: whole.filter((batch) => failing(batch).length > 0) },
  { name: 'only warnings', runs: 1, exitCode: 0, own: whole.filter((batch) => failing(batch).length === 0) },
].filter(({ own }) => own.length > 0);

describe.for(GROUPS)('faults turn their own checks red, and no unrelated one: $name', ({ own, runs, exitCode }) => {
  const lists = own.map((batch) => batch.join(','));
  const finished = shareRuns(lists, runs, settingsOf);

  test.for(lists)('%s', { timeout: 1_800_000 }, async (list, { expect }) => {
    const batch = list.split(',');
    const run = await finished(list);

    for (const fault of batch) {
      const { check, result, reason = /./ } = expectationFor(fault);
      const found = run.check(check);
      expect.soft(found.result, `${fault}: ${found.reason}`).toBe(result);
      expect.soft(found.reason, fault).toMatch(reason);
    }
    expect.soft(run.listed(['fail', 'warn'], mayGoRed(batch))).toEqual([]);
    expect
      .soft([run.row === 'fail', run.blocks], run.listed(['not-verified']).join('\n'))
      .toEqual([!!exitCode, !!exitCode]);
    expect
      .soft(
        run.causes.filter(({ kind }) => kind === 'failure'),
        'one bug is one cause',
      )
      .toHaveLength(failing(batch).length);
    expect.soft(run.exitCode).toBe(exitCode);
  });
});

describe.skipIf(chosen)('a check that is chosen alone finds its fault', () => {
  const finished = shareRuns(alone, 5, settingsOf, (fault) => expectationFor(fault).check);

  test.for(alone)('%s', { timeout: 1_800_000 }, async (fault) => {
    const { check, result, reason = /./ } = expectationFor(fault);
    expect((await finished(fault)).check(check)).toMatchObject({ result, reason: expect.stringMatching(reason) });
  });
});
