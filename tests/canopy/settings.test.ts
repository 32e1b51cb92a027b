import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveSettings } from '../../harness/layers/canopy/shadow/settings.ts';
import { makeFolder } from '../support/run-canary.ts';

const KEY = 'made-up-key_0123456789';
const resolve = (options, files = {}, env = {}) =>
  resolveSettings({ agentId: 'a', ...options }, makeFolder(files), env);

test('key and config files work as people save them', () => {
  const encode = {
    plain: (text) => text,
    bom: (text) => `\uFEFF${text}`,
    utf16le: (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    utf16be: (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  };
  const saving = [fc.constantFrom(...Object.values(encode)), fc.constantFrom('', '\n', '\r\n', ' \r\n\r\n')];
  const property = fc.property(...saving, fc.constantFrom('', '/', '/api/v1/'), (encoded, ending, tail) => {
    const config = { base_url: `http://node.test:7770${tail}`, agent_handles: [' @bot '], unknown: 1, inbox_limit: 50 };
    const files = { key: encoded(KEY + ending), 'kit.json': encoded(JSON.stringify(config, null, 2) + ending) };
    expect(resolve({ apiKeyFile: 'key', config: 'kit.json' }, files)).toMatchObject({
      kind: 'live',
      key: KEY,
      baseUrl: 'http://node.test:7770',
      agentHandles: ['bot'],
      inboxLimit: 5,
    });
  });
  fc.assert(property, { seed: 7, numRuns: 40 });
});

test('the key comes from the flag, the file, the config or the environment, in that order', () => {
  const files = { key: 'from-file', 'kit.json': '{ "api_key": "from-config" }' };
  const env = { CANOPYKIT_API_KEY: 'from-env' };
  const options = [{ apiKey: 'from-flag' }, { apiKeyFile: 'key' }, { config: 'kit.json' }, {}];
  const keys = options.map((_, from) => resolve(Object.assign({}, ...options.slice(from)), files, env).key);
  expect(keys).toEqual(['from-flag', 'from-file', 'from-config', 'from-env']);
});

test.each([
  [{ apiKeyFile: 'absent' }, {}, 'api_key_unreadable'],
  [{ apiKeyFile: 'key' }, { key: '\r\n' }, 'api_key_missing'],
  [{ apiKeyFile: 'key' }, { key: `# my key\n${KEY}\n` }, 'api_key_invalid'],
  [{ baseUrl: 'node.test' }, {}, 'api_key_missing'],
])('%j with %j is %s', (options, files, errorClass) => {
  const settings = resolve(options, files);
  expect(settings.key.errorClass).toBe(errorClass);
  expect(settings.key.detail).not.toContain(KEY);
});

test('the fake runs only when nothing points at a node, and an empty secret does', () => {
  expect(resolve({}).kind).toBe('fake');
  expect(resolve({ fake: true, baseUrl: 'http://node.test' }).kind).toBe('fake');
  expect(resolve({}, {}, { CANOPYKIT_API_KEY: '' })).toMatchObject({ kind: 'live', baseUrl: 'http://localhost:7770' });
});

test('numbers are raised to their least values, as in the kit', () => {
  const settings = resolve({ polls: 0, pollInterval: -1, requestTimeout: 0, eventLimit: -5 });
  expect(settings).toMatchObject({ polls: 1, pollIntervalMs: 0, requestTimeoutMs: 100, eventLimit: 1 });
});

test.each([
  [{ allowWrites: true }, '', /both consent and a channel/],
  [{ testChannel: 'sandbox' }, '', /both consent and a channel/],
  [{ baseUrl: `ftp://me:${KEY}@node.test` }, '', /not a plain http/],
  [{ apiKey: KEY, agentId: ' ' }, '', /--agent-id/],
  [{ apiKey: KEY, faults: ['html'] }, '', /for the fake node/],
  [{ faults: ['htlm'] }, '', /Did you mean "html"/],
  [{ apiKey: KEY, watchedChannelIds: ['..'] }, '', /not a channel id/],
  [{ config: 'absent.json' }, '', /Cannot read the config file/],
  [{ config: 'kit.json' }, `{ "api_key": ${KEY} }`, /not valid JSON/],
  [{ config: 'kit.json' }, `{\n"api_key": "${KEY}",\n}`, /not valid JSON at line 3/],
  [{ config: 'kit.json' }, `"${KEY}"`, /one JSON object/],
  [{ config: 'kit.json' }, '{ "require_direct_address": "no" }', /require_direct_address is "no"/],
])('%j is refused, without the key in the message', (options, config, message) => {
  const attempt = () => resolve(options, { 'kit.json': config });
  expect(attempt).toThrow(message);
  expect(attempt).not.toThrow(KEY.slice(0, 8));
});
