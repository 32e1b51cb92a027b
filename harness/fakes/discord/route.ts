import type { RequestHandler } from 'msw';
import { http } from 'msw/core/http';
import { Refusal } from './refusals.ts';

export const API_PATH = '/api/v10';

/** One REST request and how it ended. */
export interface ApiCall {
  method: string;
  /** Below `/api/v10`, decoded, with no query and no interaction token. */
  path: string;
  status: number;
  /** Discord's error code and message, when it refused. */
  code?: number;
  error?: string;
}

/** Returns the answer's JSON, or nothing for 204. Throws a Refusal where Discord would refuse. */
export type Resolve = (params: Record<string, string>, request: Request) => unknown;
export type Route = (
  method: 'get' | 'post' | 'put' | 'patch' | 'delete',
  path: string,
  resolve: Resolve,
) => RequestHandler;

export interface RouterOptions {
  token: string;
  /** Infinity turns the global limit off. */
  requestsPerSecond: number;
  onCall(call: ApiCall): void;
}

export interface RateLimit {
  method?: string;
  /** Tested against the path below `/api/v10`. */
  path?: RegExp;
  /** How long that route stays limited, from the first request that meets it. The default is 1. */
  seconds?: number;
}

/** What every route has in common: the token, rate limits, refusals and the record of calls. */
export class Router {
  private readonly limits: (RateLimit & { route?: string; until?: number })[] = [];
  private second = { start: 0, requests: 0 };

  constructor(private readonly options: RouterOptions) {}

  readonly route: Route = (method, path, resolve) =>
    http[method](`*${API_PATH}${path}`, async ({ params, request }) => {
      const call = describe(request);
      let response: Response;
      try {
        response = this.admit(call, request) ?? respond(await resolve(params as Record<string, string>, request));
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

  /** Gives the answer for a request that has to wait. */
  private admit(call: Omit<ApiCall, 'status'>, request: Request): Response | undefined {
    // These carry their own token in the path, and count towards no global limit.
    const open = /^\/(gateway$|interactions\/|webhooks\/)/.test(call.path);
    if (!open && request.headers.get('authorization') !== `Bot ${this.options.token}`) {
      throw new Refusal('unauthorized');
    }
    const now = Date.now();
    const route = `${call.method} ${call.path}`;
    for (const limit of this.limits) {
      const matches =
        (limit.method?.toUpperCase() ?? call.method) === call.method && (limit.path?.test(call.path) ?? true);
      if (matches && !limit.route) Object.assign(limit, { route, until: now + (limit.seconds ?? 1) * 1000 });
      if (limit.route === route && now < (limit.until ?? 0)) return tooMany((limit.until ?? 0) - now, false);
    }
    if (open) return undefined;
    if (now - this.second.start >= 1000) this.second = { start: now, requests: 0 };
    const over = ++this.second.requests > this.options.requestsPerSecond;
    return over ? tooMany(this.second.start + 1000 - now, true) : undefined;
  }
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
