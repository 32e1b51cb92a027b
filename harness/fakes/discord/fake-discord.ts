import { createServer, type IncomingMessage } from 'node:http';
import { WebSocketServer } from 'ws';
import { messageOf } from '../../base/errors.ts';
import { runningTime } from '../../base/running-time.mjs';
import { Changes } from '../../base/wait.ts';
import { type Served, serve } from '../serve.ts';
import { applicationRoutes } from './application-routes.ts';
import { Bot } from './bot.ts';
import type { Attachment } from './cdn.ts';
import { channelRoutes } from './channel-routes.ts';
import type { Command } from './commands.ts';
import {
  type Access,
  CHANNEL,
  type Channel,
  Guild,
  type Message,
  type Role,
  type User,
  type UserOptions,
} from './guild.ts';
import { type Interaction, Interactions } from './interactions.ts';
import { isNotice, type MessageRecord, type Revision } from './messages.ts';
import { rolePayload } from './payloads.ts';
import { Person } from './person.ts';
import { Refusal } from './refusals.ts';
import {
  API_PATH,
  type ApiCall,
  describe,
  type Hold,
  type Outage,
  type RateLimit,
  type RequestFilter,
  Router,
} from './route.ts';
import { type Disconnect, Sessions } from './sessions.ts';

export type { Registration } from './commands.ts';
export type { Upload } from './forms.ts';
export { buttonsOf, menusOf } from './person.ts';
export type {
  Access,
  ApiCall,
  Attachment,
  Bot,
  Channel,
  Command,
  Disconnect,
  Hold,
  Interaction,
  Message,
  MessageRecord,
  Outage,
  Person,
  RateLimit,
  Revision,
  Role,
  User,
};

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
  /** False takes from every member, bots too, the permission to mention everyone. */
  mentionEveryone?: boolean;
  /** Gets one short line for each REST call and each change of a connection. */
  log?(line: string): void;
  /** Called after anything has changed. */
  onChange?(): void;
}

/**
 * A Discord server that starts with one bot, one person and one channel, on a port of 127.0.0.1.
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
  /** `token`, `bot`, `connected`, `commands` and `disconnect` are those of the first. */
  readonly bots: [Bot, ...Bot[]];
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
    guild.mentionEveryone = options.mentionEveryone ?? true;
    const botWith = (token: string): User | undefined => this.bots.find((bot) => bot.token === token)?.user;
    this.application = new Interactions(guild, options.interactionMs ?? 3000);
    this.sessions = new Sessions(guild, {
      botWith,
      heartbeatMs: options.heartbeatMs ?? 41_250,
      messageContent: options.privilegedIntents ?? true,
      note: (what) => {
        if (what.startsWith('unsupported')) this.unknownRoutes.push(`WebSocket ${what}`);
        else this.connectionEvents.push(what);
        this.changed(`WebSocket ${what}`);
      },
      onDisconnect: (how) => this.changed(`WebSocket disconnected by Discord (${how})`),
    });
    this.bots = [new Bot(guild, this.sessions, guild.bot, options.token)];
    this.token = this.bots[0].token;
    this.router = new Router({
      botWith,
      requestsPerSecond: options.requestsPerSecond ?? 50,
      onHeld: () => this.changed(),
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
    return this.bots[0].connected;
  }

  get commands(): readonly Command[] {
    return this.bots[0].commands;
  }

  get interactions(): readonly Interaction[] {
    return this.application.all;
  }

  /** With `bot`, it is a bot that the test plays by hand. */
  addPerson(name: string, options: UserOptions = {}): Person {
    return new Person(this.guild, this.application, this.guild.addUser(name, options), this.channel);
  }

  /** Another application, with a token of its own. */
  addBot(name: string): Bot {
    const bot = new Bot(this.guild, this.sessions, this.guild.addUser(name, { bot: true }));
    this.bots.push(bot);
    return bot;
  }

  /** A message mentions it as `<@&id>`. */
  addRole(name: string, options: { members?: readonly User[]; mentionable?: boolean } = {}): Role {
    const { guild } = this;
    const role = guild.addRole(name, options.members ?? [], options.mentionable ?? true);
    guild.emit('event', 'GUILD_ROLE_CREATE', { guild_id: guild.id, role: rolePayload(guild, role) });
    return role;
  }

  /** A text channel in the same category as the first. `access` is the bots'. */
  addChannel(name: string, options: { access?: Access } = {}): Channel {
    const channel = this.guild.addChannel(name, CHANNEL.text, this.channel.parent_id ?? null);
    if (options.access) this.guild.access.set(channel.id, options.access);
    return channel;
  }

  /** What stands in a channel or thread now, oldest first, without Discord's notices. A thread has its message's id. */
  messages(where: { id: string }): Message[] {
    return this.guild.messages.history(where.id).filter((message) => !isNotice(message));
  }

  /** Like `messages`, with the deleted ones, and with what happened to each. */
  messageLog(where: { id: string }): MessageRecord[] {
    return this.guild.messages.log(where.id).filter(({ message }) => !isNotice(message));
  }

  /** The text as it was posted, then after each edit. */
  revisions(message: { id: string }): readonly Revision[] {
    return this.guild.messages.record(message).revisions;
  }

  /** Who was notified when the message was posted. An edit notifies nobody. */
  pinged(message: { id: string }): readonly User[] {
    return this.guild.messages.record(message).pinged;
  }

  download(attachment: Attachment): Buffer {
    return this.guild.cdn.read(attachment);
  }

  /** Its link answers 404 from now on. */
  expire(attachment: Attachment): void {
    this.guild.cdn.expire(attachment);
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

  /** Answers 500 to the next matching requests, without acting on them. */
  outage(outage: Outage = {}): void {
    this.router.fail(outage);
  }

  /** Keeps matching requests waiting, so that a test can decide a race. */
  hold(filter: RequestFilter): Hold {
    return this.router.hold(filter);
  }

  disconnect(how: Disconnect = 'reconnect'): void {
    this.bots[0].disconnect(how);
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
    const { route } = this.router;
    const unknown = (what: string): void => {
      this.unknownRoutes.push(what);
      this.changed(`${what}: not known to the fake`);
    };
    this.served = await serve(
      [
        ...channelRoutes(route, guild),
        ...applicationRoutes(route, guild, this.application, this.options.privilegedIntents ?? true),
        guild.cdn.route((line) => this.changed(line)),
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
