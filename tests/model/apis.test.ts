import { once } from 'node:events';
import { request } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { clients, eventsIn, shellTool, startModel } from './clients.ts';

const prompt = [{ user: 'Do GO' }];
const apis = Object.keys(clients);

describe.each(apis.flatMap((api) => [true, false].map((stream) => ({ api, stream }))))(
  '$api, stream $stream',
  (how) => {
    test('says the text, and records the request', async () => {
      const { model, ask } = await startModel(how);
      const turn = model.script('GO', [{ say: 'é🐤\n"x"\u2028' }]);
      expect(await ask(prompt)).toMatchObject({ text: 'é🐤\n"x"\u2028', finished: true, call: undefined });
      expect(turn.requests).toMatchObject([
        { ...how, model: 'm', tools: [{ name: 'bash' }], messages: [{ role: 'user', text: 'Do GO' }] },
      ]);
    });

    test('moves to the next step on a result, and gives a retry the same step', async () => {
      const { model, ask } = await startModel(how);
      const turn = model.script('GO', [
        { tool: { kind: 'shell', command: 'one' }, text: 'First.' },
        { tool: { kind: 'shell', command: 'two' } },
      ]);
      const first = await ask(prompt);
      expect(first).toMatchObject({ text: 'First.', call: { name: 'bash', input: { command: 'one' } } });
      const history = [...prompt, { call: first.call, result: 'r1' }];
      const second = await ask(history);
      expect(second.call.input).toEqual({ command: 'two' });
      expect(await ask(history)).toEqual(second);
      expect(turn.toolCalls.map(({ result }) => result)).toEqual(['r1', undefined]);
      expect((await ask([...history, { call: second.call, result: 'r2' }])).text).toBe('Done.');
      expect(turn.toolCalls.map(({ result }) => result)).toEqual(['r1', 'r2']);
    });

    test('holds the reply until it is released', async () => {
      const { model, ask } = await startModel(how);
      const turn = model.script('GO', [{ hold: 'start ', rest: 'end' }]);
      const reply = ask(prompt);
      await turn.held;
      turn.release();
      expect(await reply).toMatchObject({ text: 'start end', finished: true });
      expect(await Promise.race([turn.dropped, 'not dropped'])).toBe('not dropped');
    });

    test('notices that a held reply is dropped', async () => {
      const { model, ask } = await startModel(how);
      const turn = model.script('GO', [{ hold: '' }]);
      const cancel = new AbortController();
      const refused = expect(ask(prompt, { signal: cancel.signal })).rejects.toThrow('aborted');
      await turn.held;
      cancel.abort();
      await Promise.all([turn.dropped, refused]);
    });

    test('delivers the text, then cuts the connection before the finish marker', async () => {
      const { model, post, client } = await startModel(how);
      model.script('GO', [{ breakAfter: 'half a reply' }]);
      const { body } = await post(prompt);
      let received = '';
      const readAll = async () => {
        for await (const chunk of body) received += Buffer.from(chunk);
      };
      await expect(readAll()).rejects.toThrow('terminated');
      const events = eventsIn(received);
      expect(how.stream ? events.map(client.piece).join('') : received).toContain('half a reply');
      expect(events.some(client.finished)).toBe(false);
    });
  },
);

test.concurrent.for(apis.flatMap((api) => ['start ', ''].map((hold) => ({ api, hold }))))(
  '$api keeps streaming while the reply $hold is held',
  async ({ api, hold }, { expect, onTestFinished }) => {
    const { model, post, client } = await startModel({ api }, onTestFinished);
    const turn = model.script('GO', [{ hold, rest: 'end' }]);
    let received = '';
    const text = (): string => eventsIn(received).map(client.piece).join('');
    for await (const chunk of (await post(prompt)).body) {
      received += Buffer.from(chunk);
      if (text().includes('2, ')) turn.release();
    }
    expect(text()).toMatch(new RegExp(`^${hold}1, 2, (\\d+, )*end$`));
    const last = eventsIn(received).at(-1);
    expect(client.finished(last)).toBe(true);
    if (api === 'responses') expect(client.whole(last.response).text).toBe(text());
  },
);

test.each(apis)('%s streams text in several pieces of whole characters', async (api) => {
  const { model, ask } = await startModel({ api });
  model.script('GO', [{ say: '🐤🐤🐤🐤a' }]);
  expect((await ask(prompt)).pieces).toEqual(['🐤🐤', '🐤🐤', 'a']);
});

test.each([
  ['responses', 401, { error: { message: 'why', code: 'invalid_api_key' } }, null],
  ['chat', 500, { error: { message: 'why', type: 'server_error' } }, '10'],
  ['messages', 429, { type: 'error', error: { type: 'rate_limit_error', message: 'why' } }, '10'],
  ['gemini', 400, { error: { code: 400, message: 'why', status: 'INVALID_ARGUMENT' } }, null],
])('%s fails with %i in its own shape, on a retry too', async (api, status, body, retryAfter) => {
  const { model, post } = await startModel({ api });
  model.script('GO', [{ fail: status, message: 'why' }]);
  for (const response of [await post(prompt), await post(prompt)]) {
    expect([response.status, response.headers.get('retry-after-ms')]).toEqual([status, retryAfter]);
    expect(await response.json()).toMatchObject(body);
  }
});

