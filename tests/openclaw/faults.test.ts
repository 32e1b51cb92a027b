import { expect, test } from 'vitest';
import { BACKEND_FAULTS, GATEWAY_FAULTS } from '../../harness/layers/openclaw/fake/faults.ts';
import { openclaw } from '../../suites/openclaw/layer.ts';
import { REPO } from '../support/run-canary.ts';
import { RATES, runLayer } from './support.ts';

// Faults that do not hide each other share a run. Each names the checks that it must turn red, and no other may fail.
const RUNS = [
  {
    'gateway-accepts-any-token': ['connect.wrong-token'],
    'gateway-accepts-any-protocol': ['connect.wrong-protocol'],
    'gateway-drifts': ['gateway.frames-fit'],
    'gateway-keeps-request': ['abort.model-dropped'],
    'gateway-loses-text': ['events.every-text', 'stream.text-once'],
    'gateway-lowers-seq': ['events.seq-rises'],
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
    'backend-overlaps-context': ['context.concurrent'],
    'backend-keeps-capitals': ['context.capitals'],
    'gateway-ends-twice': ['events.one-ending', 'events.seq-rises'],
    'gateway-aborts-empty': ['events.aborted-by-cancel'],
    'gateway-omits-text': ['events.every-text'],
  },
  {
    'gateway-abort-reason': ['abort.event'],
    'gateway-ignores-mcp': ['mcp.offered', 'send-file.bytes'],
    'gateway-cannot-read-pdf': ['file-in.pdf'],
    'backend-buffers': ['stream.before-ending'],
    'backend-always-routes': ['routing.plain'],
    'backend-completes-failures': ['failure.provider-error', 'failure.empty-reply'],
  },
];
// These are run with a filter, or stop the run early.
const ALONE = {
  'gateway-wont-start': { check: 'gateway.ready', advice: '--bind loopback' },
  'gateway-refuses-token': { check: 'connect.accepted', advice: 'token' },
  'gateway-new-protocol': { check: 'connect.accepted', advice: 'later agent-canary' },
  'gateway-echoes': { check: 'gateway.replies', advice: 'transcripts' },
  'gateway-mute': { check: 'gateway.replies', advice: 'transcripts' },
  'backend-mute': { check: 'task.completes', advice: "backend's frames" },
};
const FILTERED = {
  'gateway-ignores-abort': { check: 'abort.event', advice: 'The backend sent `chat.abort`' },
  'backend-ignores-cancel': { check: 'abort.event', advice: 'The backend sent no `chat.abort`' },
};

const NARROW = {
  'gateway-never-ends': { check: 'events.one-ending', text: 'a provider error had no terminal event' },
  'gateway-final-after-abort': { check: 'events.one-ending', text: 'aborted, then final' },
  'gateway-needs-mcp': { check: 'mcp.late-server', text: 'While the server was down, a run ended as error' },
  'backend-echoes-prompt': { check: 'task.completes', text: 'text that the model did not say' },
};

// With none of the real release's faults, and so with no known failures.
const fake = (faults, more = {}) => ({ adapter: './flawless.ts', faults, ...more });
const files = {
  'flawless.ts': `import fake from '${REPO}/adapters/openclaw-fake.ts';
    export default { ...fake, knownFailures: [] };`,
};
function runFaults(targets, options = {}) {
  for (const target of Object.values(targets)) target.env = { FAKE_OPENCLAW_FLAWLESS: '1' };
  return runLayer(targets, { files, ...options });
}

test.concurrent.for(RUNS.map((run) => ({ run, faults: Object.keys(run) })))(
  '$faults.0 and its fellows turn just their checks red',
  async ({ run, faults }) => {
    const { idsWith, exitCode, output, report } = await runFaults({ fake: fake(faults) });
    expect(idsWith('fail'), output).toEqual(Object.values(run).flat().sort());
    // One fault is one cause, and two are never one.
    const causes = report.targets[0].causes.filter(({ kind }) => kind === 'failure');
    const groups = (lists) => lists.map((ids) => ids.toSorted().join()).sort();
    expect(groups(causes.map(({ checks }) => checks))).toEqual(groups(Object.values(run)));
    expect(exitCode).toBe(1);
  },
);

test.concurrent('a fault at the root is one failure, and all that depends on it points at it', async () => {
  const run = await runFaults(Object.fromEntries(Object.keys(ALONE).map((fault) => [fault, fake([fault])])));
  for (const [fault, { check, advice }] of Object.entries(ALONE)) {
    expect(run.idsWith('fail', fault), run.output).toEqual([check]);
    expect(run.check(check, fault).advice).toContain(advice);
    expect(new Set(run.idsWith('not-verified', fault).map((id) => run.check(id, fault).blockedBy))).toEqual(
      new Set([check]),
    );
  }
  expect(run.check('connect.accepted', 'gateway-new-protocol').reason).toContain(
    'offers protocol 3 to 4, and the gateway speaks 5',
  );
});

test.concurrent('faults that would stall or spoil other checks turn their own red', async () => {
  const args = [
    '-t',
    Object.values(NARROW)
      .map(({ check }) => check)
      .join('|'),
  ];
  const run = await runFaults({ fake: fake(Object.keys(NARROW), { timeouts: { control: 8000 } }) }, { args });
  for (const { check, text } of Object.values(NARROW))
    expect(run.check(check)).toMatchObject({
      result: 'fail',
      findings: expect.arrayContaining([expect.stringContaining(text)]),
    });
});

test.concurrent('a cancel that has no effect says which side dropped it', async () => {
  const targets = Object.keys(FILTERED).map((fault) => [fault, fake([fault], { timeouts: { grace: 2000 } })]);
  const run = await runFaults(Object.fromEntries(targets), { args: ['-t', 'abort.event'] });
  for (const [fault, { check, advice }] of Object.entries(FILTERED)) {
    expect(run.check(check, fault)).toMatchObject({ result: 'fail', advice: expect.stringContaining(advice) });
  }
});

test.concurrent('a gateway that dies is one failure, and no task is blamed', async () => {
  const run = await runFaults({ fake: fake(['gateway-crashes']) });
  expect(run.idsWith('fail'), run.output).toEqual(['gateway.stays-up']);
  expect(run.check('file-in.pdf').blockedBy).toBe('gateway.stays-up');
});

test('every check has a fault, and every fault is used', () => {
  const single = { ...ALONE, ...FILTERED, ...NARROW, 'gateway-crashes': { check: 'gateway.stays-up' } };
  const red = [...RUNS.flatMap((run) => Object.values(run).flat()), ...Object.values(single).map(({ check }) => check)];
  // live.test.ts turns the rates red, and other files show that the reference backend survives the last two.
  expect(new Set([...red, ...RATES])).toEqual(new Set(Object.keys(openclaw.checks)));
  const used = [...RUNS.flatMap(Object.keys), ...Object.keys(single), 'gateway-late-message', 'gateway-queues-message'];
  // These only warn, which layer.test.ts shows.
  used.push('gateway-repeats-seq', 'gateway-hides-mcp', 'gateway-tries-mcp-once');
  expect(used.sort()).toEqual(Object.keys({ ...GATEWAY_FAULTS, ...BACKEND_FAULTS }).sort());
});
