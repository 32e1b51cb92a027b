import { EventEmitter } from 'node:events';
import { WebSocket } from 'ws';
import { at, stringAt } from '../../base/json.ts';
import { within } from '../../base/wait.ts';
import { signedDevice } from './device.ts';
import {
  type Answer,
  type Attachment,
  type ChatEvent,
  type ChatMessage,
  type Drift,
  describeMismatch,
  driftIn,
  type Method,
  PROTOCOLS,
  parseFrame,
  type SessionMessageEvent,
} from './protocol.ts';

export interface ClientOptions {
  url: string;
  token?: string | undefined;
  protocols?: { min: number; max: number };
  /** For the handshake and for each request. The default is a minute. */
  timeoutMs?: number;
}

/** The gateway said no. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  /** The most specific code that it gave, such as `AUTH_TOKEN_MISMATCH`. */
  readonly code: string;

  /** `params` are the refused request's. */
  constructor(error: unknown, params?: object) {
    const mismatch = params && describeMismatch(params, error);
    super(`${stringAt(error, 'message') ?? ''}${mismatch ? `: this client ${mismatch}` : ''}`);
    this.code = stringAt(error, 'details', 'code') ?? stringAt(error, 'code') ?? '';
  }
}

/** The connection ended, or the time ran out, before an answer came. */
export class Silence extends Error {
  override readonly name = 'Silence';
}

interface Pending {
  method: string;
  params: object | undefined;
  resolve(payload: unknown): void;
  reject(error: Error): void;
}

interface Events {
  chat: [ChatEvent];
  'session.message': [SessionMessageEvent];
  /** An event that does not fit is given here instead. An answer that does not fit rejects its request. */
  drift: [Drift];
  close: [Silence];
}

const CHALLENGE = 'connect.challenge';

/** A connection to an OpenClaw gateway on loopback, which pairs a new device without asking. */
export class GatewayClient extends EventEmitter<Events> {
  hello!: Answer<'connect'>;
  /** Why the connection ended, once it has. */
  closed: Silence | undefined;
  readonly #socket: WebSocket;
  readonly #timeoutMs: number;
  readonly #pending = new Map<string, Pending>();
  #lastId = 0;

  private constructor({ url, timeoutMs = 60_000 }: ClientOptions) {
    super();
    // Each task in flight listens.
    this.setMaxListeners(0);
    this.#timeoutMs = timeoutMs;
    this.#socket = new WebSocket(url)
      .on('message', (data) => this.#receive(parseFrame(String(data))))
      .on('error', (error) => this.#end(`The connection to the gateway failed: ${error.message}.${hintFor(error)}`))
      .on('close', (code, reason) => this.#end(`The gateway closed the connection (${`${code} ${reason}`.trim()}).`));
  }

  /** Rejects with a Refusal, a Silence or a Drift. */
  static connect(options: ClientOptions): Promise<GatewayClient> {
    return GatewayClient.#handshake(options, false).catch((error: unknown) => {
      // The April releases want one when there is no auth. It is not offered unasked, as the gateway remembers each.
      if (error instanceof Refusal && error.code === 'DEVICE_IDENTITY_REQUIRED')
        return GatewayClient.#handshake(options, true);
      throw error;
    });
  }

  static async #handshake(options: ClientOptions, withDevice: boolean): Promise<GatewayClient> {
    const { token, protocols = PROTOCOLS } = options;
    const client = new GatewayClient(options);
    try {
      const nonce = stringAt(await client.#await(CHALLENGE, CHALLENGE), 'nonce') ?? '';
      const claim = {
        role: 'operator',
        client: { id: 'gateway-client', mode: 'backend', version: '1', platform: process.platform },
        scopes: ['operator.read', 'operator.write'],
        ...(token && { auth: { token } }),
      };
      client.hello = await client.request('connect', {
        minProtocol: protocols.min,
        maxProtocol: protocols.max,
        caps: [],
        ...claim,
        ...(withDevice && { device: signedDevice(claim, nonce) }),
      });
      return client;
    } catch (error) {
      client.close();
      throw error;
    }
  }

  request<M extends Method>(method: M, params: object): Promise<Answer<M>>;
  request(method: string, params: object): Promise<unknown>;
  request(method: string, params: object): Promise<unknown> {
    const id = String(++this.#lastId);
    const answer = this.#await(id, method, params);
    if (!this.closed) this.#socket.send(JSON.stringify({ type: 'req', id, method, params }));
    return answer;
  }

  /** The run's id is the idempotency key. */
  send(params: {
    sessionKey: string;
    message: string;
    idempotencyKey: string;
    attachments?: Attachment[];
  }): Promise<Answer<'chat.send'>> {
    return this.request('chat.send', params);
  }

  abort(sessionKey: string, runId: string): Promise<Answer<'chat.abort'>> {
    return this.request('chat.abort', { sessionKey, runId });
  }

  /** Turns on `session.message`, and gives the key in the form that events use. */
  async subscribe(key: string): Promise<string> {
    return (await this.request('sessions.messages.subscribe', { key })).key;
  }

  async history(sessionKey: string): Promise<ChatMessage[]> {
    return (await this.request('chat.history', { sessionKey })).messages;
  }

  close(): void {
    this.#end('The connection was closed.');
    this.#socket.terminate();
  }

  #await(id: string, method: string, params?: object): Promise<unknown> {
    if (this.closed) return Promise.reject(this.closed);
    const answer = new Promise((resolve, reject) => this.#pending.set(id, { method, params, resolve, reject }));
    return within(this.#timeoutMs, answer, () => {
      const awaited = method === CHALLENGE ? `send ${CHALLENGE}` : `answer ${method}`;
      throw new Silence(`The gateway did not ${awaited} within ${this.#timeoutMs} ms.`);
    }).finally(() => this.#pending.delete(id));
  }

  #receive(frame: unknown): void {
    const event = stringAt(frame, 'event');
    const payload = at(frame, 'payload');
    const drift = driftIn(frame, (id) => this.#pending.get(id)?.method);
    const pending = this.#pending.get(event ?? stringAt(frame, 'id') ?? '');
    if (pending) {
      if (drift) pending.reject(drift);
      else if (at(frame, 'ok') === false) pending.reject(new Refusal(at(frame, 'error'), pending.params));
      else pending.resolve(payload);
    } else if (drift) this.emit('drift', drift);
    else if (event === 'chat') this.emit(event, payload as ChatEvent);
    else if (event === 'session.message') this.emit(event, payload as SessionMessageEvent);
  }

  #end(why: string): void {
    if (this.closed) return;
    this.closed = new Silence(why);
    for (const { reject } of this.#pending.values()) reject(this.closed);
    this.emit('close', this.closed);
  }
}

function hintFor(error: NodeJS.ErrnoException): string {
  if (error.code !== 'ECONNRESET') return '';
  return " A published port does this when the gateway listens on its container's loopback: share the container's network instead.";
}
