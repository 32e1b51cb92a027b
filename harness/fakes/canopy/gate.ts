import type { Clock } from './clock.ts';
import type { Account } from './records.ts';
import { type Answer, type Route, refuse } from './route.ts';

export interface RateLimit {
  burst: number;
  perSecond: number;
}

export const TOO_MANY: Answer = {
  ...refuse(429, 'Rate limit exceeded', { message: 'Too many requests' }),
  headers: { 'retry-after': '1' },
};

/** A token bucket for each `X-API-Key` value, valid or not. */
export class RateLimiter {
  readonly #buckets = new Map<string, { tokens: number; at: number }>();
  readonly #limit: RateLimit;
  readonly #clock: Clock;

  constructor(limit: RateLimit, clock: Clock) {
    this.#limit = limit;
    this.#clock = clock;
  }

  admits(key: string): boolean {
    const { burst, perSecond } = this.#limit;
    const at = this.#clock.now();
    const last = this.#buckets.get(key) ?? { tokens: burst, at };
    const tokens = Math.min(burst, last.tokens + ((at - last.at) / 1000) * perSecond);
    // As on a real node, a refused request loses what was refilled since the last one.
    this.#buckets.set(key, { tokens: tokens >= 1 ? tokens - 1 : last.tokens, at });
    return tokens >= 1;
  }
}

export function keyIn(headers: Headers): string {
  return headers.get('x-api-key') || (headers.get('authorization') ?? '').replace(/^(bearer|token|api-?key)\s+/i, '');
}

/** Why the holder of this key may not use the route, if that is so. */
export function refusalFor(key: string, account: Account | undefined, route: Route): Answer | undefined {
  const { needs = 'read_feed' } = route;
  if (!key && needs === 'any key') return refuse(401, 'Authentication required', { message: 'Send an API key' });
  if (!key) return refuse(401, 'API key required');
  const enough = [needs, needs.replace('_feed', '_messages')];
  const allowed = needs === 'any key' || account?.permissions.some((permission) => enough.includes(permission));
  if (!account || account.status === 'suspended' || !allowed) return refuse(403, 'Invalid or insufficient permissions');
  return account.status === 'active' ? undefined : refuse(403, 'Account pending approval', { status: account.status });
}
