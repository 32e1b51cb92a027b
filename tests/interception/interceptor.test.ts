import { once } from 'node:events';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import zlib from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { keyLogins } from '../../harness/acp/key-login.ts';
import { tlsObstacle } from '../../harness/acp/unreached-model.ts';
import { adapterSchema } from '../../harness/config/adapter-schema.ts';
import { startInterceptor } from '../../harness/fakes/interception/interceptor.ts';
import { startScriptedModel } from '../../harness/fakes/model/scripted-model.ts';
import { eventually } from '../runtime/contract.ts';

const HOST = 'api.provider.test';
const TOOLS = [{ type: 'function', name: 'run', function: { name: 'run' } }];
const PROMPT = JSON.stringify({ model: 'm', stream: true, tools: TOOLS, messages: [{ role: 'user', content: 'GO' }] });

async function start(answers = undefined) {
  const model = await startScriptedModel();
  const lines = [];
  const interceptor = await startInterceptor({ modelPort: model.port, answers, log: (line) => lines.push(line) });
  onTestFinished(() => Promise.all([interceptor.close(), model.close()]));
  const connect = (options = {}) =>
    tls.connect({
      host: '127.0.0.1',
      port: interceptor.port,
      servername: HOST,
      ca: interceptor.certificate,
      ...options,
    });

  /** Each gives the status, the body as a stream, and a way to drop the request. */
  const clients = {
    async 'HTTP/1.1'(path, body, headers = {}) {
      const options = { method: body ? 'POST' : 'GET', headers, createConnection: () => connect() };
      const request = https.request(`https://${HOST}${path}`, options).end(body);
      const [reply] = await once(request, 'response');
      return { status: reply.statusCode, body: reply, drop: () => request.destroy() };
    },
    async 'HTTP/2'(path, body, headers = {}) {
      const session = http2.connect(`https://${HOST}`, { createConnection: () => connect({ ALPNProtocols: ['h2'] }) });
      session.on('error', () => {});
      const stream = session.request({ ':path': path, ':method': body ? 'POST' : 'GET', ...headers }).end(body);
      const [head] = await once(stream, 'response');
      return { status: head[':status'], body: stream, drop: () => stream.close(http2.constants.NGHTTP2_CANCEL) };
    },
  };
  return { model, interceptor, lines, connect, clients };
}

describe.for(['HTTP/1.1', 'HTTP/2'])('over %s', (version) => {
  test('a prompt to any host gets the scripted reply, with its headers seen by the model', async () => {
    const { model, clients, interceptor } = await start();
    model.script('GO', [{ say: 'scripted' }]);
    const reply = await clients[version]('/any/v1/chat/completions', PROMPT, { authorization: 'Bearer k' });
    expect(await text(reply.body)).toMatch(/\[DONE\]\s+$/);
    expect(model.requests[0].headers).toMatchObject({ host: expect.stringContaining(HOST), authorization: 'Bearer k' });
    expect([...interceptor.traffic.modelHosts]).toEqual([HOST]);
  });

  test('a held reply streams, and the model sees a cancel', async () => {
    const { model, clients } = await start();
    const turn = model.script('GO', [{ hold: 'so far' }]);
    const reply = await clients[version]('/v1/chat/completions', PROMPT);
    await once(reply.body, 'data');
    reply.body.on('error', () => {});
    reply.drop();
    await turn.dropped;
  });

  test('a reply that the model cuts off does not look complete', async () => {
    const { model, clients } = await start();
    model.script('GO', [{ breakAfter: 'half' }]);
    await expect(text((await clients[version]('/v1/chat/completions', PROMPT)).body)).rejects.toThrow();
  });
});

test.for([
  ['gzip', zlib.gzipSync],
  ['deflate', zlib.deflateSync],
  ['BR', zlib.brotliCompressSync],
  ...(zlib.zstdCompressSync ? [['zstd', zlib.zstdCompressSync]] : []),
])('a body in %s is read', async ([encoding, compress]) => {
  const { model, clients } = await start();
  const turn = model.script('GO', [{ say: 'scripted' }]);
  await clients['HTTP/2']('/v1/chat/completions', compress(PROMPT), { 'content-encoding': encoding });
  expect(turn.requests).toHaveLength(1);
});

test.for([
  ['/v1/models', undefined, {}, 200, 'answered'],
  ['/api/models/a-hub', undefined, {}, 404, 'refused'],
  ['/channels/1/messages', '{"content":"hello"}', {}, 404, 'refused'],
  ['/v1/talk', PROMPT, {}, 404, 'unknown prompt'],
  ['/v1/messages', PROMPT, { 'content-encoding': 'gzip' }, 400, 'refused, because incorrect header check'],
  ['/v1/messages', PROMPT, { 'content-encoding': 'lzma' }, 400, 'refused, because its body is compressed with lzma'],
])('%s is no prompt for the model (%#)', async ([path, body, headers, status, outcome]) => {
  const { model, clients, lines } = await start();
  expect((await clients['HTTP/1.1'](`${path}?key=secret`, body, headers)).status).toBe(status);
  expect(lines).toEqual([expect.stringContaining(`${HOST}${path}: ${outcome}`)]);
  expect(model.requests).toEqual([]);
});

