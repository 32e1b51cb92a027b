import { EventEmitter } from 'node:events';
import type { APIAttachment, APIMessage, APIOverwrite, APIUser } from 'discord-api-types/v10';
import type { Draft, Upload } from './forms.ts';
import { Refusal } from './refusals.ts';

const DISCORD_EPOCH = 1_420_070_400_000n;
const MAX_REACTIONS = 20;
export const CHANNEL = { text: 0, direct: 1, category: 4, thread: 11 } as const;
export const EPHEMERAL = 64;

export type User = APIUser;
export type Message = APIMessage & { guild_id?: string };

export interface Channel {
  id: string;
  type: (typeof CHANNEL)[keyof typeof CHANNEL];
  name?: string;
  guild_id?: string;
  parent_id?: string | null;
  owner_id?: string;
  recipients?: User[];
  position?: number;
  permission_overwrites?: APIOverwrite[];
  thread_metadata?: { archived: boolean; locked: boolean; auto_archive_duration: number; archive_timestamp: string };
}

/** What the bot may do in a channel and its threads. */
export type Access = 'write' | 'read' | 'none';

/** One server's users, channels and messages. Each change is emitted as the event that Discord would dispatch. */
export class Guild extends EventEmitter<{ event: [name: string, data: object] }> {
  private lastId = 0n;
  readonly id = this.nextId();
  readonly createdAt = new Date().toISOString();
  readonly users = new Map<string, User>();
  readonly channels = new Map<string, Channel>();
  /** Ephemeral ones too. */
  readonly messages = new Map<string, Message>();
  readonly access = new Map<string, Access>();
  readonly uploads = new Map<string, Upload>();
  readonly bot = this.addUser('canary-bot', true);
  /** Where the bot reaches the fake. It goes into the addresses of the gateway and of attachments. */
  origin = '';

  nextId(): string {
    const now = (BigInt(Date.now()) - DISCORD_EPOCH) << 22n;
    this.lastId = now > this.lastId ? now : this.lastId + 1n;
    return String(this.lastId);
  }

  addUser(username: string, bot = false): User {
    const user = { id: this.nextId(), username, discriminator: '0', global_name: null, avatar: null };
    this.users.set(user.id, bot ? { ...user, bot } : user);
    return this.users.get(user.id) as User;
  }

  addChannel(name: string, type: Channel['type'], parentId: string | null): Channel {
    const place = { guild_id: this.id, parent_id: parentId, position: this.channels.size };
    const channel = { id: this.nextId(), type, name, ...place, permission_overwrites: [] };
    this.channels.set(channel.id, channel);
    this.emit('event', 'CHANNEL_CREATE', channel);
    return channel;
  }

  directChannel(user: User): Channel {
    const open = [...this.channels.values()].find((channel) => channel.recipients?.[0] === user);
    const channel = open ?? { id: this.nextId(), type: CHANNEL.direct, recipients: [user] };
    this.channels.set(channel.id, channel);
    return channel;
  }

  channel(id: string): Channel {
    const channel = this.channels.get(id);
    if (!channel) throw new Refusal('unknownChannel');
    return channel;
  }

  accessTo(channelId: string): Access {
    return this.access.get(channelId) ?? this.access.get(this.channels.get(channelId)?.parent_id ?? '') ?? 'write';
  }

  message(channelId: string, id: string): Message {
    const message = this.messages.get(id);
    if (message?.channel_id !== this.channel(channelId).id || isEphemeral(message)) throw new Refusal('unknownMessage');
    return message;
  }

  /** Oldest first. */
  history(channelId: string): Message[] {
    return [...this.messages.values()].filter((message) => message.channel_id === channelId && !isEphemeral(message));
  }

  post(channelId: string, author: User, draft: Draft, options: { mayBeEmpty?: boolean } = {}): Message {
    const channel = this.channel(channelId);
    if (channel.type === CHANNEL.category) throw new Refusal('notATextChannel');
    if (channel.thread_metadata?.locked) throw new Refusal('lockedThread');
    const blank: Message = {
      id: this.nextId(),
      channel_id: channelId,
      ...(channel.guild_id && { guild_id: channel.guild_id }),
      author,
      type: draft.replyTo ? 19 : 0,
      ...(draft.replyTo && { message_reference: { channel_id: channelId, message_id: draft.replyTo } }),
      flags: draft.flags ?? (0 as number),
      timestamp: new Date().toISOString(),
      edited_timestamp: null,
      content: '',
      tts: false,
      pinned: false,
      mention_everyone: false,
      mentions: [],
      mention_roles: [],
      attachments: [],
      embeds: [],
      components: [],
    };
    const message = this.filled(blank, draft, options.mayBeEmpty);
    if (channel.thread_metadata?.archived) this.editChannel(channel, { archived: false });
    this.messages.set(message.id, message);
    if (!isEphemeral(message)) this.emit('event', 'MESSAGE_CREATE', message);
    return message;
  }

