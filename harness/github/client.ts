import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { HarnessError, messageOf, UsageError } from '../base/errors.ts';
import { timeoutSignal } from '../base/running-time.mjs';
import { findToken, type Token } from './token.ts';

const REQUEST_TIMEOUT_MS = 60_000;
const MAX_ATTEMPTS = 4;
const SERVER_ERROR_PAUSE_MS = 500;
/** What GitHub asks for when a secondary limit comes with no `retry-after`. */
const SECONDARY_LIMIT_PAUSE_MS = 60_000;
export const HOW_TO_LOG_IN = 'Set GITHUB_TOKEN, or run `gh auth login`.';

type Query = Record<string, string | number>;

/** GitHub answered, and the answer was no. A rate limit is not one of these. */
class GitHubError extends HarnessError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function isStatus(error: unknown, ...statuses: number[]): error is GitHubError {
  return error instanceof GitHubError && statuses.includes(error.status);
}

export interface GitHubOptions {
  env?: NodeJS.ProcessEnv;
  /** The longest rate limit to sit out. A longer one is an error that says when it ends. The default is 65 s. */
  maxWaitMs?: number;
  log?(line: string): void;
}

/** GitHub's REST API, at `GITHUB_API_URL`. Paths start with a slash. */
export class GitHub {
  /** The server's clock at its last answer, to the second. This machine's may be minutes off. */
  serverTime = Date.now();
  readonly #api: URL;
  readonly #token: Token | undefined;
  readonly #options: GitHubOptions;

  static async connect(options: GitHubOptions = {}): Promise<GitHub> {
    const env = options.env ?? process.env;
    const address = env.GITHUB_API_URL?.trim() || 'https://api.github.com';
    const api = URL.parse(address);
    if (!api || !/^https?:$/.test(api.protocol) || api.username || api.password) {
      throw new UsageError(
        'GITHUB_API_URL must be a URL with no login in it, such as https://github.example.com/api/v3.',
      );
    }
    return new GitHub(api, await findToken(api, env), options);
  }

  private constructor(api: URL, token: Token | undefined, options: GitHubOptions) {
    this.#api = api;
    this.#token = token;
    this.#options = options;
  }

  get hasToken(): boolean {
    return this.#token !== undefined;
  }

  async get<T>(path: string, query?: Query): Promise<T> {
    return this.#parse((await this.#request('GET', this.#url(path, query))).text);
  }

  /** For a body that is not JSON, such as a job's log. */
  async text(path: string): Promise<string> {
    return (await this.#request('GET', this.#url(path))).text;
  }

  /** Every item, a page at a time. `key` names the list in an answer that wraps it, such as `workflow_runs`. */
  async *each<T>(path: string, query?: Query, key?: string): AsyncGenerator<T> {
    let url: URL | undefined = this.#url(path, { per_page: 100, ...query });
    while (url) {
      const { text, headers } = await this.#request('GET', url);
      const items: unknown = key ? this.#parse<Record<string, unknown>>(text)[key] : this.#parse(text);
      if (!Array.isArray(items)) throw this.#notGitHub();
      yield* items;
      const next = /<([^>]+)>;\s*rel="next"/.exec(headers.get('link') ?? '')?.[1];
      url = next ? new URL(next, url) : undefined;
      if (url && url.origin !== this.#api.origin) {
        throw new HarnessError(`The next page is on ${url.origin}, which gets no token. Check GITHUB_API_URL.`);
      }
    }
  }

  async list<T>(path: string, query?: Query, key?: string): Promise<T[]> {
    const items: T[] = [];
    for await (const item of this.each<T>(path, query, key)) items.push(item);
    return items;
  }

  /** Undefined for an answer with no body. It is repeated only after a rate limit, when it is sure to have had no effect. */
  async send<T>(method: 'POST' | 'PATCH', path: string, body: object): Promise<T | undefined> {
    const { text } = await this.#request(method, this.#url(path), body);
    return text ? this.#parse(text) : undefined;
  }

  #url(path: string, query: Query = {}): URL {
    const url = new URL(this.#api.href.replace(/\/+$/, '') + path);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    return url;
  }

  async #request(method: string, url: URL, body?: object): Promise<{ text: string; headers: Headers }> {
    for (let attempt = 1; ; attempt++) {
      const mayRepeat = attempt < MAX_ATTEMPTS;
      const answer = await this.#fetch(method, url, body).catch((cause: Error) => {
        if (method === 'GET' && mayRepeat && cause.name !== 'TimeoutError') return undefined;
        const why = messageOf(cause.cause ?? cause) || cause.message;
        throw new HarnessError(`Cannot reach ${this.#api.origin}: ${why}. Check the network and GITHUB_API_URL.`);
      });
      if (!answer || (answer.status >= 500 && method === 'GET' && mayRepeat)) {
        await sleep(SERVER_ERROR_PAUSE_MS * attempt);
        continue;
      }
      this.serverTime = Date.parse(answer.headers.get('date') ?? '') || Date.now();
      if (answer.status < 300) return answer;

