import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import { at, type JsonObject, stringAt } from '../../../base/json.ts';
import { PROTOCOLS, parseFrame } from '../protocol.ts';
import { FakeSession } from './fake-session.ts';
import { type GatewayFault, RELEASE_FAULTS } from './faults.ts';

export interface FakeGatewayOptions {
  /** The default is a free one. */
  port?: number;
  /** Without it, there is no auth. */
  token?: string;
  /** 3 behaves as the April 2026 releases do. The default is 4. */
  protocol?: 3 | 4;
  faults?: readonly GatewayFault[];
  /** Leaves out the faults that the real releases of that protocol have. */
  flawless?: boolean;
  /** Stands in for the model. A throw is a provider error. The default says "OK.". */
  reply?(prompt: string, signal: AbortSignal): string | Promise<string>;
  /** A Chat Completions API to ask instead, such as the scripted model: `http://127.0.0.1:<port>/v1`. */
  modelUrl?: string;
  /** URLs by name. */
  mcpServers?: Record<string, string>;
  /** Agents besides `main`, by id. */
  agents?: Record<string, { tools: boolean }>;
}

export interface FakeGateway {
  url: string;
  /** Every request so far. */
  requests: { method: string; params: unknown }[];
  closed: Promise<unknown>;
  close(): Promise<void>;
}

const sendParams = z.strictObject({
  sessionKey: z.string().min(1),
  message: z.string(),
  idempotencyKey: z.string().min(1),
  thinking: z.string().optional(),
  deliver: z.boolean().optional(),
  timeoutMs: z.number().optional(),
  attachments: z
    .array(
      z.looseObject({
        type: z.enum(['image', 'file']),
        mimeType: z.string(),
        fileName: z.string().optional(),
        content: z.base64().min(1),
      }),
    )
    .default([]),
});

class Refused extends Error {
  readonly details: JsonObject | undefined;
  readonly closeCode: number;

  constructor(message: string, details?: JsonObject, closeCode = 1008) {
    super(message);
    this.details = details;
    this.closeCode = closeCode;
  }
}

