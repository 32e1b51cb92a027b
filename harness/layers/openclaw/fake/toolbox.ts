import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { messageOf } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/json.ts';
import type { ModelCall } from './model-client.ts';

/** The tools of one chat session. Like the real gateway, it contacts each MCP server at its first turn. */
export class Toolbox {
  /** What `read` can read, by path. The fake never touches the disk. */
  readonly files = new Map<string, string>();
  readonly #mcp = new Map<string, { client: Client; name: string }>();
  /** The URLs of the servers that it has not reached, by name. */
  readonly #unreached: Map<string, string>;
  #connected: Promise<unknown> = Promise.resolve();

  constructor(servers: Record<string, string>) {
    this.#unreached = new Map(Object.entries(servers));
  }

  get lacksServer(): boolean {
    return this.#unreached.size > 0;
  }

  /** Tries each server that it has not reached. */
  connect(): Promise<unknown> {
    this.#connected = Promise.allSettled([...this.#unreached].map(([name, url]) => this.#connect(name, url)));
    return this.#connected;
  }

  /** `hidden` puts the MCP tools behind `tool_search` and `tool_call`. */
  offer(hidden: boolean): JsonObject[] {
    const parameters = { type: 'object', properties: { path: { type: 'string' } } };
    return ['read', ...(hidden ? ['tool_search', 'tool_call'] : this.#mcp.keys())].map((name) => ({
      type: 'function',
      function: { name, parameters },
    }));
  }

  async call({ name, arguments: input }: ModelCall): Promise<string> {
    if (name === 'read') return this.files.get(String(input.path)) ?? `ENOENT: ${input.path}`;
    if (name === 'tool_search')
      return JSON.stringify([...this.#mcp.keys()].filter((id) => id.includes(String(input.query))));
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
    this.#unreached.delete(server);
  }
}
