import { runningTime } from '../../base/running-time.mjs';
import type { Cdn } from './cdn.ts';
import type { Draft } from './forms.ts';
import { CHANNEL, type Channel, type Guild, type Message, type User } from './guild.ts';
import { mentionsIn, pingedBy } from './mentions.ts';
import { memberOf } from './payloads.ts';
import { Refusal } from './refusals.ts';

const MAX_REACTIONS = 20;
export const FLAG = { hasThread: 1 << 5, ephemeral: 1 << 6, voice: 1 << 13 } as const;
export const MESSAGE_TYPE = { plain: 0, pinned: 6, reply: 19, command: 20, threadStarter: 21 } as const;

export interface Revision {
  content: string;
  /** In milliseconds. Only the difference between two is of use. */
  at: number;
}

/** A message, and what has happened to it. */
export interface MessageRecord {
  /** As it is now, or as it was when it was deleted. */
  readonly message: Message;
  /** The text as it was posted, then after each edit. */
  readonly revisions: Revision[];
  /** Who was notified when it was posted. An edit notifies nobody. */
  readonly pinged: readonly User[];
  deleted: boolean;
}

/** Every message in the server and in direct channels. Each change is dispatched as Discord would. */
export class Messages {
  private readonly records = new Map<string, MessageRecord>();
  /** By message id, then by emoji. */
  private readonly reactors = new Map<string, Map<string, Set<User>>>();

  constructor(
    private readonly guild: Guild,
    private readonly cdn: Cdn,
  ) {}

  /** Ephemeral ones too. */
  find(id: string): Message | undefined {
    const record = this.records.get(id);
    return record?.deleted ? undefined : record?.message;
  }

  get(channelId: string, id: string): Message {
    const message = this.find(id);
    if (message?.channel_id !== this.guild.channel(channelId).id || isEphemeral(message)) {
      throw new Refusal('unknownMessage');
    }
    return message;
  }

  record({ id }: { id: string }): MessageRecord {
    const record = this.records.get(id);
    if (!record) throw new Refusal('unknownMessage');
    return record;
  }

  /** Oldest first, with deleted ones and Discord's own notices. */
  log(channelId: string): MessageRecord[] {
    return [...this.records.values()].filter(
      ({ message }) => message.channel_id === channelId && !isEphemeral(message),
    );
  }

  /** Oldest first, with Discord's own notices. */
  history(channelId: string): Message[] {
    return this.log(channelId).flatMap(({ message, deleted }) => (deleted ? [] : message));
  }

  post(channelId: string, author: User, draft: Draft): Message {
    const channel = this.guild.channel(channelId);
    if (channel.type === CHANNEL.category) throw new Refusal('notATextChannel');
    if (channel.thread_metadata?.locked) throw new Refusal('lockedThread');
    const replied = this.repliedTo(channel, draft);
    const blank = this.blank(channel, author, replied ? MESSAGE_TYPE.reply : MESSAGE_TYPE.plain, replied);
    const message = this.filled({ ...blank, flags: draft.flags ?? blank.flags }, draft);
    if (channel.thread_metadata?.archived) this.guild.editChannel(channel, { archived: false });
    return this.add(message);
  }

  edit(message: Message, draft: Draft): Message {
    this.requireOpen(message);
    if (isNotice(message)) throw new Refusal('systemMessage');
    Object.assign(message, this.filled(message, draft), { edited_timestamp: new Date().toISOString() });
    this.record(message).revisions.push({ content: message.content, at: runningTime() });
    this.dispatch('MESSAGE_UPDATE', message);
    return message;
  }

  remove(message: Message): void {
    const { id, channel_id, guild_id } = message;
    if (message.type === MESSAGE_TYPE.threadStarter) throw new Refusal('systemMessage');
    this.record(message).deleted = true;
    this.dispatch('MESSAGE_DELETE', message, { id, channel_id, guild_id });
  }

  /** Discord says so in a notice of its own, whose author is the one who pinned. */
  pin(message: Message, by: User): Message {
    message.pinned = true;
    this.dispatch('MESSAGE_UPDATE', message);
    const notice = this.blank(this.guild.channel(message.channel_id), by, MESSAGE_TYPE.pinned, message);
    return this.add({ ...notice, referenced_message: undefined });
  }

  /** The thread takes the message's id, and begins with an empty notice that points to the message. */
  startThread(source: Message, owner: User, name: string, minutes?: number | null): Channel {
    if (source.thread) throw new Refusal('threadExists');
    const thread = this.guild.addThread(this.guild.channel(source.channel_id), { id: source.id, owner, name, minutes });
    Object.assign(source, { thread, flags: (source.flags ?? 0) | FLAG.hasThread });
    this.dispatch('MESSAGE_UPDATE', source);
    this.add(this.blank(thread, owner, MESSAGE_TYPE.threadStarter, source));
    return thread;
  }

