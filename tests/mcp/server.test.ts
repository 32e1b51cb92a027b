import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { startMcpServer } from '../../harness/fakes/mcp/mcp-server.ts';
import { openRuntime } from '../../harness/runtime/open-runtime.ts';
import { needsTestBed, useTestBed } from '../support/test-bed.ts';

const LIMIT_MS = 60_000;
const bed = useTestBed();
const byName = (pairs) => Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
const ask = (words) => ({ name: 'canary_echo', arguments: words });

async function environmentOf(opening) {
  const runtime = await opening;
  onTestFinished(() => runtime.close());
  return runtime.open('mcp');
}

const here = async () => environmentOf(openRuntime(await bed.run(), { model: 'scripted' }, 'test'));

async function start(environment, options) {
  const mcp = await startMcpServer(environment, options);
  onTestFinished(mcp.close);
  return mcp;
}

/** Does with an entry what an agent should. */
async function connect(environment, { type, url, headers, command, args, env }) {
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  if (type) {
    const Transport = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
    const transport = new Transport(new URL(url), { requestInit: { headers: byName(headers) } });
    await client.connect(transport);
    return { client, leave: () => (type === 'sse' ? client.close() : transport.terminateSession()) };
  }
  const child = await environment.spawn([command, ...args], { env: byName(env) });
  // The client's own stdio transport cannot start a process in a pod. This one takes streams, and frames them alike.
  await client.connect(new StdioServerTransport(child.stdout, child.stdin));
  async function leave() {
    child.stdin.end();
    expect((await child.exited).code).toBe(0);
  }
  return { client, leave };
}

async function expectServes(environment, options, origin) {
  const mcp = await start(environment, options);
  const [first, second] = [await connect(environment, mcp.entry), await connect(environment, mcp.entry)];
  const { tools } = await first.client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['canary_ping', 'canary_echo']);
  expect(JSON.stringify([tools, mcp.entry])).not.toContain(mcp.secret);

  const words = 'é 答え\n"\\n" $HOME ';
  expect(await second.client.callTool(ask({ text: words, count: 2 }))).toEqual({
    content: [{ type: 'text', text: `${mcp.secret} ${words} ${words}` }],
    isError: false,
  });
  expect((await first.client.callTool(ask({ text: 'a', fail: true }))).isError).toBe(true);
  expect(JSON.stringify(await first.client.callTool(ask({ text: 1 })))).not.toContain(mcp.secret);
  expect(mcp.calls.map((call) => [call.arguments, mcp.connections.indexOf(call.connection)])).toEqual([
    [{ text: words, count: 2 }, 1],
    [{ text: 'a', fail: true }, 0],
    [{ text: 1 }, 0],
  ]);
  expect(mcp.received[0].method).toBe('initialize');

  await first.leave();
  await mcp.until(() => mcp.connections[0].closed, LIMIT_MS);
  expect(mcp.connections).toMatchObject([true, false].map((closed) => ({ ...origin, initialized: true, closed })));
  return mcp;
}

const started = { env: { TOKEN: "it's a=b" }, args: ['one two', ''] };

test('over stdio, it serves each start and records its variables and arguments', async () => {
  await expectServes(await here(), started, started);
});

test.each(['http', 'sse'])('over %s, it serves each session and records its headers', async (transport) => {
  const headers = { 'x-token': 'a b' };
  const mcp = await expectServes(await here(), { transport, headers: { 'X-Token': 'a b' } }, { headers });
  expect(mcp.calls[0].headers).toMatchObject(headers);
});

test('a variable that the agent drops is missing from the record, and a last request is still answered', async () => {
  const environment = await here();
  const mcp = await start(environment, { env: { TOKEN: 'a' } });
  const child = await environment.spawn([mcp.entry.command, ...mcp.entry.args]);
  child.stdin.end('not JSON\n{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"canary_ping"}}\n');

  expect(JSON.parse(await text(child.stdout)).result.content[0].text).toBe('pong');
  expect(mcp.connections.map(({ env, initialized }) => [env, initialized])).toEqual([[{}, false]]);
});

test.each(['http', 'sse'])('over %s, what is no session makes no connection', async (transport) => {
  const mcp = await start(await here(), { transport });
  const post = { method: 'POST', body: '{', headers: { 'content-type': 'application/json' } };
  const answers = await Promise.all([
    fetch(new URL('/.well-known/oauth-protected-resource', mcp.entry.url)),
    fetch(`${mcp.entry.url}?sessionId=gone`, { ...post, headers: { 'mcp-session-id': 'gone' } }),
    fetch(mcp.entry.url, post),
  ]);

  expect(answers.map(({ status }) => status)).toEqual([404, 404, transport === 'sse' ? 405 : 406]);
  expect(mcp.connections).toEqual([]);
});

test('it serves a pod whose image has no Node', async (context) => {
  needsTestBed(context);
  const image = await bed.build('FROM agent-canary-test/base\nRUN rm "$(command -v node)"');
  const environment = await environmentOf(bed.startPod(image));
  expect((await (await environment.spawn(['sh', '-c', 'command -v node'])).exited).code).not.toBe(0);
  await expectServes(environment, started, started);

  const { entry, connections } = await start(environment, { transport: 'sse' });
  const { port, pathname } = new URL(entry.url);
  const get = `exec 3<>/dev/tcp/127.0.0.1/${port}; printf 'GET ${pathname} HTTP/1.0\\r\\n\\r\\n' >&3; grep -m1 ^event <&3`;
  expect(await text((await environment.spawn(['bash', '-c', get])).stdout)).toBe('event: endpoint\n');
  expect(connections).toHaveLength(1);
});
