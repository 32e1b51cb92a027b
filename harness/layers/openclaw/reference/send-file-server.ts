import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { FileRules, Part } from '../a2a.ts';
import { readAllowed } from './allowed-files.ts';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

/** Hands a file to one task in flight. */
export type Recipient = (file: Part) => void;

/** Serves `send_file`. The gateway does not say which task calls, so a call is served only while there is just one. */
export async function serveSendFile(
  rules: FileRules & { port: number },
  inFlight: ReadonlySet<Recipient>,
): Promise<Server> {
  async function sendFile({ path, name }: { path: string; name?: string | undefined }): Promise<CallToolResult> {
    const [recipient, ...others] = inFlight;
    if (!recipient) return refuse('no-active-task');
    if (others.length > 0) return refuse('ambiguous-task');
    const file = await readAllowed(path, rules, name || undefined);
    if (typeof file === 'string') return refuse(file);
    if (!inFlight.has(recipient)) return refuse('no-active-task');
    recipient(file);
    return { content: [{ type: 'text', text: 'The file was sent.' }] };
  }

  // The gateway opens an MCP session for each chat session. A server that keeps no state serves any number of them.
  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!LOOPBACK_HOST.test(request.headers.host ?? '')) return void response.writeHead(403).end();
    if (request.url !== '/mcp') return void response.writeHead(404).end();
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();
    const mcp = new McpServer({ name: 'send-file', version: '1' });
    const inputSchema = { path: z.string(), name: z.string().optional() };
    mcp.registerTool('send_file', { description: 'Sends a local file to the caller.', inputSchema }, sendFile);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.on('close', () => void mcp.close());
    await mcp.connect(transport);
    await transport.handleRequest(request, response);
  }

  const server = createServer((request, response) => respond(request, response).catch(() => response.destroy()));
  await once(server.listen(rules.port, '127.0.0.1'), 'listening');
  return server;
}

function refuse(code: string): CallToolResult {
  return { isError: true, content: [{ type: 'text', text: `The file was not sent: ${code}` }] };
}