test("an adapter's answers come first, and one that throws is told of", async () => {
  const { clients, lines } = await start({
    'get API.provider.test/v1/models': { own: true },
    'POST *.test/echo/*': async (request) => new Response(await request.text(), { status: 201 }),
    'api.provider.test/broken': () => JSON.parse('{'),
    'apiXprovider.test/*': { wrong: true },
  });
  const ask = async (...request) => {
    const { status, body } = await clients['HTTP/2'](...request);
    return [status, await text(body)];
  };
  expect(await ask('/v1/models?page=1')).toEqual([200, '{"own":true}']);
  expect(await ask('/echo/a/b', 'said')).toEqual([201, 'said']);
  expect((await ask('/echo/a'))[0]).toBe(404);
  expect((await ask('/broken'))[0]).toBe(400);
  expect(lines.at(-1)).toMatch(/broken: refused, because .*JSON/);
});

test.for([
  [{ answers: { 'https://a.test/me': {} } }, 'GET api.example.com/v1/me'],
  [{ answers: { 'a.test/me': 'text' } }, 'Give JSON'],
  [true, 'object'],
])('intercept: %j is refused', ([intercept, message]) => {
  expect(JSON.stringify(adapterSchema.safeParse({ name: 'a', intercept }).error.issues)).toContain(message);
});

test('a host is distrusted only while no certificate has been accepted', async () => {
  const { interceptor, connect, clients } = await start();
  await once(connect({ servername: 'pinned.test', ca: [] }), 'error');
  expect(interceptor.traffic.distrustedHosts()).toEqual(['pinned.test']);
  await clients['HTTP/1.1']('/');
  expect(interceptor.traffic.distrustedHosts()).toEqual([]);
  expect(interceptor.traffic.silentHosts()).toEqual(['pinned.test']);
});

test('a handshake that times out is not taken for a rejected certificate', async () => {
  const { interceptor, connect } = await start();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  // A client that says hello, and never gets round to reading the answer.
  const wire = net.connect(interceptor.port, '127.0.0.1');
  const socket = new Duplex({ read() {}, write: (bytes, _, done) => wire.write(bytes, done) });
  connect({ socket }).on('error', () => {});
  await once(wire, 'data');
  vi.advanceTimersByTime(5000);
  await once(wire.end(), 'close');

  const agent = { prepared: { traffic: interceptor.traffic, model: { requests: [] } } };
  expect(interceptor.traffic.distrustedHosts()).toEqual([]);
  expect(tlsObstacle(agent)).toMatchObject({
    result: 'not-verified',
    trouble: true,
    reason: expect.stringContaining(`handshake for ${HOST} was slow`),
  });
});

test('Responses over a WebSocket continue from the last response, and closing it cancels', async () => {
  const { model, connect } = await start();
  const socket = new WebSocket(`wss://${HOST}/v1/responses`, { createConnection: () => connect() });
  const events = [];
  socket.on('message', (data) => events.push(JSON.parse(data)));
  await once(socket, 'open');
  const create = (content, more) =>
    socket.send(
      JSON.stringify({
        type: 'response.create',
        model: 'm',
        store: false,
        tools: TOOLS,
        input: [{ role: 'user', content }],
        ...more,
      }),
    );
  const completed = async (count) => {
    const all = () => events.filter(({ type }) => type === 'response.completed');
    await eventually(() => expect(all()).toHaveLength(count));
    return { previous_response_id: all().at(-1).response.id };
  };

  create('warm', { generate: false });
  model.script('ONE', [{ say: 'first' }]);
  create('ONE', await completed(1));
  const turn = model.script('TWO', [{ hold: 'so far' }]);
  const previous = await completed(2);
  create('TWO', { previous_response_id: 'resp_other' });
  create('TWO', previous);
  await turn.held;
  expect(turn.requests[0].messages.map((message) => message.text)).toEqual(['warm', 'ONE', 'first', 'TWO']);
  await eventually(() => expect(events.map(({ error }) => error?.code)).toContain('previous_response_not_found'));
  socket.terminate();
  await turn.dropped;
});

test('only logins that take a key and need no person are tried', () => {
  const authMethods = [
    { id: 'chatgpt', name: 'Login with ChatGPT' },
    { id: 'openai-api-key', name: 'Use OPENAI_API_KEY' },
    { id: 'a', name: 'API Key' },
    { id: 'b', name: 'Provider', type: 'env_var' },
    { id: 'c', name: 'Enter an API key', type: 'terminal' },
    { id: 'd', name: 'Enter an API key', _meta: { 'terminal-auth': {} } },
    { id: 'e', name: 'Get an API key in the browser' },
    null,
  ];
  expect(keyLogins({ authMethods })).toEqual(['openai-api-key', 'a', 'b']);
});