      const message = this.#messageIn(answer.text);
      const waitMs = rateLimitWait(answer, message, this.serverTime);
      if (waitMs === undefined) throw this.#refusal(answer.status, `${method} ${url.pathname}`, message);
      if (!mayRepeat || waitMs > (this.#options.maxWaitMs ?? 65_000)) {
        const until = new Date(Date.now() + waitMs).toISOString().replace(/\.\d+/, '');
        const advice = this.hasToken ? '' : ` A token has a far higher limit. ${HOW_TO_LOG_IN}`;
        throw new HarnessError(`GitHub's rate limit is used up. Try again after ${until}.${advice}`);
      }
      this.#options.log?.(`GitHub's rate limit is used up. Waiting ${Math.ceil(waitMs / 1000)} s.`);
      await sleep(waitMs);
    }
  }

  async #fetch(method: string, url: URL, body?: object): Promise<{ status: number; headers: Headers; text: string }> {
    const response = await fetch(url, {
      method,
      headers: {
        accept: 'application/vnd.github+json',
        'user-agent': 'agent-canary',
        'x-github-api-version': '2022-11-28',
        ...(body && { 'content-type': 'application/json' }),
        ...(this.#token && { authorization: `Bearer ${this.#token.value}` }),
      },
      body: body && JSON.stringify(body),
      signal: timeoutSignal(REQUEST_TIMEOUT_MS),
    });
    return { status: response.status, headers: response.headers, text: await response.text() };
  }

  #refusal(status: number, request: string, message: string): GitHubError {
    const advice = this.#token ? `The token from ${this.#token.source} was refused; replace it.` : HOW_TO_LOG_IN;
    return new GitHubError(
      status,
      `GitHub answered ${status} to ${request}: ${message}.${status === 401 ? ` ${advice}` : ''}`,
    );
  }

  #messageIn(text: string): string {
    let message = 'no reason given';
    try {
      message = String(JSON.parse(text).message ?? message);
    } catch {
      // A proxy's error page says nothing that the status does not.
    }
    if (this.#token) message = message.replaceAll(this.#token.value, '[redacted]');
    return stripVTControlCharacters(message).replace(/\s+/g, ' ').replace(/\.$/, '').slice(0, 300);
  }

  #parse<T>(text: string): T {
    try {
      return JSON.parse(text);
    } catch {
      throw this.#notGitHub();
    }
  }

  #notGitHub(): HarnessError {
    return new HarnessError(`${this.#api.href} does not answer like GitHub's API. Check GITHUB_API_URL.`);
  }
}

/** https://docs.github.com/rest/using-the-rest-api/troubleshooting-the-rest-api#rate-limit-errors */
function rateLimitWait(answer: { status: number; headers: Headers }, message: string, now: number): number | undefined {
  const { status, headers } = answer;
  if (status !== 403 && status !== 429) return undefined;
  const retryAfter = Number.parseInt(headers.get('retry-after') ?? '', 10);
  if (retryAfter >= 0) return retryAfter * 1000;
  if (headers.get('x-ratelimit-remaining') === '0') {
    return Math.max(Number(headers.get('x-ratelimit-reset')) * 1000 - now, 0) + 1000;
  }
  return status === 429 || /rate limit/i.test(message) ? SECONDARY_LIMIT_PAUSE_MS : undefined;
}
