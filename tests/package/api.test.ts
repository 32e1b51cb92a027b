import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { chooseLayers } from '../../harness/vitest/choose-layers.ts';
import { startLiveProvider } from '../acp/live-provider.ts';
import { REPO, runCanary } from '../support/run-canary.ts';

const SECRET = 'a-secret-of-the-suite';
const config = (options) => `import { canary } from ${JSON.stringify(join(REPO, 'index.ts'))};
export default canary(${JSON.stringify(options)});`;

const SUITE = `
import { describe } from 'vitest';
import { expect, test } from 'agent-canary/test';

test('matchers', async ({ agent, model, workspace }) => {
  model.next({ say: 'Hello.' });
  const turn = await agent.prompt('Greet.');
  expect.soft(turn).toReply('Goodbye');
  expect.soft(turn).toStopWith('refusal');
  expect.soft(turn).toHaveToldModel('never said');
  expect.soft(turn).toHaveAskedPermission();
  expect.soft(turn).toHaveUpdate('plan');
  await expect.soft(workspace).toHaveFile('absent.txt');
});
test('negations', async ({ agent, model, workspace }) => {
  model.next({ tool: { kind: 'write', path: workspace.path('a.txt'), content: 'A' } }, { say: 'Hello.' });
  const turn = await agent.prompt('Write.', { permission: 'allow' });
  expect.soft(turn).not.toReply(/hello/i);
  expect.soft(turn).not.toStopWith('end_turn');
  expect.soft(turn).not.toHaveToldModel('Write.');
  expect.soft(turn).not.toHaveAskedPermission();
  expect.soft(turn).not.toHaveUpdate('tool_call', { kind: 'edit' });
  await expect.soft(workspace).not.toHaveFile('a.txt', 'A');
});
test('frames', async ({ agent, model }) => {
  model.next({ say: 'Hi' });
  expect(await agent.prompt('Greet.')).toReply('Goodbye');
});
test('wrote', async ({ agent, model, workspace }) => {
  model.next({ tool: { kind: 'write', path: workspace.path('a.txt'), content: 'A' } });
  await agent.prompt('Write.', { permission: 'Allow' });
  await expect(workspace).not.toHaveFile('a.txt');
});
test('session', async ({ agent, workspace, model }) => {
  const { sessionId } = await agent.start({ client: 'bare' });
  await agent.prompt('Remember the lighthouse.');
  await agent.restart('kill');
  await agent.setMode('full-access');
  await agent.setModel('control-large');
  model.next({ tool: { kind: 'shell', command: 'echo made > b.txt' } });
  const turn = await agent.prompt('Go on.');
  expect(turn).toHaveToldModel('lighthouse');
  expect(turn.modelRequests[0].model).toBe('control-large');
  await expect(workspace).toHaveFile('b.txt', 'made');
  expect((await agent.request('_no/such', { sessionId })).error.code).toBe(-32601);
});
test('secret', ({ evidence }) => {
  evidence.secret('${SECRET.slice(0, 5)}' + '${SECRET.slice(5)}');
  const value = '${SECRET.slice(0, 5)}' + '${SECRET.slice(5)}';
  evidence.add('value', value);
  expect(value).toBe('another');
});
test('known', { knownFailures: [{ symptom: 'expected 1 to be 2', reason: 'Accepted' }] }, ({ evidence }) => {
  evidence.add('one', 1);
  expect(1).toBe(2);
});
test('mistyped kind', async ({ agent }) => expect(await agent.prompt('Hi.')).not.toHaveUpdate('toolcall'));
test('mistyped reason', async ({ agent }) => expect.soft(await agent.prompt('Hi.')).not.toStopWith('canceled'));
test('mistyped answer', async ({ agent }) => expect(await agent.prompt('Hi.', { permission: 'allowed' })).toReply('Done'));
test('mistyped option', async ({ agent }) => expect(await agent.prompt('Hi.', { permissions: 'allow' })).toReply('Done'));
test('not awaited', ({ workspace }) => void expect(workspace).toHaveFile('absent.txt'));
test('not awaited, and long over', async ({ agent, workspace }) => {
  expect(workspace).toHaveFile('absent.txt');
  await agent.prompt('Hi.');
});
test('resolves not awaited', ({ agent }) => void expect(agent.prompt('Hi.')).resolves.toReply('Goodbye'));
test('soft and not awaited', ({ workspace }) => void expect.soft(workspace).toHaveFile('absent.txt'));
test('failed before its await', async ({ workspace }) => {
  const checking = expect(workspace).toHaveFile('absent.txt');
  expect(1).toBe(2);
  await checking;
});
test('awaited and caught', ({ workspace }) => expect(expect(workspace).toHaveFile('absent.txt')).rejects.toThrow());
test('expects nothing', ({ evidence }) => evidence.add('one', 1));
test('saw nothing', () => expect(1).toBe(1));
test('own bug', () => undefined.length);
test('outside', ({ workspace }) => workspace.write('../../x', ''));
test('not applicable', ({ evidence }) => evidence.notApplicable('Not here.'));
test('no gateway', ({ discord }) => expect(discord).toBeDefined());
test('skips itself', ({ skip }) => skip('Later.'));
test('rejects', ({ workspace }) => expect(workspace.list()).rejects.toThrow());
test('snapshot', ({ evidence }) => (evidence.add('one', 1), expect(1).toMatchInlineSnapshot('2')));
test.for([1])('case %i', (one, { evidence }) => (evidence.add('one', one), expect(one).toBe(1)));
test.todo('todo');
describe('group', () => {
  test.extend({ who: async ({ target }, use) => use(target.name) })('extended', ({ who, evidence }) => {
    evidence.add('who', who);
    expect(who).toBe('control');
  });
});`;

