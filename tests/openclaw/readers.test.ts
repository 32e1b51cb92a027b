import { once } from 'node:events';
import { createServer } from 'node:net';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { secretsIn } from '../../harness/evidence/named-secrets.ts';
import { GatewayClient } from '../../harness/layers/openclaw/client.ts';
import { settingsFrom } from '../../harness/layers/openclaw/gateway/container-settings.ts';
import { adviceForError } from '../../harness/layers/openclaw/gateway/gotchas.ts';
import { driftIn } from '../../harness/layers/openclaw/protocol.ts';
import { resolveOpenclaw } from '../../harness/plan/openclaw.ts';
import { describeRate, rateOf } from '../../suites/openclaw/rate.ts';
import { makeFolder } from '../support/run-canary.ts';

const chat = (payload) => ({
  type: 'event',
  event: 'chat',
  payload: { runId: 'r', sessionKey: 'k', state: 'final', ...payload },
});

test.for([
  [chat({ state: 'done' }), 'payload.state', false],
  [chat({ runId: undefined }), 'payload.runId', true],
  [chat({ message: { role: 1 } }), 'payload.message.role', true],
  [chat({ runId: 'other', stopReason: 1 }), 'payload.stopReason', false],
  [{ type: 'res', id: '1', ok: true, payload: { status: 'started' } }, 'payload.runId', false],
  [{ type: 'res', id: '1', ok: false, error: 'no' }, 'error', false],
  ['not JSON', 'the whole frame', false],
])('drift in %j names %s', ([frame, field, stopsTheRun]) => {
  const drift = driftIn(frame, () => 'chat.send');
  expect(drift.field).toBe(field);
  expect(drift.message).toContain(field);
  expect(drift.concerns('r')).toBe(stopsTheRun);
});

test('new keys and new events are no drift, and no JSON makes the reader throw', () => {
  const check = (value) => {
    expect(driftIn(chat({ brandNew: value }), () => undefined)).toBeUndefined();
    expect(driftIn({ type: 'event', event: 'constructor', payload: value }, () => undefined)).toBeUndefined();
    for (const frame of [value, chat({ message: value })]) driftIn(frame, () => 'connect');
  };
  fc.assert(fc.property(fc.jsonValue(), check), { seed: 6, numRuns: 200 });
});

test("rates have Wilson's interval", () => {
  expect(describeRate(rateOf(5, 10))).toBe('5 of 10 (95% interval 23.7% to 76.3%)');
  expect(describeRate(rateOf(10, 10))).toBe('10 of 10 (95% interval 72.2% to 100%)');
  expect(describeRate(rateOf(0, 20))).toBe('0 of 20 (95% interval 0% to 16.1%)');
});

test.for([
  [[], {}, {}, { port: 18789, needsToken: true, token: undefined, modelPort: undefined }],
  [['-c', 'exec openclaw gateway --port=1234 --token "$T"'], { T: 'a=b' }, {}, { port: 1234, token: 'a=b' }],
  [['--auth', 'none'], { OPENCLAW_GATEWAY_PORT: '5' }, {}, { port: 5, needsToken: false }],
  [[], { OPENCLAW_GATEWAY_TOKEN: 'env' }, { gateway: { auth: { token: 'file' } } }, { token: 'file' }],
  [
    [],
    { T: 'env' },
    { gateway: { auth: { token: `\${T}` } }, agents: { entries: { oai: {} } } },
    { token: 'env', hasSecondAgent: true },
  ],
  [[], {}, { models: { providers: { canary: { baseUrl: 'http://127.0.0.1:9/v1' } } } }, { modelPort: undefined }],
  [[], {}, { mcp: { servers: { 'send-file': { url: 'http://localhost:9/mcp' } } } }, { mcpPort: 9 }],
])('a container with %j, %j and %j is read as %j', ([args, env, config, expected]) => {
  expect(settingsFrom(args, env, config)).toMatchObject(expected);
});

test("the secrets in a user's gateway config are found at any depth", () => {
  const config = { models: { providers: [{ apiKey: 'one', baseUrl: 'url', headers: null }] }, token: 'two' };
  expect(secretsIn(config)).toEqual(['one', 'two']);
});

test('a port that hangs up is named as a published one', async () => {
  const server = createServer((socket) => socket.once('data', () => socket.end())).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  await expect(GatewayClient.connect({ url: `ws://127.0.0.1:${server.address().port}` })).rejects.toThrow(
    /socket hang up.*published port/,
  );
});

test.for([
  ['non-loopback Control UI requires gateway.controlUi.allowedOrigins', '--bind loopback'],
  ['openclaw: Node 20.20.2: node:sqlite is unavailable; use 24.16+', 'newer Node'],
  ['You installed esbuild for another platform than the one you are using', 'another platform'],
  ['No route-compatible authentication source is configured for openai.', 'credentials'],
])('the output %j gets its advice', ([output, advice]) => {
  expect(adviceForError(output)).toContain(advice);
});

test('settings that cannot apply are refused, and shared ones add no row to other targets', () => {
  const root = makeFolder({ 'backend.mjs': '' });
  const [real, control, other] = [
    { speaks: ['openclaw'] },
    { speaks: ['acp', 'openclaw'], selfTest: true },
    { name: 'other' },
  ];
  const resolve = (adapter, settings, typed = {}, openclaw?) =>
    resolveOpenclaw(
      { adapter, settings, where: (key) => `targets.t.${key}` },
      { file: 'config', openclaw },
      { typed },
      { root, env: {} },
    );

  expect(
    resolve(real, { openclaw: { runs: 3 } }, { CANARY_BACKEND: 'backend.mjs' }, { runs: 9, auth: 'none' }),
  ).toEqual({
    runs: 3,
    auth: 'none',
    backend: `${root}/backend.mjs`,
  });
  for (const adapter of [control, other]) expect(resolve(adapter, {}, {}, { auth: 'none' })).toBeUndefined();
  expect(() => resolve(other, {}, { CANARY_ATTACH: 'box' })).toThrow(/CANARY_ATTACH .* CANARY_AGENT=openclaw/);
  expect(() => resolve(control, {}, { CANARY_ATTACH: 'box' })).toThrow('self-test');
  expect(() => resolve(real, { image: 'a', openclaw: { attach: 'box' } })).toThrow(
    /openclaw\.attach .* targets\.t\.image/,
  );
  expect(() => resolve(real, { openclaw: { backend: 'dist/gone.js' } })).toThrow(
    /targets\.t\.openclaw\.backend .* is not a file/,
  );
});
