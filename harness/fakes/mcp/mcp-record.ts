import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type JsonObject, objectAt, stringAt } from '../../base/json.ts';
import { Changes } from '../../base/wait.ts';

/** How the agent started the server, or reached it. */
export interface McpOrigin {
  /** Over stdio: those of the entry's variables that were set, with the values that they had. */
  env?: Record<string, string>;
  args?: string[];
  cwd?: string;
  /** Over HTTP: the headers of the first request, with names in lower case. */
  headers?: Record<string, string>;
}

export interface McpConnection extends McpOrigin {
  /** The agent has sent `initialize`. */
  initialized: boolean;
  closed: boolean;
}

export interface McpCall {
  name: string;
  /** As they were sent, even if they do not fit the tool's schema. */
  arguments: JsonObject;
  connection: McpConnection;
  /** Over HTTP: the headers of the request that carried it. */
  headers?: Record<string, unknown>;
}

type Log = (direction: 'received' | 'sent', message: object) => void;

/** All that agents have done with one MCP server. */
export class McpRecord {
  /** One for each start of the server's command, or each HTTP session. */
  readonly connections: McpConnection[] = [];
  readonly calls: McpCall[] = [];
  /** Every JSON-RPC message. */
  readonly received: JsonObject[] = [];
  readonly #changes = new Changes();
  readonly #log: Log | undefined;

  constructor(log?: Log) {
    this.#log = log;
  }

  /** The first truthy value of `look`, which runs after each message, or false when the time is up. */
  readonly until = <T>(look: () => T, limitMs: number): Promise<NonNullable<T> | false> =>
    this.#changes.until(look, limitMs);

  /** Call it before a server is connected to the transport: the SDK then keeps these listeners. */
  watch(transport: Transport, origin: McpOrigin): Transport {
    const connection = { ...origin, initialized: false, closed: false };
    this.connections.push(connection);
    transport.onmessage = (message, extra): void => {
      const method = stringAt(message, 'method');
      this.received.push(message);
      this.#log?.('received', message);
      if (method === 'initialize') connection.initialized = true;
      if (method === 'tools/call') {
        const name = stringAt(message, 'params', 'name') ?? '';
        const given = objectAt(message, 'params', 'arguments') ?? {};
        this.calls.push({ name, arguments: given, connection, headers: extra?.requestInfo?.headers });
      }
      this.#changes.notify();
    };
    transport.onclose = (): void => {
      connection.closed = true;
      this.#changes.notify();
    };
    const send = transport.send.bind(transport);
    transport.send = (message, options): Promise<void> => {
      this.#log?.('sent', message);
      return send(message, options);
    };
    this.#changes.notify();
    return transport;
  }
}
