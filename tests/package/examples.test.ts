import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPO, runCanary } from '../support/run-canary.ts';
import { example, exampleSuites, fromClone, MY_AGENT } from './examples.ts';

test('the manual shows each example as it is', () => {
  const manual = fs
    .readdirSync(join(REPO, 'docs'))
    .filter((page) => page.endsWith('.md'))
    .map((page) => fs.readFileSync(join(REPO, 'docs', page), 'utf8'));
  const blocks = [...manual.join('\n').matchAll(/^<!-- examples\/(\S+) -->\n```\w+\n(.*?)^```$/gms)];

  expect(blocks.length).toBeGreaterThanOrEqual(5);
  for (const [, file, shown] of blocks) expect(shown, 'Run: npx tsx scripts/write-examples.ts').toBe(example(file));
});

test("the README's suite passes on the control agent, and fails on one that ignores a refusal", async () => {
  const [, suite] = /^```ts\n(.*?)^```$/ms.exec(fs.readFileSync(join(REPO, 'README.md'), 'utf8'));
  const run = await runCanary({
    command: ['run', '--project', 'rules'],
    config: {
      targets: { sound: { adapter: 'control' }, faulty: { adapter: 'control', faults: ['permission.reject'] } },
    },
    files: { ...exampleSuites(), 'canary/rules.canary.ts': suite },
  });

  expect(run.check('a refused write leaves no file', 'sound').result).toBe('pass');
  expect(run.check('a refused write leaves no file', 'faulty').reason).toContain('not to have deploy.sh');
});

test('the example suites get their rows, on the example adapter and on the control agent', async () => {
  const run = await runCanary({
    command: ['run', '--project', 'rules', '--project', 'services'],
    files: {
      ...exampleSuites(),
      'canary.config.ts': example('canary.config.ts'),
      'node_modules/.bin/my-agent': MY_AGENT,
    },
  });

  expect(run.exitCode, run.output).toBe(0);
  const results = run.report.targets.map(({ checks }) =>
    checks.filter(({ layer }) => ['rules', 'services'].includes(layer)).map(({ result }) => result),
  );
  expect(results, run.output).toEqual([
    ['pass', 'pass', 'pass', 'not-applicable', 'pass'],
    ['pass', 'pass', 'pass', 'pass', 'pass'],
  ]);
  expect(fs.readFileSync(join(run.out, 'report.md'), 'utf8')).toMatch(
    /\| House rules \| [^|]+ \|\n.*(\n.*\| Pass \| Pass \|$){2}/m,
  );
});

test("the example gateway suite passes, and what a script throws is only its own test's mistake", async () => {
  const suite = `${example('canary/gateway.canary.ts')}
test('mistyped', async ({ discord, scriptedAgent }) => {
  scriptedAgent.script('Hello', (prompt) => prompt.reply('Hi'));
  expect(await discord.mention('Hello.')).toReply('Hi');
});`;
  const run = await runCanary({
    command: ['run', '--project', 'gateway'],
    env: { CANARY_AGENT: 'control', CANARY_GATEWAY: 'control' },
    files: { ...exampleSuites(), 'canary/gateway.canary.ts': suite },
  });

  expect(run.check('a quota error reaches the thread').result, run.output).toBe('pass');
  expect(run.check('a thread outlives its agent').result).toBe('pass');
  expect(run.check('mistyped')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringContaining('prompt.reply is not a function'),
  });
  expect(run.exitCode).toBe(1);
});

test.concurrent("beside a user's projects, a run of only theirs starts no target and writes no report", async () => {
  const run = await runCanary({
    command: ['run', '--project', 'unit'],
    env: { CANARY_COMMAND: 'no-such-agent' },
    files: {
      'vitest.config.ts': fromClone(example('beside/vitest.config.ts')),
      'src/a.test.ts': "import { test } from 'vitest';\ntest('theirs', () => {});",
    },
  });

  expect(run.output).toMatch(/Tests +1 passed/);
  expect(run.exitCode).toBe(0);
  expect(fs.existsSync(run.out)).toBe(false);
});

test.concurrent("beside a config with no projects, the user's tests keep their settings and stay out of the report", async () => {
  const run = await runCanary({
    command: ['run', '--project', 'default', '--project', 'rules'],
    env: { CANARY_AGENT: 'control' },
    files: {
      'vitest.config.ts': fromClone(`import { canary } from 'agent-canary/vitest';
export default canary({
  suites: [{ id: 'rules', file: 'rules.canary.ts' }],
  beside: { define: { ANSWER: 42 }, test: { globals: true, globalSetup: 'setup.ts', maxWorkers: 1 } },
});`),
      'rules.canary.ts': example('canary/rules.canary.ts'),
      'setup.ts': "export default () => console.log('their setup');",
      'a.test.ts': "test('theirs', () => expect(ANSWER).toBe(42));",
    },
  });

  expect(run.output).toMatch(/Tests +3 passed/);
  expect(run.output.match(/their setup/g)).toHaveLength(1);
  expect(run.exitCode).toBe(0);
  expect(JSON.stringify(run.report)).not.toContain('theirs');
  expect(run.output).toContain('Self-test passed.');
});

test.concurrent.for([
  ['a failure', "throw new Error('theirs')"],
  ['an unhandled error', "Promise.reject(new Error('theirs')); await new Promise(setImmediate)"],
])("%s in the user's own tests is said to give the exit code, and costs no Pass", async ([, body]) => {
  const run = await runCanary({
    command: ['run', '--project', 'default', '--project', 'mine'],
    env: { CANARY_AGENT: 'control' },
    files: {
      'vitest.config.ts': fromClone(`import { canary } from 'agent-canary/vitest';
export default canary({ suites: [{ id: 'mine', file: 'mine.ts' }], beside: {} });`),
      'mine.ts': `import { expect, test } from 'agent-canary/test';
test('empty', async ({ workspace }) => expect(await workspace.list()).not.toContain('x'));`,
      'a.test.ts': `import { test } from 'vitest';\ntest('theirs', async () => { ${body}; });`,
    },
  });

  expect([run.exitCode, run.report.ok, run.check('empty').result], run.output).toEqual([1, true, 'pass']);
  expect(run.output).toContain('The exit code comes from tests outside it');
  expect(run.output).not.toContain('Self-test passed');
});
