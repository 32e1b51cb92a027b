import { EventEmitter } from 'node:events';
import type { APIMessage, APIOverwrite, APIUser } from 'discord-api-types/v10';
import { Cdn } from './cdn.ts';
import { Commands } from './commands.ts';
import { Messages } from './messages.ts';
import { Refusal } from './refusals.ts';

const DISCORD_EPOCH = 1_420_070_400_000n;
export const CHANNEL = { text: 0, direct: 1, category: 4, thread: 11 } as const;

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

export interface Role {
  id: string;
  name: string;
  /** Whether someone without the permission to mention everyone can mention it. */
  mentionable: boolean;
  members: User[];
}

export interface UserOptions {
  bot?: boolean;
  /** The name that the account shows everywhere. */
  displayName?: string;
  /** The name that it shows in this server. */
  nickname?: string;
}

/** What the bots may do in a channel and its threads. */
export type Access = 'write' | 'read' | 'none';

/** One server's users, roles and channels. Each change is emitted as the event that Discord would dispatch. */
export class Guild extends EventEmitter<{ event: [name: string, data: object] }> {
  private lastId = 0n;
  readonly id = this.nextId();
  readonly createdAt = new Date().toISOString();
  readonly users = new Map<string, User>();
  readonly channels = new Map<string, Channel>();
  readonly roles = new Map<string, Role>();
  readonly nicknames = new Map<string, string | undefined>();
  readonly access = new Map<string, Access>();
  /** By channel id: the two who are in each direct channel. */
  private readonly pairs = new Map<string, User[]>();
  readonly cdn: Cdn = new Cdn(this);
  readonly messages: Messages = new Messages(this, this.cdn);
  readonly commands: Commands = new Commands(this);
  /** The first bot. */
  readonly bot = this.addUser('canary-bot', { bot: true });
  /** Where the bot reaches the fake. It goes into the addresses of the gateway and of attachments. */
  origin = '';
  /** Whether members have the permission to mention everyone, and any role. */
  mentionEveryone = true;

  nextId(): string {
    const now = (BigInt(Date.now()) - DISCORD_EPOCH) << 22n;
    this.lastId = now > this.lastId ? now : this.lastId + 1n;
    return String(this.lastId);
  }

  addUser(username: string, { bot, displayName, nickname }: UserOptions = {}): User {
    const names = { username, discriminator: '0', global_name: displayName ?? null };
    const user = { id: this.nextId(), ...names, avatar: null, ...(bot && { bot }) };
    this.users.set(user.id, user);
    this.nicknames.set(user.id, nickname);
    return user;
  }

  addRole(name: string, members: readonly User[], mentionable: boolean): Role {
    const role = { id: this.nextId(), name, mentionable, members: [...members] };
    this.roles.set(role.id, role);
    return role;
  }

  addChannel(name: string, type: Channel['type'], parentId: string | null): Channel {
    const place = { guild_id: this.id, parent_id: parentId, position: this.channels.size };
    const channel = { id: this.nextId(), type, name, ...place, permission_overwrites: [] };
    this.channels.set(channel.id, channel);
    this.emit('event', 'CHANNEL_CREATE', channel);
    return channel;
  }

  /** As the bot sees it. */
  directChannel(user: User, bot: User): Channel {
    const open = [...this.pairs].find(([, pair]) => pair.includes(user) && pair.includes(bot));
    if (open) return this.channel(open[0]);
    const channel = { id: this.nextId(), type: CHANNEL.direct, recipients: [user] };
    this.channels.set(channel.id, channel);
    this.pairs.set(channel.id, [user, bot]);
    return channel;
  }

  /** The bot at the other end, if it is a direct channel. */
  botIn(channelId: string): User | undefined {
    return this.pairs.get(channelId)?.[1];
  }

  channel(id: string): Channel {
    const channel = this.channels.get(id);
    if (!channel) throw new Refusal('unknownChannel');
    return channel;
  }

  accessTo(channelId: string): Access {
    return this.access.get(channelId) ?? this.access.get(this.channels.get(channelId)?.parent_id ?? '') ?? 'write';
  }

  canSee(user: User, channelId: string): boolean {
    return this.pairs.get(channelId)?.includes(user) ?? (!user.bot || this.accessTo(channelId) !== 'none');
  }

  addThread(parent: Channel, options: { id?: string; owner: User; name: string; minutes?: number | null }): Channel {
    if (parent.type !== CHANNEL.text) throw new Refusal('wrongChannelType');
    const archive = { auto_archive_duration: options.minutes ?? 4320, archive_timestamp: new Date().toISOString() };
    const thread: Channel = {
      id: options.id ?? this.nextId(),
      type: CHANNEL.thread,
      name: options.name,
      guild_id: this.id,
      parent_id: parent.id,
      owner_id: options.owner.id,
      thread_metadata: { archived: false, locked: false, ...archive },
    };
    this.channels.set(thread.id, thread);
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
}
