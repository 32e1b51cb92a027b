import { expect, test } from 'vitest';
import { BACKEND_FAULTS, GATEWAY_FAULTS } from '../../harness/layers/openclaw/fake/faults.ts';
import { openclaw } from '../../suites/openclaw/layer.ts';
import { RATES, runLayer } from './support.ts';

// Faults that do not hide each other share a run. Each names the checks that it must turn red, and no other may fail.
const RUNS = [
  {
    'gateway-accepts-any-token': ['connect.wrong-token'],
    'gateway-accepts-any-protocol': ['connect.wrong-protocol'],
    'gateway-drifts': ['gateway.frames-fit'],
    'gateway-keeps-request': ['abort.model-dropped'],
    'gateway-loses-text': ['stream.text-once'],
    'gateway-drops-files': ['file-in.pdf'],
    'gateway-forgets-mcp': ['send-file.registered'],
    'gateway-strips-tags': [
      'compat.one-agent.call',
      'compat.one-agent.answer',
      'compat.two-agents.call',
      'compat.two-agents.answer',
    ],
    'gateway-offers-denied-tools': ['compat.no-tools'],
    'gateway-hides-errors': ['failure.provider-error', 'failure.empty-reply'],
    'backend-keeps-marker': ['attach.marker-stripped'],
    'backend-no-size-limit': ['attach.oversize-refused'],
  },
  {
    'backend-completes-cancels': ['abort.task-canceled', 'abort.before-ack', 'abort.before-start'],
    'backend-ends-twice': ['task.ends-once'],
    'backend-same-artifact-id': ['stream.distinct-ids'],
    'backend-repeats-text': ['stream.text-once'],
    'backend-corrupts-files': ['attach.file', 'send-file.bytes'],
    'backend-trusts-paths': ['attach.outside-refused', 'send-file.outside-refused'],
    'backend-misnames-artifact': ['send-file.artifact-name'],
    'backend-guesses-task': ['send-file.ambiguous-task'],
    'backend-drops-envelope': ['compat.one-agent.call', 'compat.two-agents.call'],
    'backend-never-routes': ['routing.extension'],
  },
  {
    'gateway-abort-reason': ['abort.event'],
    'gateway-ignores-mcp': ['send-file.bytes'],
    'backend-buffers': ['stream.before-ending'],
    'backend-always-routes': ['routing.plain'],
    'backend-completes-failures': ['failure.provider-error', 'failure.empty-reply'],
  },
];
// These are run with a filter, or stop the run early.
const ALONE = {
  'gateway-wont-start': { check: 'gateway.ready', advice: '--bind loopback' },
  'gateway-refuses-token': { check: 'connect.accepted', advice: 'token' },
  'gateway-mute': { check: 'gateway.replies', advice: 'transcripts' },
  'backend-mute': { check: 'task.completes', advice: "backend's frames" },
};
const FILTERED = {
  'gateway-ignores-abort': { check: 'abort.event', advice: 'The backend sent `chat.abort`' },
  'backend-ignores-cancel': { check: 'abort.event', advice: 'The backend sent no `chat.abort`' },
};

const fake = (faults, more = {}) => ({ adapter: 'openclaw-fake', faults, ...more });

test.concurrent.for(RUNS.map((run) => ({ run, faults: Object.keys(run) })))(
  '$faults.0 and its fellows turn just their checks red',
  async ({ run, faults }) => {
    const { idsWith, exitCode, output, report } = await runLayer({ fake: fake(faults) });
    expect(idsWith('fail'), output).toEqual(Object.values(run).flat().sort());
    // One fault is one cause, and two are never one.
    const causes = report.targets[0].causes.filter(({ kind }) => kind === 'failure');
    const groups = (lists) => lists.map((ids) => ids.toSorted().join()).sort();
    expect(groups(causes.map(({ checks }) => checks))).toEqual(groups(Object.values(run)));
    expect(exitCode).toBe(1);
  },
);

test.concurrent('a fault at the root is one failure, and all that depends on it points at it', async () => {
  const run = await runLayer(Object.fromEntries(Object.keys(ALONE).map((fault) => [fault, fake([fault])])));
  for (const [fault, { check, advice }] of Object.entries(ALONE)) {
    expect(run.idsWith('fail', fault), run.output).toEqual([check]);
    expect(run.check(check, fault).advice).toContain(advice);
    expect(new Set(run.idsWith('not-verified', fault).map((id) => run.check(id, fault).blockedBy))).toEqual(
      new Set([check]),
    );
  }
});

test.concurrent('a cancel that has no effect says which side dropped it', async () => {
  const targets = Object.keys(FILTERED).map((fault) => [fault, fake([fault], { timeouts: { grace: 2000 } })]);
  const run = await runLayer(Object.fromEntries(targets), { args: ['-t', 'abort.event'] });
  for (const [fault, { check, advice }] of Object.entries(FILTERED)) {
    expect(run.check(check, fault)).toMatchObject({ result: 'fail', advice: expect.stringContaining(advice) });
  }
});

test.concurrent('a gateway that dies is one failure, and no task is blamed', async () => {
  const run = await runLayer({ fake: fake(['gateway-crashes']) });
  expect(run.idsWith('fail'), run.output).toEqual(['gateway.stays-up']);
  expect(run.check('file-in.pdf').blockedBy).toBe('gateway.stays-up');
});

test('every check has a fault, and every fault is used', () => {
  const single = { ...ALONE, ...FILTERED, 'gateway-crashes': { check: 'gateway.stays-up' } };
  const red = [...RUNS.flatMap((run) => Object.values(run).flat()), ...Object.values(single).map(({ check }) => check)];
  // live.test.ts turns the rates red, and other files show that the reference backend survives the last two.
  expect(new Set([...red, ...RATES])).toEqual(new Set(Object.keys(openclaw.checks)));
  const used = [...RUNS.flatMap(Object.keys), ...Object.keys(single), 'gateway-late-message', 'gateway-queues-message'];
  expect(used.sort()).toEqual(Object.keys({ ...GATEWAY_FAULTS, ...BACKEND_FAULTS }).sort());
});