test('responses: calls a raw-text tool that an input item offers in a namespace', async () => {
  const { model, post } = await startModel({ api: 'responses', stream: false });
  model.script('GO', [{ tool: { kind: 'write', path: 'a', content: 'b' } }]);
  const tools = [{ type: 'namespace', name: 'files', tools: [{ type: 'custom', name: 'apply_patch' }] }];
  const input = [
    { type: 'additional_tools', role: 'developer', tools },
    { role: 'user', content: 'GO' },
  ];
  const { output } = await (await post([], { tools: [], extra: { input } })).json();
  expect(output).toMatchObject([
    { type: 'custom_tool_call', namespace: 'files', name: 'apply_patch', input: expect.stringContaining('+b\n') },
  ]);
});

test('responses: follows a conversation that is sent as previous_response_id', async () => {
  const { model, post, ask } = await startModel({ api: 'responses', stream: false });
  const turn = model.script('GO', [{ tool: { kind: 'shell', command: 'ls' } }, { say: 'end' }]);
  const { id, output } = await (await post(prompt)).json();
  const input = [{ type: 'function_call_output', call_id: output[0].call_id, output: 'r' }];
  expect((await ask([], { extra: { previous_response_id: id, input } })).text).toBe('end');
  expect(turn.toolCalls[0].result).toBe('r');
});

test('messages: refuses a thread, which uses up no step', async () => {
  const { model, post, ask } = await startModel({ api: 'messages' });
  model.script('GO', [{ say: 'first' }]);
  const refused = await post(prompt, { extra: { thread: { type: 'create' } } });
  expect([refused.status, (await refused.json()).error.message]).toEqual([400, expect.stringMatching(/^thread:/)]);
  expect((await ask(prompt)).text).toBe('first');
});

test('answers model lists and token counts, which are not model requests', async () => {
  const { model, url } = await startModel();
  const json = async (path, method = 'GET') => (await fetch(url + path, { method })).json();
  expect((await json('/v1/models?limit=5')).data[0]).toMatchObject({ id: 'canary-model', object: 'model' });
  expect(await json('/v1/models/mine')).toMatchObject({ id: 'mine' });
  expect((await json('/v1beta/models')).models[0].name).toBe('models/canary-model');
  expect(await json('/v1/messages/count_tokens?beta=true', 'POST')).toEqual({ input_tokens: 10 });
  expect(await json('/v1beta/models/m:countTokens', 'POST')).toEqual({ totalTokens: 10 });
  expect(model.requests).toEqual([]);
});

test('refuses and logs an unknown route and a body that is not JSON', async () => {
  const lines = [];
  const { url } = await startModel({ log: (line) => lines.push(line) });
  expect((await fetch(`${url}/v1/embeddings`, { method: 'POST', body: '{}' })).status).toBe(404);
  expect((await fetch(`${url}/v1/messages`, { method: 'POST', body: '{' })).status).toBe(400);
  expect(lines).toEqual([
    'request POST /v1/embeddings: no such route',
    'request /v1/messages: the body is not a JSON object',
  ]);
});

test.for([
  [['mcp__a__ping', 'ping'], 'ping'],
  [['mcp__a__ping', 'sleeping'], 'mcp__a__ping'],
  [['mcp__a__ping', 'mcp__b__ping'], undefined],
  [['sleeping'], undefined],
])('among %j, a step that calls ping gets %s', async ([names, name]) => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [{ call: { name: 'ping', input: { times: 2 } } }]);
  const { call } = await ask(prompt, { tools: names.map((each) => ({ ...shellTool, name: each })) });

  expect(call && [call.name, call.input]).toEqual(name && [name, { times: 2 }]);
  expect(turn.problem?.kind).toBe(name ? undefined : 'no-tool');
});

test('as Mistral, reasoning is a kind of content, and the last chunk has the usage unasked', async () => {
  const { model, url, client } = await startModel();
  model.script('GO', [{ think: 'Hm', say: 'Yes', pieces: 1, usage: { input: 900 } }]);
  // fetch does not let a caller name the host.
  const sent = request(`${url}/v1/chat/completions`, { method: 'POST', headers: { host: 'api.mistral.ai' } });
  sent.end(JSON.stringify({ ...client.body(prompt, [shellTool], true), stream_options: undefined }));
  const [response] = await once(sent, 'response');

  const chunks = eventsIn(await readBody(response)).filter(({ choices }) => choices);
  expect(chunks.slice(1)).toMatchObject([
    { choices: [{ delta: { content: [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm' }] }] } }] },
    { choices: [{ delta: { content: 'Yes' } }] },
    { choices: [{ finish_reason: 'stop' }], usage: { prompt_tokens: 900 } },
  ]);
});
