import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import type { Redactor } from '../../../evidence/redactor.ts';
import type { SentRequest } from './pack-schema.ts';
import { READS, type Read, type ReadName, type ReplyTo } from './reads.ts';
import type { Settings } from './settings.ts';
import { exchange, type Failure, type Reply } from './transport.ts';

export const API = '/api/v1';
/** What a read gives once the client has stopped. */
export const NOT_ASKED: Failure = { ok: false, status: 0, errorClass: 'not_asked', detail: '' };

const RATE_LIMIT_RETRIES = 2;
const TEST_POST: Read<unknown> = { path: '/channels/messages', reply: z.object({}), sideEffects: ['posts_a_message'] };
const TEST_POST_TTL_SECONDS = 3600;

type Query = Record<string, string | number>;

/** The self-test's only way to a node. It can make the reads in `READS`, and one post if the user consented to it. */
export class ShadowClient {
  readonly requests: SentRequest[] = [];
  /** Paths whose reply came from a cache. */
  readonly cached = new Set<string>();
  readonly #settings: Settings;
  readonly #redactor: Redactor;
  #stopped = false;

  constructor(settings: Settings, redactor: Redactor) {
    this.#settings = settings;
    this.#redactor = redactor;
  }

  read<Name extends ReadName>(name: Name, query: Query = {}, id = ''): Promise<Reply<ReplyTo<Name>>> {
    const read = READS[name] as Read<ReplyTo<Name>>;
    return this.#send({ ...read, path: read.path.replace('{id}', encodeURIComponent(id)) }, query);
  }

  /** The caller cannot choose the channel. */
  postToTestChannel(content: string): Promise<Reply<unknown>> {
    const { testChannel } = this.#settings;
    if (!testChannel) throw new Error('There is no consent to write.');
    return this.#send(TEST_POST, {}, { channel_id: testChannel, content, ttl_seconds: TEST_POST_TTL_SECONDS });
  }

  get stopped(): boolean {
    return this.#stopped;
  }

  /** A node that fails the probe would only fail the rest too, each after its own time limit. */
  stop(): void {
    this.#stopped = true;
  }

  async #send<Body>(read: Read<Body>, query: Query, body?: object): Promise<Reply<Body>> {
    const { baseUrl, key, basicAuth, requestTimeoutMs } = this.#settings;
    if (this.#stopped) return NOT_ASKED;
    if (typeof key !== 'string') return { ok: false, status: 0, ...key };

    const method = body ? 'POST' : 'GET';
    const url = new URL(baseUrl + API + read.path);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    const headers = {
      'x-api-key': key,
      accept: 'application/json',
      'cache-control': 'no-cache',
      ...(body && { 'content-type': 'application/json' }),
      ...(basicAuth && { authorization: `Basic ${Buffer.from(basicAuth).toString('base64')}` }),
    };
    const init = { method, headers, body: body && JSON.stringify(body) };

    for (let retries = 0; ; retries++) {
      const started = performance.now();
      const reply = shaped(read, await exchange(url, init, requestTimeoutMs, this.#redactor));
      this.requests.push({
        method,
        path: API + read.path + url.search,
        status_code: reply.status,
        error_class: reply.ok ? '' : reply.errorClass,
        duration_ms: Math.round(performance.now() - started),
        side_effects: read.sideEffects,
      });
      if (reply.ok && reply.cached) this.cached.add(API + read.path);
      if (reply.ok) return reply;
      // The limit is per key, so the agent's daemon or a long run can reach it on a node that is well.
      const wait = reply.status === 429 && retries < RATE_LIMIT_RETRIES ? (reply.retryAfterMs ?? 0) : Infinity;
      if (wait > requestTimeoutMs) return { ...reply, detail: `${method} ${API}${read.path} ${reply.detail}` };
      await sleep(wait);
    }
  }
}

function shaped<Body>(read: Read<Body>, reply: Reply<unknown>): Reply<Body> {
  if (!reply.ok) return reply;
  const result = read.reply.safeParse(reply.body);
  if (result.success) return { ...reply, body: result.data };
  const fields = result.error.issues.slice(0, 3).map(({ path }) => path.join('.') || 'the whole reply');
  const detail = `answered with JSON that is not Canopy's. Missing or wrong: ${fields.join(', ')}. Check the base URL and the node's version.`;
  return { ok: false, status: reply.status, errorClass: 'invalid_shape', detail };
}
