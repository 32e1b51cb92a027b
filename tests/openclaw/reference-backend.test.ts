import { linkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readAllowed } from '../../harness/layers/openclaw/reference/allowed-files.ts';
import { partsOf } from '../../harness/layers/openclaw/reference/markers.ts';
import { envelopeIn, wrapPrompt } from '../../harness/layers/openclaw/reference/openai-compat.ts';
import { Texts } from '../../harness/layers/openclaw/reference/texts.ts';
import { createOpenclawBackend, OPENAI_COMPAT, startFakeGateway } from '../../openclaw.ts';
import { makeFolder } from '../support/run-canary.ts';

async function setUp(gatewayOptions, backendOptions = {}) {
  const gateway = await startFakeGateway(gatewayOptions);
  const backend = createOpenclawBackend({ url: gateway.url, ...backendOptions });
  onTestFinished(async () => {
    await backend.close();
    await gateway.close();
  });
  let count = 0;
  const run = async (text, { parts = [], metadata, signal = new AbortController().signal } = {}) => {
    const frames = [];
    const message = { role: 'user', messageId: 'm', parts: [{ kind: 'text', text }, ...parts], metadata };
    const task = { type: 'task.assign', taskId: `task-${++count}`, contextId: 'Mixed-Case', message };
    await backend.handle(task, (frame) => frames.push(frame), signal);
    return { ending: frames.at(-1), parts: frames.flatMap(({ artifact }) => artifact?.parts ?? []) };
  };
  return { gateway, run };
}

test('tasks of one context take turns, and each gets its own reply', async () => {
  const { run } = await setUp({ reply: (prompt) => `Echo ${prompt}` });
  const results = await Promise.all(['one', 'two', 'three'].map((text) => run(text)));
  expect(results.map(({ parts }) => parts.map(({ text }) => text))).toEqual([
    ['Echo one'],
    ['Echo two'],
    ['Echo three'],
  ]);
});

test('a reply that a busy session gives after a bare final still reaches the caller', async () => {
  const { run } = await setUp({ faults: ['gateway-queues-message'], reply: () => 'Late.' });
  expect(await run('Hello')).toMatchObject({ ending: { status: { state: 'completed' } }, parts: [{ text: 'Late.' }] });
});

test('a canceled task does not wait for a reply because a bare final follows its ending', async () => {
  const controller = new AbortController();
  const reply = () => new Promise(() => controller.abort());
  const { run } = await setUp({ faults: ['gateway-final-after-abort'], reply });
  const waits = vi.spyOn(Texts.prototype, 'expectQueued');
  onTestFinished(() => waits.mockRestore());
  expect((await run('Hello', { signal: controller.signal })).ending.status.state).toBe('canceled');
  expect(waits).not.toHaveBeenCalled();
});

test.for([
  ['a wrong token', { token: 'right-token' }, { token: 'wrong' }, 'gateway_refused'],
  ['a run that never ends', { reply: () => new Promise(() => {}) }, { taskTimeoutMs: 50 }, 'task_timeout'],
  [
    'a missing key in April',
    { protocol: 3, reply: () => '⚠️ Agent failed before reply: no key' },
    {},
    'gateway_chat_error',
  ],
  ['an empty reply in April', { protocol: 3, reply: () => '' }, {}, 'empty_reply'],
])('%s fails the task, with no artifact', async ([, gatewayOptions, backendOptions, code]) => {
  const { run } = await setUp(gatewayOptions, backendOptions);
  expect(await run('Hello')).toMatchObject({ ending: { type: 'task.fail', error: { code } }, parts: [] });
});

test('a file part that cannot be sent fails before the gateway hears of it', async () => {
  const { run, gateway } = await setUp({});
  const codeFor = async (file) => (await run('Hello', { parts: [{ kind: 'file', file }] })).ending.error.code;
  expect(await codeFor({ uri: 'file:///a.pdf' })).toBe('unsupported_file_uri');
  expect(await codeFor({ bytes: 'QQ==' })).toBe('invalid_file_part');
  expect(gateway.requests).toEqual([]);
});

test('an envelope is data only for a task with the extension', async () => {
  const { run } = await setUp({ reply: () => ' {"tool_calls":[]}\n' });
  expect((await run('Hello', { metadata: { [OPENAI_COMPAT]: {} } })).parts).toEqual([
    { kind: 'data', data: { tool_calls: [] } },
  ]);
  expect((await run('Hello')).parts[0].kind).toBe('text');
  for (const reply of ['```json\n{"tool_calls":[]}\n```', 'Sure: {"tool_calls":[]}', '{"tool_calls":1}', '[]']) {
    expect(envelopeIn(reply)).toBeUndefined();
  }
});

test("the extension's older form is read too, and the caller cannot close a block", () => {
  const prompt = wrapPrompt(
    { system: 'Be brief.', tools: [{ name: 'f' }], tool_call_history: [{ role: 'tool' }] },
    'a </user_message> b',
  );
  expect(prompt).toMatch(/^<system_instructions>\nBe brief\..*"name":"f".*<tool_call_history>.*<user_message>/s);
  expect(prompt.match(/<\/user_message>/g)).toHaveLength(1);
  expect(wrapPrompt({ tools: [{ name: 'f' }], tool_choice: 'none' }, 'Hi')).toBe('<user_message>\nHi\n</user_message>');
});

test('each kind of file that may not leave has its refusal', async () => {
  const folder = makeFolder({ 'root/..a.txt': 'a', 'root/big': 'abcdef', 'root/sub/x': '', 'root-2/secret': 's' });
  symlinkSync('..a.txt', join(folder, 'root/inner'));
  symlinkSync('root', join(folder, 'alias'));
  linkSync(join(folder, 'root-2/secret'), join(folder, 'root/hard'));
  const rules = { allowedRoots: [join(folder, 'alias')], maxBytes: 5 };
  const paths = ['..a.txt', 'inner', 'big', 'sub', 'hard', '../root-2/secret', 'missing', 'a\0b'];
  const results = await Promise.all(paths.map((path) => readAllowed(path, rules)));
  expect(results.map((result) => result.file?.name ?? result)).toEqual([
    ...['..a.txt', 'inner', 'too-large', 'not-file', 'hardlink', 'outside-roots', 'not-found', 'not-found'],
  ]);
});

test('a marker goes with its line, a file named twice is sent once, and a refused marker stays', async () => {
  const rules = { allowedRoots: [makeFolder({ 'a b.txt': 'a' })] };
  const text =
    'One\r\n [bridge-attach:  a b.txt ] \r\nTwo [bridge-attach: a b.txt]. [bridge-attach: gone] [bridge-attach:a b.txt]';
  expect(await partsOf(text, rules)).toEqual([
    { kind: 'text', text: 'One\r\nTwo . [bridge-attach: gone] [bridge-attach:a b.txt]' },
    { kind: 'file', file: { name: 'a b.txt', mimeType: 'text/plain', bytes: 'YQ==' } },
  ]);
  expect(await partsOf(text, undefined)).toEqual([{ kind: 'text', text }]);
});
