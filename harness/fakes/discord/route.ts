import type { RequestHandler } from 'msw';
import { http } from 'msw/core/http';
import type { User } from './guild.ts';
import { Refusal } from './refusals.ts';

export const API_PATH = '/api/v10';

/** One REST request and how it ended. */
export interface ApiCall {
  method: string;
  /** Below `/api/v10`, decoded, with no query and no interaction token. */
  path: string;
  status: number;
  /** The bot whose token it carried. An answer to an interaction carries none. */
  botId?: string;
  /** Discord's error code and message, when it refused. */
  code?: number;
  error?: string;
}

/** Returns the answer's JSON, or nothing for 204. Throws a Refusal where Discord would refuse. */
export type Resolve = (params: Record<string, string>, request: Request, bot: User) => unknown;
/** For a route that needs no bot token. */
export type OpenResolve = (params: Record<string, string>, request: Request) => unknown;
export type Route = (
  method: 'get' | 'post' | 'put' | 'patch' | 'delete',
  path: string,
  resolve: Resolve,
) => RequestHandler;

export interface RouterOptions {
  botWith(token: string): User | undefined;
  /** Infinity turns the global limit off. */
  requestsPerSecond: number;
  onCall(call: ApiCall): void;
  onHeld(): void;
}

export interface RequestFilter {
  method?: string;
  /** Tested against the path below `/api/v10`. */
  path?: RegExp;
}

export interface Outage extends RequestFilter {
  /** How many matching requests fail. The default is 1. */
  times?: number;
}

/** Requests that Discord has not acted on yet. */
export interface Hold {
  readonly waiting: number;
  /** Lets them go on in the order in which they came, and holds no more. */
  release(): void;
}

export interface RateLimit extends RequestFilter {
  /** How long that route stays limited, from the first request that meets it. The default is 1. */
  seconds?: number;
}

/** What every route has in common: the token, rate limits, refusals and the record of calls. */
export class Router {
  private readonly limits: (RateLimit & { route?: string; until?: number })[] = [];
  private readonly outages: (RequestFilter & { times: number })[] = [];
  private readonly holds = new Map<(() => void)[], RequestFilter>();
  /** Each bot has a global limit of its own. */
  private readonly seconds = new Map<User, { start: number; requests: number }>();

  constructor(private readonly options: RouterOptions) {}

  readonly route: Route = (method, path, resolve) =>
    http[method](`*${API_PATH}${path}`, async ({ params, request }) => {
      const bot = this.options.botWith(/^Bot (.*)$/.exec(request.headers.get('authorization') ?? '')?.[1] ?? '');
      const call = { ...describe(request), ...(bot && { botId: bot.id }) };
      await this.released(call);
      let response: Response;
      try {
        response =
          this.admit(call, bot) ?? respond(await resolve(params as Record<string, string>, request, bot as User));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        Object.assign(call, { code: error.code, error: error.message });
        response = error.toResponse();
      }
      this.options.onCall({ ...call, status: response.status });
      return response;
    });

  limit(limit: RateLimit): void {
    this.limits.push({ ...limit });
  }

  fail(outage: Outage): void {
    this.outages.push({ ...outage, times: outage.times ?? 1 });
  }

  hold(filter: RequestFilter): Hold {
    const held: (() => void)[] = [];
    this.holds.set(held, filter);
    return {
      get waiting(): number {
        return held.length;
      },
      release: (): void => {
        this.holds.delete(held);
        for (const go of held.splice(0)) go();
      },
    };
  }

  private async released(call: Omit<ApiCall, 'status'>): Promise<void> {
    const [held] = [...this.holds].find(([, filter]) => matches(filter, call)) ?? [];
    if (!held) return;
    await new Promise<void>((go) => {
      held.push(go);
      this.options.onHeld();
    });
  }

  /** Gives the answer for a request that has to wait. */
  private admit(call: Omit<ApiCall, 'status'>, bot: User | undefined): Response | undefined {
    // These carry their own token in the path, and count towards no global limit.
    const open = /^\/(gateway$|interactions\/|webhooks\/)/.test(call.path);
    if (!open && !bot) throw new Refusal('unauthorized');
    const outage = this.outages.find((each) => each.times > 0 && matches(each, call));
    if (outage) {
      outage.times--;
      throw new Refusal('outage');
    }
    const now = Date.now();
    const route = `${call.method} ${call.path}`;
    for (const limit of this.limits) {
      if (matches(limit, call) && !limit.route)
        Object.assign(limit, { route, until: now + (limit.seconds ?? 1) * 1000 });
      if (limit.route === route && now < (limit.until ?? 0)) return tooMany((limit.until ?? 0) - now, false);
    }
    if (open || !bot) return undefined;
    const last = this.seconds.get(bot);
    const second = last && now - last.start < 1000 ? last : { start: now, requests: 0 };
    this.seconds.set(bot, second);
    return ++second.requests > this.options.requestsPerSecond ? tooMany(second.start + 1000 - now, true) : undefined;
  }
}

function matches({ method, path }: RequestFilter, call: Omit<ApiCall, 'status'>): boolean {
  return (method?.toUpperCase() ?? call.method) === call.method && (path?.test(call.path) ?? true);
}

export function describe(request: Request): Omit<ApiCall, 'status'> {
  const path = new URL(request.url).pathname
    .replace(API_PATH, '')
    .replace(/^(\/(?:interactions|webhooks)\/\d+\/)[^/]+/, '$1:token');
  try {
    return { method: request.method, path: decodeURIComponent(path) };
  } catch {
    return { method: request.method, path };
  }
}

function respond(body: unknown): Response {
  return body === undefined ? new Response(null, { status: 204 }) : Response.json(body);
}

/** The header is in whole seconds, as Discord's is. */
function tooMany(waitMs: number, global: boolean): Response {
  const scope: Record<string, string> = global
    ? { 'x-ratelimit-global': 'true', 'x-ratelimit-scope': 'global' }
    : { 'x-ratelimit-scope': 'shared' };
  return Response.json(
    { message: 'You are being rate limited.', retry_after: waitMs / 1000, global },
    { status: 429, headers: { 'retry-after': String(Math.ceil(waitMs / 1000)), ...scope } },
  );
}
