import { expect, test } from 'vitest';
import { inSweep, withRealAgents } from '../support/real-agents.ts';
import { runCanary } from '../support/run-canary.ts';

/** Two turns, a tool call, a cancel and a load in a new process. */
const CORE = [
  'turn.second',
  'permission.allow',
  'permission.reject',
  'cancel.stop-reason',
  'load.continues',
  'config.model-selected',
  'turn.exact-reply',
  'turn.content-delivered',
  'mcp.tool-works',
  'tool.parallel',
];

/**
 * Known failures of opencode's that a run may have or not. On a very busy machine, its loop after an empty stream is so
 * slow that it looks like a back-off, and warns. The other is a race.
 */
const INTERMITTENT = ['provider.empty-reply', 'session.shared-process'];

// The pinned versions' true defects, as docs/agents.md lists them. One that goes away fails here too.
test.for([
  ['codex', ['turn.failure-visible', 'cancel.stops-work']],
  ...inSweep(['claude', ['wire.absolute-paths']]),
  ...inSweep([
    'gemini',
    [
      'turn.stop-mapped',
      'provider.empty-reply',
      'tool.works',
      'tool.true-status',
      'wire.absolute-paths',
      'process.exit-on-eof',
    ],
  ]),
  ...inSweep([
    'opencode',
    [
      'turn.stop-mapped',
      'mcp.session-scoped',
      'tool.true-status',
      'subagent.permission',
      'client.methods-gated',
      'wire.absolute-paths',
    ],
  ]),
])('real %s has its known failures and no other', { timeout: 900_000 }, async ([agent, defects], context) => {
  const run = await runCanary(withRealAgents(context, { CANARY_AGENT: agent }));
  const checks = run.report.targets[0].checks.filter(({ layer }) => layer === 'acp');
  const failed = checks.filter(({ result }) => result === 'fail');

  expect(failed.filter(({ known }) => !known).map(({ id, findings, evidence }) => [id, findings, evidence])).toEqual(
    [],
  );
  expect(failed.map(({ id }) => id).filter((id) => !(agent === 'opencode' && INTERMITTENT.includes(id)))).toEqual(
    defects,
  );
  expect(checks.filter(({ result, blockedBy }) => result === 'not-verified' && !defects.includes(blockedBy))).toEqual(
    [],
  );
  expect(CORE.filter((id) => run.check(id).result !== 'pass')).toEqual([]);
  expect(run.exitCode, run.output).toBe(0);
});
