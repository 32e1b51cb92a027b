import { randomBytes } from 'node:crypto';
import type { WebSocket } from 'ws';
import { at, objectAt, parseJson } from '../../base/json.ts';
import { deadline } from '../../base/running-time.mjs';
import type { Guild, Message, User } from './guild.ts';
import { guildPayload, memberOf, readyPayload } from './payloads.ts';

const OP = { dispatch: 0, heartbeat: 1, identify: 2, resume: 6, reconnect: 7, invalid: 9, hello: 10, ack: 11 };
/** Presence, voice state and member requests: legal, and of no consequence here. */
const IGNORED_OPS = [3, 4, 8, 31];
const MAX_FRAME_BYTES = 4096;
const HEARTBEAT_SLACK_MS = 20_000;
const INTENT = { guilds: 1, messages: 1 << 9, reactions: 1 << 10, direct: 1 << 12, directReactions: 1 << 13 };
const MESSAGE_CONTENT = 1 << 15;
const MEMBERS_AND_PRESENCES = (1 << 1) | (1 << 8);

/**
 * `reconnect` asks the bot to come back (op 7), `drop` cuts the socket, and both can be resumed.
 * `invalidate` ends the session (op 9). A number is a close code.
 */
export type Disconnect = 'reconnect' | 'drop' | 'invalidate' | number;

export interface SessionOptions {
  botWith(token: string): User | undefined;
  heartbeatMs: number;
  /** Whether the application has been granted the privileged intent for message content. */
  messageContent: boolean;
  /** Gets `identify`, `resume`, `closed`, and `refused <code> <reason>`. */
  note(what: string): void;
  onDisconnect(how: Disconnect): void;
}

interface Session {
  id: string;
  bot: User;
  intents: number;
  /** Every dispatch so far. The one with sequence number n is at index n - 1. */
  frames: string[];
  socket?: WebSocket;
}

/** Thrown where Discord would close the socket. */
class Close extends Error {
  constructor(
    readonly code: number,
    reason: string,
  ) {
    super(reason);
  }
}

/** The gateway's side of each WebSocket. A session outlives its socket, and collects what it misses. */
export class Sessions {
  private readonly sessions = new Map<string, Session>();

  constructor(
    private readonly guild: Guild,
    private readonly options: SessionOptions,
  ) {
    guild.on('event', (name, data) => this.dispatch(name, data));
  }

  /** How many sockets are logged in as the bot now. */
  connected(bot: User): number {
    return [...this.sessions.values()].filter((session) => session.bot === bot && session.socket).length;
  }

  accept(socket: WebSocket, query: URLSearchParams): void {
    socket.on('error', () => socket.terminate());
    if (query.get('encoding') === 'etf' || query.has('compress')) {
      this.options.note(`unsupported ?${query}`);
      socket.close(1011, 'The fake speaks only uncompressed JSON.');
    } else if (['9', '10'].includes(query.get('v') ?? '10')) this.greet(socket);
    else this.refuse(socket, new Close(4012, 'Invalid API version.'));
  }

  private greet(socket: WebSocket): void {
    const silence = deadline(
      this.options.heartbeatMs + HEARTBEAT_SLACK_MS,
      () => this.refuse(socket, new Close(4009, 'Session timed out.')),
      { ref: false },
    );
    socket.on('message', (raw: Buffer) => {
      try {
        const { op, d } = parseFrame(raw);
        if (op === OP.heartbeat) {
          silence.restart();
          send(socket, OP.ack, null);
        } else this.receive(socket, op, d);
      } catch (error) {
        if (!(error instanceof Close)) throw error;
        this.refuse(socket, error);
      }
    });
    socket.on('close', (code) => {
      silence.cancel();
      const session = this.sessionOf(socket);
      if (!session) return;
      session.socket = undefined;
      if (code === 1000 || code === 1001) this.sessions.delete(session.id);
      this.options.note('closed');
    });
    send(socket, OP.hello, { heartbeat_interval: this.options.heartbeatMs });
  }

  dispatch(name: string, data: object): void {
    const { channel_id, application_id } = data as { channel_id?: string; application_id?: string };
    const isFor = (bot: User): boolean =>
      name === 'INTERACTION_CREATE' ? application_id === bot.id : !channel_id || this.guild.canSee(bot, channel_id);
    for (const session of this.sessions.values()) {
      if (!isFor(session.bot)) continue;
      const intent = intentFor(name, data);
      if (intent === 0 || session.intents & intent) push(session, name, this.asSeenBy(session, name, data));
    }
  }

