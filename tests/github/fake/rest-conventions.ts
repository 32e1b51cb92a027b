// What every endpoint of GitHub's REST API has in common: https://docs.github.com/rest/using-the-rest-api

const DEFAULT_PAGE_SIZE = 30;
const MAX_PAGE_SIZE = 100;
const HOUR_S = 3600;

export function failure(status: number, message: string, headers?: Record<string, string>): Response {
  const body = { message, documentation_url: 'https://docs.github.com/rest', status: String(status) };
  return Response.json(body, { status, headers });
}

export function notFound(): Response {
  return failure(404, 'Not Found');
}

/** One page of `items`, with its `link` header. With `key`, the list is wrapped, beside `total_count`. */
export function page(request: Request, items: readonly unknown[], key?: string): Response {
  const url = new URL(request.url);
  const size = Math.min(Number(url.searchParams.get('per_page')) || DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE);
  const number = Number(url.searchParams.get('page')) || 1;
  const last = Math.max(Math.ceil(items.length / size), 1);
  const link = (rel: string, to: number): string => {
    url.searchParams.set('page', String(to));
    return `<${url.href}>; rel="${rel}"`;
  };
  const links = [
    number > 1 && link('prev', number - 1),
    number < last && link('next', number + 1),
    number < last && link('last', last),
    number > 1 && link('first', 1),
  ].filter(Boolean);
  const shown = items.slice((number - 1) * size, number * size);
  return Response.json(key ? { total_count: items.length, [key]: shown } : shown, {
    headers: links.length > 0 ? { link: links.join(', ') } : {},
  });
}

/** The primary rate limit of one caller. */
export class RateLimit {
  remaining: number;
  /** Epoch seconds. */
  reset = Math.ceil(Date.now() / 1000) + HOUR_S;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
    this.remaining = limit;
  }

  /** Counts a request. False when it is over the limit. */
  take(): boolean {
    if (Date.now() >= this.reset * 1000) {
      this.remaining = this.#limit;
      this.reset += HOUR_S;
    }
    if (this.remaining === 0) return false;
    this.remaining--;
    return true;
  }

  stamp(response: Response): Response {
    const values = {
      limit: this.#limit,
      remaining: this.remaining,
      used: this.#limit - this.remaining,
      reset: this.reset,
    };
    for (const [name, value] of Object.entries(values)) response.headers.set(`x-ratelimit-${name}`, String(value));
    response.headers.set('x-ratelimit-resource', 'core');
    return response;
  }
}

export function secondaryLimit(retryAfterSeconds?: number): Response {
  const message = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';
  return failure(403, message, retryAfterSeconds === undefined ? {} : { 'retry-after': String(retryAfterSeconds) });
}

/** GitHub's times have no fraction of a second. */
export function timestamp(time: number = Date.now()): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}