  react(message: Message, user: User, emoji: string, present: boolean): void {
    this.requireOpen(message);
    if (!/\p{Extended_Pictographic}|\p{Regional_Indicator}|\u20e3/u.test(emoji)) throw new Refusal('unknownEmoji');
    const all = this.reactors.get(message.id) ?? new Map<string, Set<User>>();
    const users = all.get(emoji) ?? new Set();
    if (present === users.has(user)) return;
    if (!all.has(emoji) && all.size >= MAX_REACTIONS) throw new Refusal('tooManyReactions');
    if (present) users.add(user);
    else users.delete(user);
    if (users.size > 0) all.set(emoji, users);
    else all.delete(emoji);
    this.reactors.set(message.id, all);
    message.reactions = this.seenBy(this.guild.bot, message).reactions;
    const { id: message_id, channel_id, guild_id, author } = message;
    const data = { user_id: user.id, message_id, channel_id, guild_id, emoji: { id: null, name: emoji } };
    const added = { message_author_id: author.id, ...(guild_id && { member: memberOf(this.guild, user) }) };
    const name = present ? 'MESSAGE_REACTION_ADD' : 'MESSAGE_REACTION_REMOVE';
    this.dispatch(name, message, { ...data, burst: false, type: 0, ...(present && added) });
  }

  /** A copy in which each reaction's `me` is about this user. */
  seenBy(viewer: User, message: Message): Message {
    const all = this.reactors.get(message.id);
    if (!all) return message;
    const reactions = [...all].map(([name, users]) => ({
      emoji: { id: null, name },
      count: users.size,
      count_details: { burst: 0, normal: users.size },
      me: users.has(viewer),
      me_burst: false,
      burst_colors: [],
    }));
    return { ...message, reactions };
  }

  private add(message: Message): Message {
    const pinged = isEphemeral(message) ? [] : pingedBy(this.guild, message);
    const revisions = [{ content: message.content, at: runningTime() }];
    this.records.set(message.id, { message, revisions, pinged, deleted: false });
    this.dispatch('MESSAGE_CREATE', message);
    return message;
  }

  private dispatch(name: string, message: Message, data: object = message): void {
    if (!isEphemeral(message)) this.guild.emit('event', name, data);
  }

  private requireOpen(message: Message): void {
    if (this.guild.channel(message.channel_id).thread_metadata?.archived) throw new Refusal('archivedThread');
  }

  private repliedTo(channel: Channel, { replyTo }: Draft): Message | undefined {
    if (!replyTo) return undefined;
    const found = this.history(channel.id).find(({ id }) => id === replyTo.message_id);
    if (found || replyTo.fail_if_not_exists === false) return found;
    const field = { path: 'message_reference', code: 'MESSAGE_REFERENCE_UNKNOWN_MESSAGE', message: 'Unknown message' };
    throw new Refusal('invalidForm', [field]);
  }

  private blank({ id: channel_id, guild_id }: Channel, author: User, type: number, about?: Message): Message {
    return {
      id: this.guild.nextId(),
      channel_id,
      ...(guild_id && { guild_id }),
      author,
      type,
      ...(about && {
        message_reference: { type: 0, channel_id: about.channel_id, message_id: about.id, guild_id },
        referenced_message: { ...about, referenced_message: undefined },
      }),
      flags: 0 as number,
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
  }

  private filled(message: Message, draft: Draft): Message {
    // Through UTF-8, as on its way to a reader: half of a surrogate pair does not survive that.
    const content = Buffer.from(draft.content ?? message.content)
      .toString()
      .trim();
    const { embeds = message.embeds, components = message.components ?? [] } = draft;
    const added = (draft.files ?? []).map((file) => ({ ...this.cdn.store(message.channel_id, file), ...draft.voice }));
    const attachments = [...message.attachments, ...added];
    if (content.length + embeds.length + components.length + attachments.length === 0) {
      throw new Refusal('emptyMessage');
    }
    const filled = { ...message, content, embeds, components, attachments };
    const keepsMentions = this.records.has(message.id) && draft.content === undefined;
    return keepsMentions ? filled : { ...filled, ...mentionsIn(this.guild, filled, draft.allowedMentions) };
  }
}

/** Whether Discord wrote it, and not its author. */
export function isNotice({ type }: Message): boolean {
  return type !== MESSAGE_TYPE.plain && type !== MESSAGE_TYPE.reply && type !== MESSAGE_TYPE.command;
}

function isEphemeral(message: Message): boolean {
  return ((message.flags ?? 0) & FLAG.ephemeral) !== 0;
}
