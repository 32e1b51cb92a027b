import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { PassThrough, Writable } from 'node:stream';
import type { McpServer } from '@agentclientprotocol/sdk';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import { listen } from '../serve.ts';
import { serveStdio } from '../stdio/serve-stdio.ts';
import type { StandIn } from '../stdio/stand-in.ts';
import type { McpOrigin } from './mcp-record.ts';
import type { McpOptions } from './mcp-server.ts';

const PATH = '/mcp';

type Options = McpOptions & { name: string };
type Connect = (transport: Transport, origin: McpOrigin) => Promise<void>;

interface Reachable {
  entry: McpServer;
  close(): Promise<void>;
}

export async function overStdio(
  environment: TargetEnvironment,
  { name, env = {}, args = [] }: Options,
  connect: Connect,
): Promise<Reachable> {
  async function run(program: StandIn): Promise<void> {
    const stdin = new PassThrough();
    const stdout = new Writable({
      write(line: Buffer, _encoding, done): void {
        program.write(line.toString().trimEnd());
        done();
      },
    });
    const transport = new StdioServerTransport(stdin, stdout);
    await connect(transport, { env: program.env, args: program.args, cwd: program.cwd });
    for await (const line of program.lines) stdin.write(`${line}\n`);
    // The answers to the last requests are on their way.
    await new Promise(setImmediate);
    program.exit(0);
    await transport.close();
  }

  const served = await serveStdio(environment, (program) => void run(program), { variables: Object.keys(env) });
  const [command, script] = served.command;
  return { entry: { name, command, args: [script, ...args], env: pairs(env) }, close: served.close };
}

export async function overHttp(
  environment: TargetEnvironment,
  { name, transport: type, headers = {} }: Options,
  connect: Connect,
): Promise<Reachable> {
  const respond = type === 'sse' ? sseSessions(connect) : streamableSessions(connect);
  const server = createServer((request, response) => {
    // Clients also ask for OAuth metadata, and a 404 tells them that they need no login.
    if (request.url?.split('?')[0] !== PATH) return void response.writeHead(404).end();
    respond(request, response).catch(() => response.destroy());
  });
  const served = await listen(server);
  try {
    const url = (await environment.expose(served)) + PATH;
    return {
      entry: { type: type === 'sse' ? 'sse' : 'http', name, url, headers: pairs(headers) },
      close: served.close,
    };
  } catch (error) {
    await served.close();
    throw error;
  }
}

type Respond = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

function streamableSessions(connect: Connect): Respond {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  return async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id && !sessions.has(id)) return void response.writeHead(404).end();
    // The SDK refuses a request without a session unless it is `initialize`, and only that makes a connection.
    const transport: StreamableHTTPServerTransport =
      sessions.get(id) ??
      new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized(newId): Promise<void> {
          sessions.set(newId, transport);
          return connect(transport, originOf(request));
        },
        onsessionclosed: (oldId) => void sessions.delete(oldId),
      });
    await transport.handleRequest(request, response);
  };
}

function sseSessions(connect: Connect): Respond {
  const sessions = new Map<string | null, SSEServerTransport>();
  return async (request, response) => {
    if (request.method === 'GET') {
      const transport = new SSEServerTransport(PATH, response);
      sessions.set(transport.sessionId, transport);
      response.once('close', () => sessions.delete(transport.sessionId));
      return connect(transport, originOf(request));
    }
    const id = new URLSearchParams(request.url?.split('?')[1]).get('sessionId');
    const transport = sessions.get(id);
    if (transport) return transport.handlePostMessage(request, response);
    // A client that tries Streamable HTTP first falls back to this transport after a 405.
    response.writeHead(id ? 404 : 405).end();
  };
}

function originOf({ headers }: IncomingMessage): McpOrigin {
  return { headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)])) };
}

function pairs(values: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}
