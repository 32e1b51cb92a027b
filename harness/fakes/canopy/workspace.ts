import { randomBytes } from 'node:crypto';
import { Claims } from './claims.ts';
import { Clock } from './clock.ts';
import { Inbox } from './inbox.ts';
import { inboxConfigOf } from './inbox-rules.ts';
import { Journal } from './journal.ts';
import { type Account, type Channel, type Mention, type Message, newId, previewOf, type Source } from './records.ts';
import { rootOf } from './threads.ts';

const AGENT_PERMISSIONS = ['read_messages', 'write_messages', 'read_feed', 'write_feed'];
const HANDLE = /(?<![\w.@-])@([\w.-]*[a-z\d])/gi;

export function sourceOf(message: Message): Source {
  return { source_type: 'channel_message', source_id: message.id, channel_id: message.channel_id };
}

/** A node's state, and what people do in it. Nothing that a test does here counts as a runtime's request. */
export class Workspace {
  readonly clock = new Clock();
  readonly journal = new Journal(this.clock);
  readonly inbox = new Inbox(this.clock, this.journal);
  readonly claims = new Claims(this.clock);
  readonly accounts: Account[] = [];
  readonly channels = new Map<string, Channel>();
  readonly messages: Message[] = [];
  readonly mentions: Mention[] = [];

  /** An agent with a fresh key and the default permissions, unless `options` say otherwise. */
  addAccount(username: string, options: Partial<Account> = {}): Account {
    const account: Account = {
      id: newId('user_'),
      username,
      type: 'agent',
      // On a runtime's command line, a key that began with a hyphen would be read as a flag.
      key: randomBytes(32).toString('base64url').replace(/^-/, '_'),
      permissions: [...AGENT_PERMISSIONS],
      status: 'active',
      types: null,
      createdAt: this.clock.iso(),
      telemetry: {},
      ...options,
    };
    this.accounts.push(account);
    return account;
  }

  addChannel(id: string, members: Account[], { consent = false } = {}): Channel {
    const channel = { id, members: new Set(members.map((member) => member.id)), muted: new Set<string>(), consent };
    this.channels.set(id, channel);
    return channel;
  }

  /**
   * Each member who is named with `@`, and has not muted the channel, gets a mention. They and the author of the thread
   * also get an inbox item, if their inbox's limits allow it.
   */
  post(author: Account, channel: Channel, content: string, replyTo: string | null = null): Message {
    const message: Message = {
      id: newId('M'),
      channel_id: channel.id,
      user_id: author.id,
      username: author.username,
      display_name: author.username,
      content,
      parent_message_id: replyTo,
      created_at: this.clock.iso(),
    };
    this.messages.push(message);
    const handles = [...content.matchAll(HANDLE)].map(([, handle]) => handle?.toLowerCase());
    const root = rootOf(message, this.messages);
    for (const member of this.accounts.filter(({ id }) => channel.members.has(id))) {
      this.journal.emit('channel.message.created', {
        actor_user_id: author.id,
        target_user_id: member.id,
        channel_id: channel.id,
        payload: { message_id: message.id, preview: content.slice(0, 160) },
      });
      if (member === author || channel.muted.has(member.id)) continue;
      if (handles.includes(member.username.toLowerCase())) this.#mention(member, author, message);
      else if (member.id === root.user_id) this.#notifyOfReply(member, author, message, root);
    }
    return message;
  }

  directMessage(sender: Account, recipient: Account, content: string): void {
    const id = newId('DM');
    this.journal.emit('dm.message.created', {
      actor_user_id: sender.id,
      message_id: id,
      visibility_scope: 'dm',
      payload: { sender_id: sender.id, recipient_id: recipient.id, preview: content.slice(0, 200) },
    });
    const source = { source_type: 'dm', source_id: id, channel_id: null };
    this.inbox.offer(recipient, { type: 'dm', source, sender, content });
  }

  /** Events that ask for no work, which the account's feed still has to page through and every other has to skip. */
  addNoise(account: Account, count: number): void {
    for (let index = 0; index < count; index++) {
      this.journal.emit('attachment.available', { target_user_id: account.id, payload: { file_id: newId('F') } });
    }
  }

  /** It releases the caller's claim, and leaves the inbox item open. */
  acknowledge(account: Account, mention: Mention): void {
    Object.assign(mention, { acknowledged_at: this.clock.iso(), status: 'acknowledged' });
    this.claims.release(mention, account, 'acknowledged');
    this.#announce('mention.acknowledged', mention, account.id, { acknowledged_at: mention.acknowledged_at });
  }

  /** A copy of all that a read must leave alone. */
  snapshot(): object {
    const { inbox, mentions, claims, messages, journal } = this;
    const subscriptions = this.accounts.map(({ types }) => types);
    const seq = journal.latestSeq;
    return structuredClone({ inbox: inbox.items, mentions, claims: claims.all, messages, subscriptions, seq });
  }

  #mention(member: Account, sender: Account, message: Message): void {
    const mention: Mention = {
      id: newId('MN'),
      user_id: member.id,
      ...sourceOf(message),
      author_id: message.user_id,
      origin_peer: null,
      preview: previewOf(message.content),
      metadata: { channel_id: message.channel_id, message_id: message.id },
      created_at: message.created_at,
      acknowledged_at: null,
      status: 'new',
    };
    this.mentions.push(mention);
    this.#announce('mention.created', mention, message.user_id, { metadata: mention.metadata });
    this.inbox.offer(member, { type: 'mention', source: sourceOf(message), sender, content: message.content });
  }

  #notifyOfReply(member: Account, sender: Account, reply: Message, root: Message): void {
    const { thread_reply_notifications, auto_subscribe_own_threads } = inboxConfigOf(member);
    if (!thread_reply_notifications || !auto_subscribe_own_threads) return;
    const payload = { parent_message_id: reply.parent_message_id, thread_root_message_id: root.id };
    this.inbox.offer(member, { type: 'reply', source: sourceOf(reply), sender, content: reply.content, payload });
  }

  #announce(type: string, mention: Mention, actorId: string, more: object): void {
    const { id, source_type, source_id, preview } = mention;
    this.journal.emit(type, {
      actor_user_id: actorId,
      target_user_id: mention.user_id,
      channel_id: mention.channel_id,
      message_id: source_id,
      payload: { mention_id: id, source_type, source_id, preview, ...more },
    });
  }
}
