// Agents that ignore the base URL variables, as targets of one run.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { REPO, runCanary } from '../support/run-canary.ts';

const AGENT = join(import.meta.dirname, 'provider-agent.mjs');
const agent = (...quirks) => ({ command: ['node', AGENT, ...quirks] });
const named = (...quirks) => ({ ...agent(...quirks), adapter: './named.ts' });
const ADAPTER = `export default {
  name: 'named',
  intercept: { authMethod: 'provider-key', answers: { 'GET *.provider.test/v1/me': { plan: 'pro' } } },
};`;

let run;
beforeAll(async () => {
  const targets = {
    login: agent('login'),
    'login-at-prompt': agent('login-at-prompt'),
    'own-key': agent('login', 'own-key'),
    'asks-for-model': agent('asks-for-model'),
    'asks-for-key': agent('asks-for-key'),
    'named-asks-for-key': named('asks-for-key'),
    unset: agent('unset'),
    'unset-model': agent('unset-model'),
    broken: agent('broken'),
    'named-unset': named('asks-for-model'),
    pins: agent('pins'),
    'own-api': agent('own-api'),
    explains: agent('explains'),
    account: agent('account'),
    'base-url': { command: ['node', join(REPO, 'fixtures/control-agent/main.mjs')] },
    named: named('account', 'login'),
    'named-pins': named('account', 'pins'),
    'named-own-api': named('own-api'),
  };
  run = await runCanary({
    config: { targets },
    files: { 'named.ts': ADAPTER },
    env: { CANARY_TARGET: Object.keys(targets).join(',') },
    args: ['-t', 'init.responds|turn.reply$|session.new$'],
  });
});

const targetNamed = (name) => run.report.targets.find((target) => target.name === name);
const rowOf = (name) => targetNamed(name).rows.find(({ id }) => id === 'acp');

test.for(['login', 'login-at-prompt', 'named'])('%s is logged in with the made-up key, and gets its turn', (name) => {
  expect(run.check('turn.reply', name).result).toBe('pass');
  expect(rowOf(name).changes).toEqual(['It was logged in with the made-up key, by the method provider-key']);
  expect(targetNamed(name).facts['Model reached']).toBe('By interception, at api.provider.test');
  expect(rowOf(name).refusedHosts).toEqual([]);
});

test("the key is also in a variable that has the program's name", () => {
  expect(run.check('turn.reply', 'own-key').result).toBe('pass');
  expect(rowOf('own-key').changes).toEqual([]);
});

test('an agent that exits and names a variable for its model is started again with it', () => {
  expect(run.check('turn.reply', 'asks-for-model').result).toBe('pass');
  expect(rowOf('asks-for-model').changes).toEqual([expect.stringContaining('OWN_MODEL is set to gpt-4o')]);
});

test('an agent with no adapter that refuses a session and names a variable is started again with it', () => {
  expect(run.check('turn.reply', 'asks-for-key').result).toBe('pass');
  expect(rowOf('asks-for-key').changes).toContainEqual(expect.stringContaining('MAKER_API_KEY is set to the made-up'));
  expect(run.check('session.new', 'named-asks-for-key').result).toBe('not-verified');
});

test('a session that is refused for want of a model is no failure, and one refused for another reason is', () => {
  expect(run.check('session.new', 'unset-model')).toMatchObject({
    result: 'not-verified',
    advice: expect.stringContaining('needs settings of its own. A made-up value in LARGE_API_KEY was not enough.'),
  });
  expect(run.check('session.new', 'broken').result).toBe('fail');
});

test('an exit for want of settings is a failure only under a named adapter', () => {
  expect(run.check('init.responds', 'unset')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringContaining('It said "No providers configured."'),
    advice: expect.stringContaining('init --agent'),
  });
  expect(run.check('init.responds', 'named-unset').result).toBe('fail');
});

test('an agent that reads the base URL variables is reported so', () => {
  expect(targetNamed('base-url').facts['Model reached']).toBe('By the base URL variables');
});

test.for([
  ['pins', 'turn.reply'],
  ['named-pins', 'session.new'],
])('%s rejects the certificate, which is no failure', ([name, check]) => {
  expect(run.check(check, name)).toMatchObject({
    result: 'not-verified',
    reason: expect.stringMatching(/rejected the certificate .* for api\.provider\.test, so it pins/),
  });
  expect(targetNamed(name).facts['Model reached']).toBeUndefined();
  expect(rowOf(name).refusedHosts).toEqual(['api.provider.test']);
});

test('with no turn, the message says what was seen, and how to draft an adapter', () => {
  const seen = 'an API that the scripted model does not speak, with POST api.provider.test/v1/talk.';
  expect(run.check('turn.reply', 'own-api')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringContaining(seen),
    advice: expect.stringContaining(`npx agent-canary init --agent provider-agent -- node ${AGENT} own-api`),
  });
  expect(run.check('turn.reply', 'named-own-api')).toMatchObject({
    result: 'fail',
    reason: expect.stringContaining(seen),
  });
});

test('a reply that no model gave is quoted, with the model that the session starts on', () => {
  const { result, reason } = run.check('turn.reply', 'explains');
  expect(result).toBe('not-verified');
  expect(reason).toContain('and the reply "Welcome! Run `setup` first."');
  expect(reason).toContain('starts on "small(provider)", one of 2 models');
});

test('an agent that needs an answer which nobody gave is Not verified, with the request', () => {
  expect(run.check('session.new', 'account')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringContaining('It was refused GET api.provider.test/v1/me.'),
    advice: expect.stringContaining('init --agent'),
  });
});
