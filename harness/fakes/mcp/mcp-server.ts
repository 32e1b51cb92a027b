import type { McpServer } from '@agentclientprotocol/sdk';
import { marker } from '../../base/marker.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import { McpRecord } from './mcp-record.ts';

export interface McpOptions {
  /** `http` is Streamable HTTP, and `sse` the transport that it replaced. The default is `stdio`. */
  transport?: 'stdio' | 'http' | 'sse';
  /** The default is `canary`. */
  name?: string;
  /** The name of the tool that takes arguments. The default is `canary_echo`. */
  tool?: string;
  /** Over stdio: what the entry asks the agent to start the server with. */
  env?: Record<string, string>;
  args?: string[];
  /** Over HTTP: what the entry asks the agent to send. */
  headers?: Record<string, string>;
  /** Gets each JSON-RPC message that the server is sent or sends, for the transcript. */
  log?(direction: 'received' | 'sent', message: object): void;
}

export interface RunningMcpServer extends Pick<McpRecord, 'calls' | 'connections' | 'received' | 'until'> {
  /** For `mcpServers`. */
  readonly entry: McpServer;
  /** It takes `{ text, count?, fail? }` and answers with the secret and the text, as an error if `fail` is set. */
  readonly tool: string;
  /** Only a call of this server's tool can reveal it. */
  readonly secret: string;
  close(): Promise<void>;
}

/** Runs an MCP server in this process, where the environment's agent can reach it. It also has the tool `canary_ping`. */
export async function startMcpServer(
  environment: TargetEnvironment,
  options: McpOptions = {},
): Promise<RunningMcpServer> {
  // The SDK is slow to load, and most runs never need it.
  const [{ connectTools }, { overHttp, overStdio }] = await Promise.all([
    import('./tools.ts'),
    import('./transports.ts'),
  ]);
  const { name = 'canary', tool = 'canary_echo', transport = 'stdio' } = options;
  const secret = marker('mcp');
  const record = new McpRecord(options.log);
  const serve = transport === 'stdio' ? overStdio : overHttp;
  const { entry, close } = await serve(environment, { ...options, name }, (link, origin) =>
    connectTools({ name, tool, secret }, record.watch(link, origin)),
  );
  const { calls, connections, received, until } = record;
  return { entry, tool, secret, calls, connections, received, until, close };
}
