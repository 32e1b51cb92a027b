import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { messageOf } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/json.ts';
import type { ModelCall } from './model-client.ts';

/** The tools of one chat session. Like the real gateway, it contacts each MCP server once, at its first turn. */
export class Toolbox {
  /** What `read` can read, by path. The fake never touches the disk. */
  readonly files = new Map<string, string>();
  readonly #mcp = new Map<string, { client: Client; name: string }>();
  readonly #connected: Promise<unknown>;

  constructor(servers: Record<string, string>) {
    this.#connected = Promise.allSettled(Object.entries(servers).map(([name, url]) => this.#connect(name, url)));
  }

  /** `hidden` puts the MCP tools behind `tool_call`. */
  async offer(hidden: boolean): Promise<JsonObject[]> {
    await this.#connected;
    const parameters = { type: 'object', properties: { path: { type: 'string' } } };
    return ['read', ...(hidden ? ['tool_call'] : this.#mcp.keys())].map((name) => ({
      type: 'function',
      function: { name, parameters },
    }));
  }

  async call({ name, arguments: input }: ModelCall): Promise<string> {
    if (name === 'read') return this.files.get(String(input.path)) ?? `ENOENT: ${input.path}`;
    const [id, args] = name === 'tool_call' ? [String(input.id), input.args as JsonObject] : [name, input];
    const tool = this.#mcp.get(id);
    if (!tool) return `Tool ${id} not found`;
    return tool.client
      .callTool({ name: tool.name, arguments: args })
      .then((result) => JSON.stringify(result), messageOf);
  }

  async close(): Promise<void> {
    await this.#connected;
    await Promise.all([...this.#mcp.values()].map(({ client }) => client.close()));
  }

  async #connect(server: string, url: string): Promise<void> {
    const [{ Client }, { StreamableHTTPClientTransport }] = await Promise.all([
      import('@modelcontextprotocol/sdk/client/index.js'),
      import('@modelcontextprotocol/sdk/client/streamableHttp.js'),
    ]);
    const client = new Client({ name: 'fake-openclaw', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(new URL(url)) as Transport);
    for (const { name } of (await client.listTools()).tools) this.#mcp.set(`${server}__${name}`, { client, name });
  }
}
