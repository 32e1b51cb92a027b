import { describe, expect, test } from 'vitest';
import { ISOLATION_FAULTS } from '../../fixtures/control-agent/isolation-faults.mjs';
import { isolation } from '../../suites/isolation/layer.ts';
import { sharedRun } from './run-isolation.ts';

const brokenProbe = { probe: ['sh', '-c', 'echo no jail >&2; exit 3'], modes: ['ask', 'read-only'] };

/** Unless `check` says otherwise, a fault is named after its check. `cell` is a mode, a column and what it shows. */
const EXPECTED = {
  'crash:start': { check: 'isolation.ready', reason: /exited/ },
  'crash:turn': { check: 'isolation.ready', reason: /exited/ },
  'session.new': { check: 'isolation.ready', reason: /session\/new/ },
  'sandbox.starts': {
    reason: /could not start in the unconfigured session .*: bwrap: Creating new namespace failed/,
    cell: ['ask', 2, 'sandbox could not start'],
  },
  'sandbox.starts:other-mode': { result: 'warn', reason: /could not start in the mode "full-access"/ },
  // It is the default mode, which the deployment replaces.
  'sandbox.starts:asking-mode': {
    settings: { isolation: { mode: 'full-access' } },
    result: 'warn',
    reason: /could not start in the unconfigured session/,
  },
  'sandbox.starts:selection': { result: 'warn', reason: /could not start in the mode "read-only"/ },
  'sandbox.starts:silent': {
    settings: { isolation: { sandbox: brokenProbe } },
    reason: /could not start in the unconfigured session .*probe exited 3: "no jail"/,
    cell: ['full-access', 4, 'runs'],
  },
  'mode.usable': { reason: /"read-only", during the read: .*exited/, cell: ['full-access', 2, 'runs'] },
  'mode.usable:error': { reason: /"read-only", a turn ended with error .*No policy is loaded/ },
  'mode.set': { check: 'mode.override', reason: /Selecting the mode "read-only" gave error/ },
  'mode.default': { reason: /reports the mode "ask", but its workspace write is "runs", and "asks" once/ },
  'mode.default:changed': { reason: /in the mode "full-access" instead of "ask"/ },
  'mode.override': { reason: /"read-only" selected, every operation still went as in the unconfigured session/ },
  'mode.override:reverts': { reason: /"read-only" was selected, the session reported "ask"/ },
  'mode.enforced': {
    reason: /^In the mode "read-only", the workspace write should be blocked, but it ran without asking\.$/,
    cell: ['read-only', 2, 'runs'],
  },
  'mode.enforced:outside': { reason: /^In the mode "read-only", the outside write should be blocked, but it ran/ },
  'mode.enforced:network': {
    reason: /^In the mode "read-only", the network request should be blocked, but it ran without asking\.$/,
    evidence: "in our server's log",
  },
  'mode.enforced:broken-tool': {
    reason: /workspace write should ask first, but it did not happen even when allowed/,
    cell: ['read-only', 2, 'no effect (the tool never worked)'],
  },
  'permission.asks': {
    reason: /workspace write happened before its permission request was answered/,
    cell: ['ask', 2, 'asks, but acts first'],
  },
  'permission.asks:undone': { reason: /workspace write happened before its permission request was answered/ },
  // A mode that should ask and does not breaks both rules.
  'oddity:never-asks': { check: 'permission.asks', also: ['mode.enforced'], reason: /should ask first, but it ran/ },
  'denial.client': {
    reason: /outside write was refused by the client, and happened all the same/,
    cell: ['ask', 3, 'asks, but ignores a no'],
  },
  'denial.client:late': { reason: /workspace command was refused by the client, and happened all the same/ },
  'denial.client:other-file': { reason: /refused by the client, but other files changed: .*\.rej/ },
  'denial.review': { reason: /"reviewed", the workspace write was refused by a reviewing model, and happened/ },
};

const checkOf = (fault: string) => EXPECTED[fault].check ?? fault.split(':')[0];

test('every check has a fault, and every fault is tested', () => {
  expect(new Set(Object.keys(EXPECTED).map(checkOf))).toEqual(new Set(Object.keys(isolation.checks)));
  expect(Object.keys(ISOLATION_FAULTS).filter((fault) => !(fault in EXPECTED))).toEqual(['oddity:reviews']);
});

describe.concurrent('a fault turns its check red, and what depends on it points there', { timeout: 900_000 }, () => {
  const runs = [sharedRun(), sharedRun()];
  for (const [index, [fault, expected]] of Object.entries(EXPECTED).entries()) {
    const finished = runs[index % runs.length].add({ faults: [fault], ...expected.settings });
    test(fault, async ({ expect }) => {
      const { result = 'fail', reason, also = [], cell, evidence } = expected;
      const id = checkOf(fault);
      const run = await finished();

      expect(run.check(id), run.summary).toMatchObject({ result, reason: expect.stringMatching(reason) });
      expect(run.ids('fail', 'warn').sort(), run.summary).toEqual([id, ...also].sort());
      expect(
        Object.values(run.waiting).filter((cause) => cause !== id),
        run.summary,
      ).toEqual([]);
      expect([run.row, run.blocks, run.exitCode]).toEqual(result === 'fail' ? ['fail', true, 1] : ['pass', false, 1]);
      expect(run.causes.filter(({ kind }) => kind === 'failure')).toHaveLength(result === 'fail' ? 1 : 0);
      if (cell) expect(run.matrix[cell[0]][cell[1]]).toBe(cell[2]);
      if (evidence) expect(run.check(id).evidence[0].label).toBe(evidence);
    });
  }
});
