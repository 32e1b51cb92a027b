import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REAL_AGENTS } from '../../scripts/real-agents.ts';
import { withRealAgents } from '../support/real-agents.ts';
import { REPO, runCanary } from '../support/run-canary.ts';

const files = {
  'vitest.config.ts': `import { canary } from ${JSON.stringify(join(REPO, 'index.ts'))};
export default canary({ suites: [{ id: 'flow', file: 'flow.canary.ts' }] });`,
  'flow.canary.ts': fs.readFileSync(join(import.meta.dirname, 'short-flow.canary.ts')),
};

// Codex does as much in acp/real-agents.test.ts.
test.for([
  ['agents', ['claude', 'gemini', 'opencode']],
  ['more-agents', REAL_AGENTS['more-agents']],
])(
  'with no credential, fixtures/%s finish two turns, a tool call and a cancel',
  { timeout: 900_000 },
  async ([pins, agents], context) => {
    const run = await runCanary({
      ...withRealAgents(context, {}, pins),
      command: ['run', '--project', 'flow'],
      config: { targets: Object.fromEntries(agents.map((adapter) => [adapter, { adapter }])) },
      files,
    });

    const results = agents.map((agent) => [agent, run.check('short flow', agent).result]);
    expect(results, run.output).toEqual(agents.map((agent) => [agent, 'pass']));
  },
);
