import fs from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import control from '../../adapters/control.ts';
import { FAULTS } from '../../fixtures/control-agent/faults.mjs';
import { acp } from '../../suites/acp/layer.ts';
import { runWithFault, shareRuns } from './faults-run.ts';
import { isLegal } from './faults-table.ts';

const LOGGED_OUT = 'oddity:logged-out';
const NEVER_ASKS = 'oddity:never-asks';
/** The control adapter names a mode that asks, and so makes not asking a fault. */
const WITHOUT_ADAPTER = { adapter: 'generic', command: control.command, faults: [], env: { CANARY_FAULT: NEVER_ASKS } };
const FLOOD = 'flood:stderr';
/** The shipped target has no gateway in front of it. */
const GATEWAY_CHECKS = Object.keys(acp.checks).filter((id) => id.startsWith('gateway.'));

/** Where an oddity may leave a check short of a pass. Every other check must pass. */
const ALLOWED: Record<string, { warn?: string[]; unjudged?: string[] }> = {
  'oddity:early-updates': { warn: ['session.update-id'] },
  'oddity:legacy-models': { warn: ['wire.extensions'] },
  'oddity:updates-outside-turn': { warn: ['turn.exact-reply'] },
  'oddity:ignores-client': { unjudged: ['client.terminal-released', 'client.terminal-command', 'client.files-used'] },
  'oddity:late-mcp': { warn: ['mcp.failure-visible'] },
  'oddity:sparse': {
    unjudged: [
      'subagent.permission',
      'plan.sent',
      'fork.history',
      'command.completes',
      'usage.true',
      'turn.message-ids',
    ],
  },
  'oddity:null-result': { unjudged: ['load.config'] },
  [NEVER_ASKS]: {
    unjudged: [
      'init.capabilities',
      'auth.required-error',
      'auth.authenticate',
      'permission.options',
      'permission.allow',
      'permission.reject',
      'permission.unknown-outcome',
      'permission.asked',
      'permission.always',
      'cancel.pending-permission',
    ],
  },
};

/** These share a run, since none takes away what another acts on. An oddity that is not here runs on its own. */
const BATCHES = [
  'early-updates serves-before-initialize string-ids extensions crlf wraps queues-prompts grouped-options',
  'updates-outside-turn reads-v2-fields repeated-ids legacy-models saves-attachments interrupts tools-at-once',
  'late-release late-mcp dependent-options open-stdin cancelled-after-reject saves-at-once stops-at-bad-call',
  'ignores-client sparse null-result refuses-broken-mcp',
].map((batch) => batch.split(' ').map((name) => `oddity:${name}`));

describe.concurrent('legal behaviour', () => {
  test('the honest agent passes every check', async ({ expect }) => {
    const run = await runWithFault('');
    expect(run.listed(['fail', 'warn', 'not-verified'])).toEqual([]);
    expect(run.listed(['not-applicable'], GATEWAY_CHECKS)).toEqual([]);
    expect(run).toMatchObject({ row: 'pass', exitCode: 0 });
  });

  const oddities = Object.keys(FAULTS).filter((name) => isLegal(name) && name !== LOGGED_OUT && name !== FLOOD);
  const lists = [...BATCHES.map(String), ...oddities.filter((oddity) => !BATCHES.flat().includes(oddity))];
  const finished = shareRuns(lists, 1, (list) => (list === NEVER_ASKS ? WITHOUT_ADAPTER : undefined));
  for (const list of lists) {
    test(list, { timeout: 900_000 }, async ({ expect }) => {
      const allowed = (kind) => list.split(',').flatMap((oddity) => ALLOWED[oddity]?.[kind] ?? []);
      const [warn, unjudged] = [allowed('warn'), allowed('unjudged')];
      const run = await finished(list);
      expect.soft(run.listed(['fail', 'not-verified'])).toEqual([]);
      expect.soft(run.listed(['warn'], warn)).toEqual([]);
      expect.soft(run.listed(['not-applicable'], [...unjudged, ...GATEWAY_CHECKS])).toEqual([]);
      expect.soft({ row: run.row, exitCode: run.exitCode }).toEqual({ row: 'pass', exitCode: 0 });
    });
  }

  test(`${FLOOD} passes, and little of it is kept`, async ({ expect }) => {
    // On a very busy machine, moving 300 MB can outlast the usual limit on a turn.
    const run = await runWithFault(FLOOD, { timeouts: { turn: 200_000 } });
    expect(run.listed(['fail', 'warn', 'not-verified'])).toEqual([]);
    expect(run.listed(['not-applicable'], GATEWAY_CHECKS)).toEqual([]);
    expect(run.exitCode).toBe(0);
    const folder = join(run.out, 'transcripts/control/acp');
    const kept = fs
      .readdirSync(folder)
      .map((name) => fs.readFileSync(join(folder, name), 'utf8'))
      .join('');
    expect(kept.match(/of stderr are kept: (\d+)/)?.[1]).toSatisfy((dropped) => Number(dropped) > 250e6);
    expect(kept.length).toBeLessThan(5e6);
  });

  test(`${LOGGED_OUT} is neither a pass nor a failure`, async ({ expect }) => {
    const run = await runWithFault(LOGGED_OUT, { authenticate: undefined });
    expect(run.listed(['fail', 'warn'])).toEqual([]);
    expect(run.check('session.new')).toMatchObject({ result: 'not-verified', reason: expect.stringMatching(/log/i) });
    expect(run.row).toBe('not-verified');
  });
});
