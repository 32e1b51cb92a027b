import { expect, test } from 'vitest';
import { withRealAgents } from '../support/real-agents.ts';
import { runCanary } from '../support/run-canary.ts';

const COMMANDS = { codex: 'codex-acp', claude: 'claude-agent-acp', gemini: 'gemini --acp' };

test('pinned agents finish two turns with no adapter', { timeout: 600_000 }, async (context) => {
  const names = Object.keys(COMMANDS);
  const run = await runCanary({
    ...withRealAgents(context, { CANARY_TARGET: names.join(',') }),
    config: { targets: Object.fromEntries(names.map((name) => [name, { command: COMMANDS[name] }])) },
    args: ['-t', 'turn.second$'],
  });
  const outcomes = run.report.targets.map(({ name, facts }) => [
    name,
    `${run.check('turn.second', name).result}: ${facts['Model reached']}`,
  ]);
  expect(Object.fromEntries(outcomes), run.output).toEqual({
    codex: expect.stringMatching(/^pass: By interception, at .*api\.openai\.com/),
    claude: 'pass: By the base URL variables',
    gemini: 'pass: By the base URL variables',
  });
});