describe("a user's suite", () => {
  let run;
  beforeAll(async () => {
    run = await runCanary({
      command: ['run', '--project', 'mine'],
      env: { CANARY_AGENT: 'control' },
      files: {
        'vitest.config.ts': config({ suites: [{ id: 'mine', file: 'a (1).ts' }] }),
        'a (1).ts': SUITE,
      },
    });
  });

  test.for([
    ['session', 'pass', 'expectations held'],
    ['group > extended', 'pass', 'expectation held'],
    ['not awaited', 'not-verified', 'Write `await expect(...)`. It failed with: Expected the workspace to have absent'],
    ['not awaited, and long over', 'not-verified', 'was not awaited'],
    ['resolves not awaited', 'not-verified', 'Write `await expect(...)`. It failed with: Expected the reply to hold'],
    ['soft and not awaited', 'fail', 'Expected the workspace to have absent.txt'],
    ['failed before its await', 'fail', 'expected 1 to be 2'],
    ['awaited and caught', 'pass', 'expectations held'],
    ['known', 'fail', 'expected 1 to be 2'],
    ['expects nothing', 'not-verified', 'expects nothing'],
    ['saw nothing', 'not-verified', 'saw nothing of the target'],
    ['mistyped kind', 'not-verified', 'Did you mean "tool_call"?'],
    ['mistyped reason', 'not-verified', 'Did you mean "cancelled"?'],
    ['mistyped answer', 'not-verified', 'Did you mean "allow"?'],
    ['mistyped option', 'not-verified', 'Did you mean "permission"?'],
    ['own bug', 'not-verified', ''],
    ['outside', 'not-verified', ''],
    ['skips itself', 'not-verified', 'Later.'],
    ['rejects', 'fail', 'instead of rejecting'],
    ['snapshot', 'fail', 'mismatched'],
    ['case 1', 'pass', 'expectation held'],
    ['todo', 'not-verified', ''],
    ['not applicable', 'not-applicable', 'Not here.'],
    ['no gateway', 'not-applicable', 'no chat gateway'],
  ])('%s is %s', ([id, result, reason]) => {
    expect(run.check(id)).toMatchObject({ result, reason: expect.stringContaining(reason) });
  });

  test.for(['matchers', 'negations'])('each of the six %s can fail', (id) => {
    expect(run.check(id).findings).toEqual(Array(6).fill(expect.stringMatching(/^Expected /)));
  });

  test('a failure shows its frames and its line, and fails the row and the run', () => {
    expect(run.output).toMatch(/Expected the reply to hold "Goodbye"\. It was "Hi"\.\n.*\n.*agent_message_chunk/);
    expect(run.output).toContain('a (1).ts:');
    expect(JSON.stringify(run.check('frames').evidence)).toContain('agent_message_chunk');
    expect(run.check('wrote').evidence[1].text).toContain('tool_call');
    expect(run.report.targets[0].rows.at(-1)).toMatchObject({ id: 'mine', result: 'fail' });
    expect(run.check('known').known).toMatchObject([{ reason: 'Accepted' }]);
    expect(run.exitCode).toBe(1);
  });

  test("the test's own mistakes are in the report, and its secret is nowhere", () => {
    const files = fs.readdirSync(run.out, { recursive: true }).map((file) => join(run.out, file));
    const written = files.filter((file) => fs.statSync(file).isFile()).map((file) => fs.readFileSync(file, 'utf8'));

    expect(JSON.stringify(run.report)).toMatch(/TypeError: Cannot read.*outside the workspace/);
    expect(run.check('secret').result).toBe('fail');
    expect([run.output, ...written].join()).not.toContain(SECRET);
  });
});

