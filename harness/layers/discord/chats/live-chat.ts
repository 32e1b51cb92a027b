import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { HarnessError } from '../../../base/errors.ts';
import { type Changes, duration } from '../../../base/wait.ts';
import { TOKEN_VARIABLE } from '../../../config/gateway-adapter.ts';
import type { LiveDiscord } from '../../../config/target-gateway.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import type { Channel, Message, User } from '../../../fakes/discord/fake-discord.ts';
import { isNotice } from '../../../fakes/discord/messages.ts';
import { BotApi } from './bot-api.ts';
import { checkBotSetUp } from './bot-permissions.ts';
import type { Chat, Outcome } from './chat.ts';
import { claimChannel, claimHere } from './token-claim.ts';

const POLL_MS = 500;
/** The channel, and the threads that were used last. */
const MAX_WATCHED = 3;
const VERDICT = /^(done|failed)\b/i;

/** Real Discord. A person is told what to send, and the bot's own REST access shows what happened. */
export class LiveChat implements Chat {
  readonly fake = undefined;
  readonly token: string;
  readonly channelId: string;
  readonly userId: string;
  readonly apiUrl: string | undefined;
  botId = '';
  #guildId = '';
  readonly #api: BotApi;
  readonly #waitMs: number;
  readonly #changes: Changes;
  readonly #seen = new Map<string, Message[]>();
  #watched: string[] = [];
  #looking: Promise<unknown> = Promise.resolve();
  /** Once the person has gone, no later step waits for them. */
  #abandoned: HarnessError | undefined;

  private constructor(token: string, live: LiveDiscord, changes: Changes) {
    this.token = token;
    this.channelId = live.channel;
    this.userId = live.user;
    this.apiUrl = live.api;
    this.#api = new BotApi(token, live.api);
    this.#waitMs = live.waitMs;
    this.#changes = changes;
  }

  /** Claims the token until the scenario ends. */
  static async open(context: ScenarioContext, live: LiveDiscord, changes: Changes): Promise<LiveChat> {
    const token = (process.env[TOKEN_VARIABLE] ?? '').trim().replace(/^Bot\s+/i, '');
    context.redactor.add(token);
    const chat = new LiveChat(token, live, changes);
    const api = chat.#api;
    context.defer(await claimHere(token));
    chat.botId = (await api.request<User>('GET', '/users/@me'))?.id ?? '';
    const channel = await api.request<Channel>('GET', `/channels/${live.channel}`);
    if (!channel?.guild_id) {
      throw new HarnessError(
        `No server has a channel ${live.channel}. Set gateway.live.channel to the test channel's id.`,
      );
    }
    chat.#guildId = channel.guild_id;
    await checkBotSetUp(api, channel, chat.botId);
    context.defer(await claimChannel(api, live.channel, chat.botId));
    const closed = new AbortController();
    const polling = chat.#poll(closed.signal);
    context.defer(() => {
      closed.abort();
      return polling;
    });
    return chat;
  }

  async post(text: string, tag: string, thread?: string): Promise<Message> {
    const line = `${thread ? '' : `<@${this.botId}> `}${text.replace(/\s+/g, ' ')}`;
    const where = thread ?? this.channelId;
    if (thread) this.#watch(thread);
    const posted = await this.#ask(`In ${this.link(where)} send:\n${line}`, where, ({ content }) =>
      content.includes(tag),
    );
    if (!thread) this.#watch(posted.id);
    return posted;
  }

  command(thread: string, name: string): Promise<Outcome> {
    return this.#attest(`In ${this.link(thread)} use /${name}.`);
  }

  async pick(thread: string, name: string, value: string): Promise<{ menu: Outcome; picked?: Outcome }> {
    const menu = await this.#attest(`In ${this.link(thread)} use /${name} and pick ${value}.`);
    return menu.ok ? { menu, picked: menu } : { menu };
  }

  messages(channel: string): Message[] {
    return this.#seen.get(channel) ?? [];
  }

  threads(): string[] {
    return [...this.#seen.keys()].filter((id) => id !== this.channelId);
  }

  refresh(): Promise<void> {
    // One at a time, so that an older listing never replaces a newer one.
    const looked = this.#looking.then(async () => {
      for (const id of [this.channelId, ...this.#watched]) {
        const newestFirst = await this.#api.request<Message[]>('GET', `/channels/${id}/messages?limit=100`);
        if (newestFirst) this.#seen.set(id, newestFirst.filter((message) => !isNotice(message)).reverse());
      }
      this.#changes.notify();
    });
    this.#looking = looked.catch(() => {});
    return looked;
  }

  link(thread: string): string {
    return `https://discord.com/channels/${this.#guildId}/${thread}`;
  }

  #watch(thread: string): void {
    this.#watched = [thread, ...this.#watched.filter((id) => id !== thread)].slice(0, MAX_WATCHED - 1);
  }

  async #poll(closed: AbortSignal): Promise<void> {
    while (!closed.aborted) {
      // A lasting failure surfaces in the refresh that ends each wait.
      await this.refresh().catch(() => {});
      await sleep(POLL_MS, undefined, { signal: closed }).catch(() => {});
    }
  }

  /** Only the person sees the answer to a slash command, so they have to say how it went. */
  async #attest(instruction: string): Promise<Outcome> {
    const then = `Then in ${this.link(this.channelId)} send "done", or "failed" and what you saw.`;
    const { content } = await this.#ask(`${instruction}\n${then}`, this.channelId, (each) =>
      VERDICT.test(each.content),
    );
    return { ok: /^done/i.test(content), text: `The person said: ${content}` };
  }

  async #ask(instruction: string, where: string, matches: (message: Message) => boolean): Promise<Message> {
    if (this.#abandoned) throw this.#abandoned;
    await this.refresh();
    const before = new Set(this.messages(where).map(({ id }) => id));
    // Straight to the terminal: Vitest holds back what a passing test logs.
    writeSync(2, `\nagent-canary: ${instruction}\n\n`);
    const isIt = (message: Message): boolean =>
      message.author.id === this.userId && !before.has(message.id) && matches(message);
    const found = await this.#changes.until(() => this.messages(where).find(isIt), this.#waitMs);
    if (found) return found;
    await this.refresh();
    this.#abandoned = new HarnessError(
      `User ${this.userId} did not send what the terminal asked for within ${duration(this.#waitMs)}. Check gateway.live.user, or raise gateway.live.wait.`,
    );
    throw this.#abandoned;
  }
}