  edit(message: Message, draft: Draft): Message {
    this.requireOpen(message);
    Object.assign(message, this.filled(message, draft), { edited_timestamp: new Date().toISOString() });
    if (!isEphemeral(message)) this.emit('event', 'MESSAGE_UPDATE', message);
    return message;
  }

  remove(message: Message): void {
    const { id, channel_id, guild_id } = message;
    this.messages.delete(id);
    if (!isEphemeral(message)) this.emit('event', 'MESSAGE_DELETE', { id, channel_id, guild_id });
  }

  /** Adds or removes the bot's own reaction. */
  react(message: Message, emoji: string, present: boolean): void {
    this.requireOpen(message);
    if (!/\p{Extended_Pictographic}|\p{Regional_Indicator}|\u20e3/u.test(emoji)) throw new Refusal('unknownEmoji');
    const all = message.reactions ?? [];
    const others = all.filter((reaction) => reaction.emoji.name !== emoji);
    if (present === others.length < all.length) return;
    if (present && all.length >= MAX_REACTIONS) throw new Refusal('tooManyReactions');
    const named = { id: null, name: emoji };
    const counts = { count: 1, count_details: { burst: 0, normal: 1 }, me: true, me_burst: false, burst_colors: [] };
    message.reactions = present ? [...others, { ...counts, emoji: named }] : others;
    const { id: message_id, channel_id, guild_id } = message;
    const data = { user_id: this.bot.id, message_id, channel_id, guild_id, emoji: named, burst: false, type: 0 };
    this.emit('event', present ? 'MESSAGE_REACTION_ADD' : 'MESSAGE_REACTION_REMOVE', data);
  }

  /** A thread on a message takes that message's id. */
  startThread(parent: Channel, source: Message | undefined, name: string, minutes: number): Channel {
    if (parent.type !== CHANNEL.text) throw new Refusal('wrongChannelType');
    if (source?.thread) throw new Refusal('threadExists');
    const archive = { auto_archive_duration: minutes, archive_timestamp: new Date().toISOString() };
    const thread: Channel = {
      id: source?.id ?? this.nextId(),
      type: CHANNEL.thread,
      name,
      guild_id: this.id,
      parent_id: parent.id,
      owner_id: this.bot.id,
      thread_metadata: { archived: false, locked: false, ...archive },
    };
    this.channels.set(thread.id, thread);
    if (source) source.thread = thread as Message['thread'];
    this.emit('event', 'THREAD_CREATE', { ...thread, newly_created: true });
    return thread;
  }

  editChannel(
    channel: Channel,
    change: { name?: string | null; archived?: boolean | null; locked?: boolean | null },
  ): Channel {
    const state = channel.thread_metadata;
    if (state?.archived && change.archived !== false && change.name) throw new Refusal('archivedThread');
    channel.name = change.name ?? channel.name;
    if (state)
      Object.assign(state, { archived: change.archived ?? state.archived, locked: change.locked ?? state.locked });
    this.emit('event', state ? 'THREAD_UPDATE' : 'CHANNEL_UPDATE', channel);
    return channel;
  }

  private requireOpen(message: Message): void {
    if (this.channel(message.channel_id).thread_metadata?.archived) throw new Refusal('archivedThread');
  }

  private filled(message: Message, draft: Draft, mayBeEmpty = false): Message {
    // Through UTF-8, as on its way to a reader: half of a surrogate pair does not survive that.
    const content = Buffer.from(draft.content ?? message.content)
      .toString()
      .trim();
    const { embeds = message.embeds, components = message.components ?? [] } = draft;
    const attachments = [...message.attachments, ...(draft.files ?? []).map((file) => this.attach(file))];
    const parts = content.length + embeds.length + components.length + attachments.length;
    if (parts === 0 && !mayBeEmpty) throw new Refusal('emptyMessage');
    const ids = new Set([...content.matchAll(/<@!?(\d+)>/g)].map((match) => match[1] as string));
    const mentions = [...ids].flatMap((id) => this.users.get(id) ?? []);
    return { ...message, content, embeds, components, attachments, mentions };
  }

  private attach(file: Upload): APIAttachment {
    const id = this.nextId();
    this.uploads.set(id, file);
    const url = `${this.origin}/attachments/${id}/${encodeURIComponent(file.name)}`;
    const size = Buffer.byteLength(file.content);
    return {
      id,
      filename: file.name,
      size,
      url,
      proxy_url: url,
      content_type: file.type || 'application/octet-stream',
    };
  }
}

function isEphemeral(message: Message): boolean {
  return ((message.flags ?? 0) & EPHEMERAL) !== 0;
}
