import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeFolder, REPO, runCanary } from '../support/run-canary.ts';

test('an agent that allows one instance is one cause, with its error and a word on concurrency', async () => {
  // The first copy never gives the lock back, so that no timing decides which of the others start.
  const agent = `import { mkdirSync } from 'node:fs';
    Error.stackTraceLimit = 50;
    const deep = (levels) => (levels ? deep(levels - 1) : mkdirSync(process.env.TAKEN));
    deep(30);
    await import(${JSON.stringify(join(REPO, 'fixtures/control-agent/main.mjs'))});`;
  const run = await runCanary({
    args: ['-t', 'init.(responds|version-fallback|bare-client)'],
    files: { 'agent.mjs': agent },
    config: { targets: { mine: { command: 'node agent.mjs', env: { TAKEN: join(makeFolder(), 'taken') } } } },
  });
  expect(
    run.report.targets[0].causes.filter(({ kind }) => kind === 'failure'),
    run.output,
  ).toMatchObject([
    {
      checks: ['init.responds', 'init.version-fallback', 'init.bare-client'],
      advice: expect.stringContaining('set `concurrency: 1`'),
    },
  ]);
  expect(run.output).toMatch(/Its last stderr:\n(?: +\|.*\n)*? +\| Error: EEXIST/);
});
