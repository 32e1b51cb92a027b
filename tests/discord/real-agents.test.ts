import { expect, test } from 'vitest';
import { inSweep, withRealAgents } from '../support/real-agents.ts';
import { runCanary } from '../support/run-canary.ts';

/** They fail in some runs only, so a run may have them or not. */
const INTERMITTENT = ['cancel.no-late-updates', 'delete.unlisted'];

const OLD_CODEX_IN_ACP = [
  'turn.failure-visible',
  'turn.overlap',
  'subagent.permission',
  'cancel.stops-work',
  'load.replay-exact',
];

// The newest releases go through the other layers in those layers' own tests.
test.for([
  ['codex', 'openab-agents', ['discord'], []],
  ['claude', 'openab-agents', ['acp', 'discord'], ['wire.absolute-paths']],
  ...inSweep(
    ['codex', 'openab-agents', ['acp', 'interactive', 'discord'], [...OLD_CODEX_IN_ACP, 'interactive.cancel-command']],
    ['claude', 'openab-agents', ['interactive', 'discord'], []],
    ['codex', 'agents', ['discord'], []],
    ['claude', 'agents', ['discord'], []],
  ),
])(
  'real %s from fixtures/%s has only its known failures in %j, behind the control bridge',
  { timeout: 900_000 },
  async ([agent, pins, layers, defects], context) => {
    const run = await runCanary({
      ...withRealAgents(context, { CANARY_AGENT: agent, CANARY_GATEWAY: 'control' }, pins),
      // What the gateway does with the scripted agent does not depend on the real one.
      config: { gateway: { scriptedAgent: false } },
      command: ['run', ...layers.flatMap((layer) => ['--project', layer])],
    });
    const checks = run.report.targets[0].checks.filter(({ layer }) => layers.includes(layer));
    const failed = checks.filter(({ result }) => result === 'fail');

    expect(checks.filter(({ blocking }) => blocking).map(({ id, reason }) => [id, reason])).toEqual([]);
    expect(failed.map(({ id }) => id).filter((id) => !INTERMITTENT.includes(id))).toEqual(defects);
    expect(failed.flatMap(({ known }) => known).filter(({ versionUnread }) => versionUnread)).toEqual([]);
    expect(['thread.remembers', 'thread.cancel'].map((id) => run.check(id).result)).toEqual(['pass', 'pass']);
    expect(run.exitCode, run.output).toBe(0);
  },
);
