import { randomBytes } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import { http } from 'msw/core/http';
import { WebSocketServer } from 'ws';
import { messageOf } from '../../base/errors.ts';
import { runningTime } from '../../base/running-time.mjs';
import { Changes } from '../../base/wait.ts';
import { type Served, serve } from '../serve.ts';
import { applicationRoutes } from './application-routes.ts';
import { channelRoutes } from './channel-routes.ts';
import { type Access, CHANNEL, type Channel, Guild, type Message, type User } from './guild.ts';
import { type Command, type Interaction, Interactions } from './interactions.ts';
import { Person } from './person.ts';
import { Refusal } from './refusals.ts';
import { API_PATH, type ApiCall, describe, type RateLimit, Router } from './route.ts';
import { type Disconnect, Sessions } from './sessions.ts';

export type { Upload } from './forms.ts';
export { buttonsOf, menusOf } from './person.ts';
export type { Access, ApiCall, Channel, Command, Disconnect, Interaction, Message, Person, RateLimit, User };

export interface FakeDiscordOptions {
  /** The default is a random one, in the shape of a real token. */
  token?: string;
  /** The default is Discord's: 41,250. */
  heartbeatMs?: number;
  /** How long the bot has to answer an interaction. The default is Discord's: 3,000. */
  interactionMs?: number;
  /** The global rate limit. The default is Discord's: 50. */
  requestsPerSecond?: number;
  /** False refuses a bot that asks for privileged intents, with close code 4014. */
  privilegedIntents?: boolean;
  /** Gets one short line for each REST call and each change of a connection. */
  log?(line: string): void;
  /** Called after anything has changed. */
  onChange?(): void;
}

/**
 * A Discord server with one bot, one person and one channel, on a port of 127.0.0.1.
 *
 * @example
 * const discord = await FakeDiscord.start();
 * // Start the bot with discord.token and discord.apiUrl, then:
 * await discord.until(() => discord.connected > 0);
 * const { id } = discord.person.mention('Hello');
 * await discord.until(() => discord.messages({ id }).length > 0);
 */
export class FakeDiscord {
  readonly token: string;
  readonly bot: User;
  /** `#canary`, inside a category. */
  readonly channel: Channel;
  readonly person: Person;
  readonly calls: ApiCall[] = [];
  /** What the bot asked for that the fake does not have, such as `GET /guilds/1/roles`. Real Discord may have it. */
  readonly unknownRoutes: string[] = [];
  /** In order: `identify`, `resume`, `closed`, and `refused <close code> <reason>`. */
  readonly connectionEvents: string[] = [];