/** A stand-in for an OpenClaw gateway on loopback. The contract tests hold it against the real one. */
export async function startFakeGateway(given: FakeGatewayOptions = {}): Promise<FakeGateway> {
  const inherited = given.flawless ? [] : RELEASE_FAULTS[given.protocol ?? 4];
  const options = { ...given, faults: [...inherited, ...(given.faults ?? [])] };
  const sessions = new Map<string, FakeSession>();
  const runIds = new Set<string>();
  /** The session keys to which each connected client has subscribed. */
  const clients = new Map<WebSocket, Set<string>>();
  const requests: FakeGateway['requests'] = [];

  function sessionOf(written = ''): { key: string; session: FakeSession } {
    const key = (/^agent:/i.test(written) ? written : `agent:main:${written}`).toLowerCase();
    const session =
      sessions.get(key) ??
      new FakeSession(key, options, (event, payload) => {
        for (const [client, keys] of clients)
          if (event === 'chat' || keys.has(key)) send(client, { type: 'event', event, payload });
      });
    sessions.set(key, session);
    return { key, session };
  }

  function startRun(params: unknown): JsonObject {
    const { data, error } = sendParams.safeParse(params);
    if (!data) throw new Refused(`invalid chat.send params: ${z.prettifyError(error)}`);
    if (!data.message.trim() && data.attachments.length === 0) throw new Refused('message or attachment required');
    const { key, session } = sessionOf(data.sessionKey);
    const [, agent = ''] = key.split(':');
    if (agent !== 'main' && !options.agents?.[agent])
      throw new Refused(`Agent "${agent}" no longer exists in configuration`);
    const runId = data.idempotencyKey;
    if (runIds.has(runId)) return { runId, status: session.isRunning(runId) ? 'in_flight' : 'ok' };
    runIds.add(runId);
    if (data.attachments.length > 0 && options.faults.includes('gateway-crashes')) void close();
    else session.start(runId, data.message, data.attachments);
    return { runId, status: 'started' };
  }

  function answer(client: WebSocket, method: string, params: unknown): JsonObject {
    const keys = clients.get(client);
    if (!keys) {
      const hello = greet(options, method, params);
      clients.set(client, new Set());
      return hello;
    }
    if (method === 'chat.send') return startRun(params);
    const { key, session } = sessionOf(stringAt(params, 'sessionKey') ?? stringAt(params, 'key'));
    if (method === 'chat.history') return { sessionKey: key, messages: session.history };
    if (method === 'chat.abort') {
      const runIds = [stringAt(params, 'runId') ?? ''].filter((runId) => session.abort(runId));
      return { ok: true, aborted: runIds.length > 0, runIds };
    }
    if (!/^sessions\.messages\.(un)?subscribe$/.test(method)) throw new Refused(`unknown method: ${method}`);
    keys[method.includes('unsubscribe') ? 'delete' : 'add'](key);
    return { subscribed: keys.has(key), key };
  }

  const server = createServer((request, response) => {
    response.writeHead(request.url === '/readyz' ? 200 : 404).end(JSON.stringify({ ready: true }));
  });
  const sockets = new WebSocketServer({ server }).on('connection', (client) => {
    client.on('error', () => {}).on('close', () => clients.delete(client));
    client.on('message', (data) => {
      const frame = parseFrame(String(data));
      const [id, method = '', params] = [at(frame, 'id'), stringAt(frame, 'method'), at(frame, 'params')];
      requests.push({ method, params });
      try {
        send(client, { type: 'res', id, ok: true, payload: answer(client, method, params) });
      } catch (error) {
        const { message, details, closeCode } = error as Refused;
        send(client, { type: 'res', id, ok: false, error: { code: 'INVALID_REQUEST', message, details } });
        if (!clients.has(client)) client.close(closeCode);
      }
    });
    send(client, { type: 'event', event: 'connect.challenge', payload: { nonce: randomUUID(), ts: Date.now() } });
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  const closed = once(server, 'close');

  async function close(): Promise<void> {
    for (const client of sockets.clients) client.terminate();
    server.close().closeAllConnections();
    await Promise.all([closed, ...[...sessions.values()].map((session) => session.close())]);
  }
  return { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, closed, close };
}

function greet(options: FakeGatewayOptions, method: string, params: unknown): JsonObject {
  const { token, faults = [] } = options;
  const protocol = faults.includes('gateway-new-protocol') ? PROTOCOLS.max + 1 : (options.protocol ?? 4);
  if (method !== 'connect') throw new Refused('invalid handshake: first request must be connect');
  const isOffered = Number(at(params, 'minProtocol')) <= protocol && protocol <= Number(at(params, 'maxProtocol'));
  if (!isOffered && !faults.includes('gateway-accepts-any-protocol')) {
    throw new Refused(
      'protocol mismatch',
      { ...(protocol > 3 && { code: 'PROTOCOL_MISMATCH' }), expectedProtocol: protocol },
      1002,
    );
  }
  const hasDevice = at(params, 'device') !== undefined;
  if (!hasDevice && !stringAt(params, 'auth', 'token') && (token || protocol === 3)) {
    throw new Refused('device identity required', { code: 'DEVICE_IDENTITY_REQUIRED' });
  }
  if (token && !stringAt(params, 'auth', 'token')) {
    throw new Refused('unauthorized: gateway token missing', { code: 'AUTH_TOKEN_MISSING' });
  }
  const isWrong = token && (stringAt(params, 'auth', 'token') !== token || faults.includes('gateway-refuses-token'));
  if (isWrong && !faults.includes('gateway-accepts-any-token')) {
    throw new Refused('unauthorized: gateway token mismatch', { code: 'AUTH_TOKEN_MISMATCH' });
  }
  return {
    type: 'hello-ok',
    protocol,
    server: { version: 'fake' },
    auth: { role: 'operator', scopes: at(params, 'scopes') ?? [] },
  };
}

function send(client: WebSocket, frame: JsonObject): void {
  client.send(JSON.stringify(frame));
}
