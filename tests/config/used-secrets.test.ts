import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeCommand } from '../../harness/plan/image/agent-command.ts';
import { resolveCommand } from '../../harness/runtime/command/resolve-command.ts';
import { expectMasked, outputsOf, plant, SPILL } from '../support/plant.ts';
import { makeFolder, REPO, runCanary } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';

const SECRETS = plant('MY_API_KEY', 'GH_PAT', 'SCRIPT_TOKEN', 'OLD_TOKEN', 'GATEWAY_SECRET');
const { MY_API_KEY } = SECRETS;

function resolve(command, scripts = {}) {
  const root = makeFolder({ 'package.json': JSON.stringify({ scripts }), 'agent.js': '' });
  const env = { PATH: process.env.PATH, HOME: root, MAX_TOKENS: '128000', DB_PASSWORD: 'agent.js', ...SECRETS };
  return resolveCommand(command, { root, env, where: 'command' });
}

test.for([
  ['node agent.js -k $MY_API_KEY -n $MAX_TOKENS'],
  [`node agent.js "--url=wss://host/$\{MY_API_KEY}"`],
  ['A=$MY_API_KEY npm start', { start: 'node agent.js $A' }],
  ['npm start', { start: 'npm run inner', inner: 'B=$MY_API_KEY node agent.js' }],
  [['node', 'agent.js', '-k', MY_API_KEY]],
])('%j takes in one secret', async ([command, scripts]) => {
  expect((await resolve(command, scripts)).secrets).toEqual([MY_API_KEY]);
});

test.for([
  ['$MY_API_KEY agent'],
  ['node $MY_API_KEY'],
  ['npm run $MY_API_KEY'],
  ['npm start', { prestart: 'echo $MY_API_KEY; false', start: 'node agent.js' }],
])('the refusal of %j does not quote the secret', async ([command, scripts]) => {
  const { name, message } = await resolve(command, scripts).catch((error) => error);
  expect([name, message]).toEqual(['UsageError', expect.stringContaining('[REDACTED]')]);
  expect(message).not.toContain(MY_API_KEY);
});

test("an image's command is shown as written, however short the secret", () => {
  expect(describeCommand(['agent', '-k', '1234'], { command: 'agent -k $PIN_KEY' }, { PIN_KEY: '1234' })).toEqual({
    commandLine: 'agent -k $PIN_KEY',
    secrets: ['1234'],
  });
});

test('init writes no expanded secret into an adapter', async () => {
  const cwd = makeFolder();
  const { exitCode, stdout, stderr } = await runCli(['init', '--agent', 'mine', '--', 'node -k $MY_API_KEY'], {
    cwd,
    env: SECRETS,
  });
  expect([exitCode, stdout, readdirSync(cwd)]).toEqual([2, '', []]);
  expect(stderr).toContain('A key or token would be written into the adapter');
});

test('no output holds what was expanded into the command of a target, its baseline or its gateway', async () => {
  const spilling = (program) => `
    import { spelled } from ${SPILL};
    const [label, secret] = process.argv.splice(2, 2);
    console.error(spelled(label, secret), spelled('variable', process.env.A), ...process.argv.slice(2));
    await import('${REPO}/fixtures/${program}/main.mjs');`;
  const run = await runCanary({
    command: ['run', '--project', 'acp', '--project', 'discord', '-t', 'turn.reply|mention.one-reply'],
    files: {
      'agent.mjs': spilling('control-agent'),
      'bridge.mjs': spilling('control-bridge'),
      'package.json': JSON.stringify({ type: 'module', scripts: { start: 'node agent.mjs script $SCRIPT_TOKEN' } }),
    },
    config: { gateway: { adapter: 'control', command: 'node bridge.mjs gateway $GATEWAY_SECRET' } },
    env: {
      ...SECRETS,
      CANARY_AGENT: 'control',
      CANARY_COMMAND: 'A=$GH_PAT npm start -- -k $MY_API_KEY',
      CANARY_BASELINE_COMMAND: 'node agent.mjs baseline $OLD_TOKEN',
    },
  });
  expectMasked(outputsOf(run), SECRETS, ['script', 'variable', 'baseline', 'gateway', '-k']);
});
