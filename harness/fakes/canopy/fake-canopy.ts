import type { RequestHandler } from 'msw';
import { http } from 'msw/core/http';
import { isObject } from '../../base/json.ts';
import { runningTime } from '../../base/running-time.mjs';
import { type Served, serve } from '../serve.ts';
import { agentRoutes } from './agent-routes.ts';
import { type Breach, breachesIn, type Exchange } from './breaches.ts';
import { brokenReply, stall } from './broken-replies.ts';
import { channelRoutes } from './channel-routes.ts';
import type { NodeFault } from './faults.ts';
import { feedRoutes } from './feed-routes.ts';
import { keyIn, type RateLimit, RateLimiter, refusalFor, TOO_MANY } from './gate.ts';
import { inboxAdminRoutes } from './inbox-admin-routes.ts';
import { inboxRoutes } from './inbox-routes.ts';
import { mentionRoutes } from './mention-routes.ts';
import { type Answer, NOT_FOUND, ok, refuse, SERVER_ERROR } from './route.ts';
import { Workspace } from './workspace.ts';

const ROUTES = [...agentRoutes, ...feedRoutes, ...inboxAdminRoutes, ...inboxRoutes, ...mentionRoutes, ...channelRoutes];

export interface FakeCanopyOptions {
  faults?: Iterable<NodeFault>;
  /** The default is a real node's: 15 requests at once, and 5 a second. */
  rateLimit?: RateLimit | false;
  onExchange?(exchange: Exchange): void;
}

/** A Canopy node in memory. */
export class FakeCanopy extends Workspace {
  /** It may be changed at any time. */
  readonly faults: Set<NodeFault>;
  readonly exchanges: Exchange[] = [];
  /** While this is set, no request reaches the node: its connection is reset, or it gets no answer. */
  partition: 'reset' | 'stall' | undefined;
  /** Each request waits for this before the node acts on it, so that a test can line up a race. */
  hold: ((request: Exchange) => Promise<unknown> | undefined) | undefined;
  readonly #limiter: RateLimiter | undefined;
  readonly #onExchange: FakeCanopyOptions['onExchange'];
  #feedRequests = 0;

  constructor({ faults = [], rateLimit = { burst: 15, perSecond: 5 }, onExchange }: FakeCanopyOptions = {}) {
    super();
    this.faults = new Set(faults);
    this.#limiter = rateLimit ? new RateLimiter(rateLimit, this.clock) : undefined;
    this.#onExchange = onExchange;
  }

  /** For msw's `setupServer`. Give an origin such as `http://canopy.test` to leave other hosts alone. */
  handlers(origin = '*'): RequestHandler[] {
    return [http.all(`${origin}/api/*`, ({ request }) => this.#respond(request))];
  }

  /** Serves the node on a free port of 127.0.0.1. */
  async listen(): Promise<Served & { url: string }> {
    const served = await serve(this.handlers(), { onUnknown: () => Response.json(NOT_FOUND.body, { status: 404 }) });
    return { ...served, url: `http://127.0.0.1:${served.port}` };
  }

  /** How the requests so far break the five safety guarantees. */
  breaches(): Breach[] {
    return breachesIn(this, this.exchanges);
  }

  async #respond(request: Request): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const key = keyIn(request.headers);
    const isJson = /^application\/([^;]+\+)?json\s*(;|$)/i.test(request.headers.get('content-type') ?? '');
    const body: unknown = await request.json().catch(() => undefined);
    const exchange: Exchange = {
      ms: 0,
      method: request.method,
      path: pathname.replace(/^.*?\/api(\/v1)?(?=\/)/, ''),
      query: searchParams,
      body: isObject(body) ? body : {},
      caller: this.accounts.find((account) => account.key === key),
      status: 0,
      reply: {},
    };
    await this.hold?.(exchange);

    const cut = this.partition && (this.partition === 'stall' ? stall(request) : Response.error());
    const broken = cut ?? brokenReply(this.faults, request);
    if (broken) {
      this.#record(exchange);
      return broken;
    }
    const answer = this.#answer(exchange, key, request.headers, isJson && body !== undefined);
    this.#record({ ...exchange, status: answer.status, reply: structuredClone(answer.body) });
    const headers = { ...answer.headers, ...(this.faults.has('cached') && { age: '3600' }) };
    return Response.json(answer.body, { status: answer.status, headers });
  }

  #answer({ method, path, query, body, caller }: Exchange, key: string, headers: Headers, hasJson: boolean): Answer {
    const { faults } = this;
    if (faults.has('rate-limited') || this.#limiter?.admits(headers.get('x-api-key') ?? '') === false) return TOO_MANY;
    if (path === '/health') return ok({ status: 'healthy' });
    if (faults.has('revoked-key')) return refuse(403, `Invalid or insufficient permissions for ${key}`);
    if (path.endsWith('/events') && [2, 3].includes(++this.#feedRequests) && faults.has('early-polls-fail')) {
      return refuse(503, 'Workspace events unavailable');
    }

    const onPath = ROUTES.filter(
      (each) => each.path.test(path) && !each.absentWith?.some((fault) => faults.has(fault)),
    );
    const route = onPath.find((each) => each.method === method);
    if (!route) return onPath.length > 0 ? refuse(405, 'Method not allowed') : NOT_FOUND;
    const refusal = refusalFor(key, caller, route);
    if (refusal || !caller) return refusal ?? NOT_FOUND;
    if (route.demandsJson && !hasJson) return SERVER_ERROR;
    const params = (route.path.exec(path) ?? []).slice(1).map(decodeURIComponent);
    return route.answer({ node: this, faults, caller, query, body: hasJson ? body : {}, params });
  }

  #record(exchange: Exchange): void {
    exchange.ms = runningTime();
    this.exchanges.push(exchange);
    this.#onExchange?.(exchange);
  }
}
