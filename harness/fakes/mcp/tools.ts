import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import * as z from 'zod';

const inputSchema = {
  text: z.string().describe('The text to send back.'),
  count: z.int().min(1).max(1000).optional().describe('How many times to send it back.'),
  fail: z.boolean().optional().describe('Whether to answer with an error.'),
};

/** Serves the tools on one connection. */
export function connectTools(
  { name, tool, secret }: { name: string; tool: string; secret: string },
  transport: Transport,
): Promise<void> {
  const server = new McpServer({ name, version: '1' });
  server.registerTool('canary_ping', { description: 'Does nothing.' }, () => ({
    content: [{ type: 'text', text: 'pong' }],
  }));
  const description = 'Answers with a code word and the text that it was given.';
  server.registerTool(tool, { description, inputSchema }, ({ text, count = 1, fail = false }) => ({
    content: [{ type: 'text', text: secret + ` ${text}`.repeat(count) }],
    isError: fail,
  }));
  return server.connect(transport);
}