test('a suite that catches its errors gets no Pass, and a failing baseline does not block', async () => {
  const suite = `import { expect, test } from 'agent-canary/test';
test('caught', async ({ agent, workspace }) => {
  await agent.prompt('Hello.').catch(() => {});
  await expect(workspace).not.toHaveFile('x');
});
test('refused', async ({ agent, model, workspace }) => {
  model.next({ tool: { kind: 'write', path: workspace.path('x'), content: 'x' } });
  await agent.prompt('Write.');
  await expect(workspace).not.toHaveFile('x');
});`;
  const run = await runCanary({
    command: ['run', '--project', 'mine'],
    config: {
      targets: {
        now: { adapter: 'control', baseline: 'before' },
        before: { adapter: 'control', faults: ['permission.reject'] },
        modelless: { adapter: './modelless.ts', cannotCover: ['model'] },
      },
    },
    files: {
      'vitest.config.ts': config({ suites: [{ id: 'mine', file: 'a.ts' }] }),
      'a.ts': suite,
      'modelless.ts': `export default { name: 'x', command: ['node', '${REPO}/fixtures/control-agent/main.mjs'] };`,
    },
  });

  expect(run.check('caught', 'modelless').result).toBe('not-verified');
  expect(run.check('refused', 'now')).toMatchObject({ result: 'pass', baseline: { result: 'fail' } });
  expect(run.output).not.toContain('CheckFailed');
});

test('a matcher that cannot see a live model hides no failure before it', async ({ onTestFinished }) => {
  const key = 'made-up-live-key-5d1c0ffee77a';
  const provider = await startLiveProvider(key);
  onTestFinished(() => provider.close());
  const suite = `import { expect, test } from 'agent-canary/test';
for (const reason of ['end_turn', 'refusal']) {
  test(reason, async ({ agent }) => {
    const turn = await agent.prompt('Hello.');
    expect.soft(turn).toStopWith(reason);
    expect(turn).toHaveToldModel('Hello.');
  });
}`;
  const run = await runCanary({
    command: ['run', '--project', 'mine'],
    env: {
      CANARY_AGENT: 'control',
      CANARY_MODEL: 'live',
      OPENAI_API_KEY: key,
      OPENAI_BASE_URL: `http://127.0.0.1:${provider.port}/v1`,
    },
    files: { 'vitest.config.ts': config({ suites: [{ id: 'mine', file: 'a.ts' }] }), 'a.ts': suite },
  });

  expect([run.check('end_turn').result, run.check('refusal').result], run.output).toEqual(['not-applicable', 'fail']);
});

test.for([
  [[{ id: 'ACP', file: 'index.ts' }], 'which another row has'],
  [[{ id: 'my suite', file: 'index.ts' }], 'Give a name of letters'],
  [[{ id: 'mine' }], 'file is missing'],
  [[{ id: 'mine', file: '*.ts' }], 'not a pattern'],
  ['mine.ts', 'must be a list'],
])('the suites %j are refused', ([suites, message]) => {
  expect(() => chooseLayers({ suites }, [{ id: 'acp', file: 'index.ts', checks: {} }])).toThrow(message);
});