  private readonly guild = new Guild();
  private readonly changes = new Changes();
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: 1024 * 1024 });
  private readonly application: Interactions;
  private readonly sessions: Sessions;
  private readonly router: Router;
  private served!: Served;

  static async start(options: FakeDiscordOptions = {}): Promise<FakeDiscord> {
    const discord = new FakeDiscord(options);
    await discord.listen();
    return discord;
  }

  private constructor(private readonly options: FakeDiscordOptions) {
    const { guild } = this;
    this.bot = guild.bot;
    this.token = options.token ?? madeUpToken(guild.bot.id);
    this.application = new Interactions(guild, options.interactionMs ?? 3000);
    this.sessions = new Sessions(guild, {
      token: this.token,
      heartbeatMs: options.heartbeatMs ?? 41_250,
      messageContent: options.privilegedIntents ?? true,
      note: (what) => {
        if (what.startsWith('unsupported')) this.unknownRoutes.push(`WebSocket ${what}`);
        else this.connectionEvents.push(what);
        this.changed(`WebSocket ${what}`);
      },
    });
    this.router = new Router({
      token: this.token,
      requestsPerSecond: options.requestsPerSecond ?? 50,
      onCall: (call) => {
        this.calls.push(call);
        this.changed(`${call.method} ${call.path} ${call.status}${call.error ? ` ${call.error}` : ''}`);
      },
    });
    this.channel = guild.addChannel(
      'canary',
      CHANNEL.text,
      guild.addChannel('Text channels', CHANNEL.category, null).id,
    );
    this.person = this.addPerson('tester');
  }

  get port(): number {
    return this.served.port;
  }

  /** Where the bot reaches the fake. Set it when that is not `http://127.0.0.1:<port>`, as in a pod. */
  get origin(): string {
    return this.guild.origin;
  }

  set origin(origin: string) {
    this.guild.origin = origin;
  }

  /** What stands in for `https://discord.com/api`. The version follows it. */
  get apiUrl(): string {
    return `${this.origin}/api`;
  }

  /** How many sockets are logged in with the token now. */
  get connected(): number {
    return this.sessions.connected;
  }

  get commands(): readonly Command[] {
    return this.application.commands;
  }

  get interactions(): readonly Interaction[] {
    return this.application.all;
  }

  addPerson(name: string, options: { bot?: boolean } = {}): Person {
    return new Person(this.guild, this.application, this.guild.addUser(name, options.bot), this.channel);
  }

  /** A text channel in the same category as the first. `access` is the bot's. */
  addChannel(name: string, options: { access?: Access } = {}): Channel {
    const channel = this.guild.addChannel(name, CHANNEL.text, this.channel.parent_id ?? null);
    if (options.access) this.guild.access.set(channel.id, options.access);
    return channel;
  }

  /** What a reader sees in a channel or thread now, oldest first. A message's thread has that message's id. */
  messages(where: { id: string }): Message[] {
    return this.guild.history(where.id);
  }

  threads(parent: { id: string } = this.channel): Channel[] {
    return [...this.guild.channels.values()].filter((one) => one.thread_metadata && one.parent_id === parent.id);
  }

  archive(thread: { id: string }, options: { locked?: boolean } = {}): void {
    this.guild.editChannel(this.guild.channel(thread.id), { archived: true, locked: options.locked });
  }

  /** Answers 429 to the next matching request, and to that route until the time is up. */
  rateLimit(limit: RateLimit = {}): void {
    this.router.limit(limit);
  }

  disconnect(how: Disconnect = 'reconnect'): void {
    this.sessions.disconnect(how);
    this.changed(`WebSocket disconnected by Discord (${how})`);
  }

  /** Gives the first truthy value of `look`, which runs again after each change. Throws when the time is up. */
  async until<T>(look: () => T, timeoutMs = 30_000): Promise<NonNullable<Exclude<T, false>>> {
    const value = await this.changes.until(look, timeoutMs);
    if (!value) throw new Error(`Waited ${timeoutMs} ms in the fake Discord for: ${look}`);
    return value as NonNullable<Exclude<T, false>>;
  }

  /** The bot's answer. Throws, with Discord's reasons, where a person would see "The application did not respond". */
  async answerTo(interaction: Interaction, timeoutMs = 30_000): Promise<Message> {
    const left = interaction.startedAt + this.application.deadlineMs - runningTime();
    if (await this.changes.until(() => interaction.acknowledged, Math.max(left, 0))) {
      const message = await this.changes.until(() => interaction.message, timeoutMs);
      if (message) return message;
    }
    const reasons = interaction.refusals.map((refusal) => ` Discord refused its answer: ${refusal}`);
    throw new Error(`The application did not respond to ${interaction.action}.${reasons.join('')}`);
  }

  async close(): Promise<void> {
    await this.served.close();
  }

  private async listen(): Promise<void> {
    const { guild } = this;
    const server = createServer();
    // A swapped URL has to keep its length, so its path is padding instead of /api/v10.
    server.on('request', (request: IncomingMessage) => {
      request.url = request.url?.replace(/^\/_+(?=\/)/, API_PATH);
    });
    server.on('upgrade', (request, socket, head) => {
      const query = new URLSearchParams(request.url?.split('?')[1]);
      this.sockets.handleUpgrade(request, socket, head, (accepted) => this.sessions.accept(accepted, query));
    });
    const download = http.get('*/attachments/:id/:name', ({ params }) => {
      const file = guild.uploads.get(String(params.id));
      if (!file) return new Response(null, { status: 404 });
      return new Response(Buffer.from(file.content), {
        headers: { 'content-type': file.type || 'application/octet-stream' },
      });
    });
    const { route } = this.router;
    const unknown = (what: string): void => {
      this.unknownRoutes.push(what);
      this.changed(`${what}: not known to the fake`);
    };
    this.served = await serve(
      [
        ...channelRoutes(route, guild),
        ...applicationRoutes(route, guild, this.application, this.options.privilegedIntents ?? true),
        download,
      ],
      {
        server,
        onError: (error) => unknown(`A request that the fake could not read (${messageOf(error)})`),
        onUnknown: (request) => {
          const { method, path } = describe(request);
          unknown(`${method} ${path}`);
          return new Refusal('unknownRoute').toResponse();
        },
      },
    );
    guild.origin = `http://127.0.0.1:${this.port}`;
    // Deferred, so that a waiter never runs in the middle of the call that made the change.
    guild.on('event', () => queueMicrotask(() => this.changed()));
  }

  private changed(line?: string): void {
    if (line) this.options.log?.(line);
    this.changes.notify();
    this.options.onChange?.();
  }
}

/** Some clients read the bot's id out of the token's first part. */
function madeUpToken(botId: string): string {
  const parts = [Buffer.from(botId), randomBytes(4), randomBytes(28)];
  return parts.map((part) => part.toString('base64url')).join('.');
}