  /** Events from now on reach the bot only if it resumes. */
  disconnect(bot: User, how: Disconnect): void {
    for (const session of this.sessions.values()) {
      const { socket } = session;
      if (!socket || session.bot !== bot) continue;
      session.socket = undefined;
      if (how === 'invalidate') this.sessions.delete(session.id);
      if (how === 'reconnect') send(socket, OP.reconnect, null);
      else if (how === 'invalidate') send(socket, OP.invalid, false);
      else if (how === 'drop') socket.terminate();
      else socket.close(how);
    }
    this.options.onDisconnect(how);
  }

  private receive(socket: WebSocket, op: number, data: Record<string, unknown>): void {
    const loggedIn = this.sessionOf(socket) !== undefined;
    if (IGNORED_OPS.includes(op) && loggedIn) return;
    if (IGNORED_OPS.includes(op)) throw new Close(4003, 'Not authenticated.');
    if (op !== OP.identify && op !== OP.resume) throw new Close(4001, 'Unknown opcode.');
    if (loggedIn) throw new Close(4005, 'Already authenticated.');
    const bot = this.options.botWith(String(data.token).replace(/^Bot /, ''));
    if (!bot) throw new Close(4004, 'Authentication failed.');
    if (op === OP.identify) this.identify(socket, bot, data.intents);
    else this.resume(socket, bot, String(data.session_id), data.seq);
  }

  private identify(socket: WebSocket, bot: User, intents: unknown): void {
    if (typeof intents !== 'number' || intents < 0) throw new Close(4013, 'Invalid intent(s).');
    if (!this.options.messageContent && intents & (MESSAGE_CONTENT | MEMBERS_AND_PRESENCES)) {
      throw new Close(4014, 'Disallowed intent(s).');
    }
    const session: Session = { id: randomBytes(16).toString('hex'), bot, intents, frames: [], socket };
    this.sessions.set(session.id, session);
    push(session, 'READY', readyPayload(this.guild, bot, session.id));
    if (intents & INTENT.guilds) push(session, 'GUILD_CREATE', guildPayload(this.guild, bot));
    this.options.note('identify');
  }

  private resume(socket: WebSocket, bot: User, id: string, seq: unknown): void {
    const session = this.sessions.get(id);
    if (session?.bot !== bot) {
      send(socket, OP.invalid, false);
      return;
    }
    if (typeof seq !== 'number' || seq < 0 || seq > session.frames.length) {
      throw new Close(4007, 'Invalid seq.');
    }
    session.socket?.terminate();
    session.socket = socket;
    for (const frame of session.frames.slice(seq)) socket.send(frame);
    push(session, 'RESUMED', {});
    this.options.note('resume');
  }

  private asSeenBy(session: Session, name: string, data: object): object {
    const message = data as Message;
    if (name !== 'MESSAGE_CREATE' && name !== 'MESSAGE_UPDATE') return data;
    const { bot } = session;
    const seen = {
      ...this.guild.messages.seenBy(bot, message),
      channel_type: this.guild.channel(message.channel_id).type,
    };
    if (!message.guild_id) return seen;
    const readable = session.intents & MESSAGE_CONTENT || message.author === bot || message.mentions.includes(bot);
    const member = { ...memberOf(this.guild, message.author), user: undefined };
    return { ...seen, member, ...(!readable && { content: '', attachments: [], embeds: [], components: [] }) };
  }

  private sessionOf(socket: WebSocket): Session | undefined {
    return [...this.sessions.values()].find((session) => session.socket === socket);
  }

  private refuse(socket: WebSocket, { code, message: reason }: Close): void {
    this.options.note(`refused ${code} ${reason}`);
    socket.close(code, reason);
  }
}

/** 0 when every bot gets the event. */
function intentFor(name: string, data: object): number {
  const inGuild = Boolean((data as { guild_id?: string }).guild_id);
  if (name.startsWith('MESSAGE_REACTION')) return inGuild ? INTENT.reactions : INTENT.directReactions;
  if (name.startsWith('MESSAGE')) return inGuild ? INTENT.messages : INTENT.direct;
  return name === 'INTERACTION_CREATE' ? 0 : INTENT.guilds;
}

function push(session: Session, name: string, data: object): void {
  const frame = JSON.stringify({ t: name, s: session.frames.length + 1, op: OP.dispatch, d: data });
  session.frames.push(frame);
  session.socket?.send(frame);
}

function send(socket: WebSocket, op: number, data: unknown): void {
  socket.send(JSON.stringify({ t: null, s: null, op, d: data }));
}

function parseFrame(raw: Buffer): { op: number; d: Record<string, unknown> } {
  const frame = raw.length <= MAX_FRAME_BYTES ? parseJson(raw.toString()) : undefined;
  const op = at(frame, 'op');
  if (typeof op !== 'number') throw new Close(4002, 'Error while decoding payload.');
  return { op, d: objectAt(frame, 'd') ?? {} };
}
