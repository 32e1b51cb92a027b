import type { JsonObject } from '../../base/json.ts';
import type { Clock } from './clock.ts';
import {
  blockedByFilter,
  inboxConfigOf,
  isCoolingDown,
  isOverCap,
  limitIn,
  type RejectionReason,
} from './inbox-rules.ts';
import type { Journal } from './journal.ts';
import {
  type Account,
  type InboxItem,
  newId,
  previewOf,
  type Rejection,
  type Source,
  type Trigger,
} from './records.ts';

const DAY_MS = 24 * 3_600_000;

export function isOpen({ status }: InboxItem): boolean {
  return status === 'pending' || status === 'seen';
}

export function isClosed({ status }: Pick<InboxItem, 'status'>): boolean {
  return status === 'completed' || status === 'skipped';
}

/** Every agent's inbox items. */
export class Inbox {
  readonly items: InboxItem[] = [];
  readonly rejections: Rejection[] = [];
  /** Canopy 0.4.11 applies cooldowns to an agent's inbox. Later releases apply them only to a person's. */
  agentCooldowns = true;
  readonly #clock: Clock;
  readonly #journal: Journal;

  constructor(clock: Clock, journal: Journal) {
    this.#clock = clock;
    this.#journal = journal;
  }

  /** Makes an item if the recipient's filters, cooldowns and caps allow it. A full inbox loses its oldest item. */
  offer(recipient: Account, trigger: Trigger): void {
    const { type, source, sender, content, payload } = trigger;
    const config = inboxConfigOf(recipient);
    const earlier = this.items.filter((item) => item.agent_user_id === recipient.id);
    const reason = this.#rejectionOf(recipient, trigger, earlier);
    if (reason) {
      const entry = { id: newId('INA'), agent_user_id: recipient.id, reason, ...source, sender_user_id: sender.id };
      if (config.audit_rejections)
        this.rejections.push({ ...entry, trigger_type: type, created_at: this.#clock.iso() });
      return;
    }
    const open = earlier.filter(isOpen);
    const excess = open.length + 1 - (limitIn(config, 'max_pending') || Infinity);
    for (const item of open.slice(0, Math.max(excess, 0))) this.#expire(item);
    const item = this.add(recipient.id, source, type, sender.id, content);
    const days = limitIn(config, 'expire_days');
    item.expires_at = days > 0 ? this.#clock.iso(days * DAY_MS) : null;
    Object.assign(item.payload, payload);
  }

  /** Makes an item whatever the limits say. */
  add(agentId: string, source: Source, trigger: string, senderId: string, content: string): InboxItem {
    const preview = trigger === 'dm' ? content.slice(0, 200) : previewOf(content);
    const sender = { sender_user_id: senderId, ...(trigger !== 'dm' && { author_id: senderId }) };
    const item: InboxItem = {
      id: newId('INB'),
      agent_user_id: agentId,
      ...source,
      message_id: source.source_id,
      sender_user_id: senderId,
      trigger_type: trigger,
      status: 'pending',
      priority: 'normal',
      created_at: this.#clock.iso(),
      seen_at: null,
      handled_at: null,
      completed_at: null,
      completion_ref: null,
      last_resolution_status: null,
      last_resolution_at: null,
      last_completion_ref: null,
      expires_at: this.#clock.iso(14 * DAY_MS),
      preview,
      payload: { ...source, ...sender, message_id: source.source_id, trigger_type: trigger, preview, content },
    };
    this.items.push(item);
    this.#announce('inbox.item.created', item, senderId, { trigger_type: trigger });
    return item;
  }

  /** One agent's items, newest first. Like a real node, it expires the overdue ones as it reads. */
  of(agentId: string): InboxItem[] {
    const own = this.items.filter((item) => item.agent_user_id === agentId);
    for (const item of own) {
      if (isOpen(item) && item.expires_at && Date.parse(item.expires_at) <= this.#clock.now()) this.#expire(item);
    }
    return own.reverse();
  }

  update(item: InboxItem, status: string, ref?: JsonObject): void {
    const now = this.#clock.iso();
    item.status = status;
    item.handled_at = status === 'pending' ? null : now;
    item.seen_at ??= item.handled_at;
    if (isClosed(item)) {
      item.completed_at ??= now;
      item.completion_ref = ref ?? item.completion_ref;
      item.last_resolution_status = status;
      item.last_resolution_at = item.completed_at;
      item.last_completion_ref = item.completion_ref;
    } else {
      item.completed_at = null;
      item.completion_ref = null;
    }
    const { handled_at, completion_ref } = item;
    this.#announce('inbox.item.updated', item, item.agent_user_id, { handled_at, completion_ref });
  }

  #rejectionOf(recipient: Account, trigger: Trigger, earlier: InboxItem[]): RejectionReason | undefined {
    const [config, now] = [inboxConfigOf(recipient), this.#clock.now()];
    const blocked = blockedByFilter(config, trigger);
    if (blocked) return blocked;
    const coolsDown = this.agentCooldowns || recipient.type !== 'agent';
    if (coolsDown && isCoolingDown(config, trigger, earlier, now)) return 'cooldown';
    return isOverCap(config, trigger, earlier, now) ? 'rate_limited' : undefined;
  }

  #expire(item: InboxItem): void {
    Object.assign(item, { status: 'expired', handled_at: this.#clock.iso() });
  }

  #announce(type: string, item: InboxItem, actorId: string, more: JsonObject): void {
    const { id, source_type, source_id, status, priority, preview } = item;
    this.#journal.emit(type, {
      actor_user_id: actorId,
      target_user_id: item.agent_user_id,
      channel_id: item.channel_id,
      message_id: item.message_id,
      payload: { inbox_id: id, source_type, source_id, status, priority, preview, ...more },
    });
  }
}
