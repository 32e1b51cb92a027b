import { expect, test } from 'vitest';
import { runCanary } from '../support/run-canary.ts';
import { needsOpenclaw } from './support.ts';

/** They all read one scenario. Each further scenario would start another gateway. */
const CHECKS = ['init.agent-info', 'turn.reply', 'turn.second'];

test('`openclaw acp` holds a conversation through a gateway of its own', { timeout: 1_200_000 }, async (context) => {
  const env = { CANARY_AGENT: 'openclaw-acp', PATH: needsOpenclaw(context) };
  const run = await runCanary({ offline: true, env, args: ['-t', ` (${CHECKS.join('|')})$`] });
  expect(
    CHECKS.map((id) => run.check(id).result),
    run.output,
  ).toEqual(['pass', 'pass', 'pass']);
  expect(run.report.targets[0].facts.Agent).toContain('openclaw-acp');
});

test("a server that exits as it starts is named with its last output, and is no failure of the agent's", async () => {
  const run = await runCanary({
    files: { openclaw: '#!/bin/sh\necho "no $1 today" >&2\nexit 78\n' },
    config: { targets: { broken: { adapter: 'openclaw-acp', command: './openclaw acp' } } },
    args: ['-t', 'init.agent-info'],
  });
  expect(run.exitCode).toBe(1);
  expect(run.check('init.agent-info')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringContaining(
      'The server behind the agent exited with code 78. Its last output: no gateway today',
    ),
  });
});
