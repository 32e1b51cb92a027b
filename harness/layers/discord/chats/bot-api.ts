import { setTimeout as sleep } from 'node:timers/promises';
import { HarnessError, messageOf } from '../../../base/errors.ts';
import { timeoutSignal } from '../../../base/running-time.mjs';
import { TOKEN_VARIABLE } from '../../../config/gateway-adapter.ts';
import { NEEDED_PERMISSIONS } from './bot-permissions.ts';

const REQUEST_LIMIT_MS = 30_000;
const MAX_WAITS = 5;
const FIXES: Record<number, string> = {
  401: `Set ${TOKEN_VARIABLE} to the current token of your test bot.`,
  403: `In that channel, allow the bot ${Object.keys(NEEDED_PERMISSIONS).join(', ')}.`,
};

/** Discord's REST API as the bot. It is never given a user's token. */
export class BotApi {
  readonly #base: string;
  readonly #token: string;

  constructor(token: string, api = 'https://discord.com/api') {
    this.#base = `${api.replace(/\/+$/, '')}/v10`;
    this.#token = token;
  }

  /** Undefined when there is no such thing, or the answer has no body. */
  async request<T>(method: string, path: string, body?: object): Promise<T | undefined> {
    for (let waits = 0; ; waits++) {
      const response = await fetch(this.#base + path, {
        method,
        headers: {
          authorization: `Bot ${this.#token}`,
          'user-agent': 'DiscordBot (agent-canary, 1)',
          ...(body && { 'content-type': 'application/json' }),
        },
        body: body && JSON.stringify(body),
        signal: timeoutSignal(REQUEST_LIMIT_MS),
      }).catch((error: Error) => {
        throw new HarnessError(`Cannot reach ${this.#base}: ${messageOf(error.cause ?? error)}. Check the network.`);
      });
      const text = await response.text();
      if (response.status === 404 || response.status === 204) return undefined;
      if (response.ok) return JSON.parse(text);
      if (response.status !== 429 || waits === MAX_WAITS) {
        const fix = FIXES[response.status] ?? 'Try again later.';
        throw new HarnessError(`Discord answered ${response.status} to ${method} ${path}. ${fix}`);
      }
      await sleep(1000 * (Number(response.headers.get('retry-after')) || 1));
    }
  }
}
