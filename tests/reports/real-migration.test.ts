import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { OLD_CODEX, withRealAgents } from '../support/real-agents.ts';
import { runCanary } from '../support/run-canary.ts';

// From the worked example in docs/checking-a-pr.md, less the checks that need every scenario to be played.
const DIFFERENCES = {
  'init.capabilities': 'changed',
  'init.required-first': undefined,
  'turn.second': undefined,
  'turn.failure-visible': 'regression',
  'cancel.stops-work': 'already-broken',
  'error.unknown-notification': 'fix',
  'error.unknown-session': 'changed',
  'process.exit-on-eof': 'fix',
};

test("from the old Codex adapter to today's", { timeout: 900_000 }, async (context) => {
  needs(context, existsSync(OLD_CODEX), 'the old Codex adapter: run scripts/install-old-codex');
  const run = await runCanary({
    ...withRealAgents(context, { CANARY_AGENT: 'codex', CANARY_BASELINE_COMMAND: `'${OLD_CODEX}'` }),
    command: ['run', '-t', Object.keys(DIFFERENCES).join('|'), 'acp.test'],
  });
  const found = Object.keys(DIFFERENCES).map((id) => [id, run.check(id).baseline?.kind]);
  expect(Object.fromEntries(found), run.output).toEqual(DIFFERENCES);

  const regression = run.check('turn.failure-visible');
  expect(regression.baseline.evidence[0].text).toMatch(/"error":\{"code":-32603.*Scripted failure/);
  expect(regression.evidence[0].text).toContain('"stopReason":"end_turn"');

  const [{ baseline, blockers }] = run.report.targets;
  expect(baseline.changes).toEqual(
    expect.arrayContaining([
      { what: 'Agent', before: 'codex-acp 0.16.0', after: expect.stringContaining('@agentclientprotocol/codex-acp') },
      { what: 'Default mode', before: 'read-only', after: 'agent' },
      { what: 'Capabilities, on one side only', before: '(none)', after: expect.stringMatching(/providers.*\.delete/) },
    ]),
  );
  expect([run.exitCode, blockers.length]).toEqual([1, 1]);
});
