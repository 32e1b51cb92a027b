import type { JsonObject } from '../../base/json.ts';
import type { Clock } from './clock.ts';
import type { Journal } from './journal.ts';
import { type InboxItem, newId, type Source } from './records.ts';

const LIFETIME_MS = 14 * 24 * 3_600_000;

export function isOpen({ status }: InboxItem): boolean {
  return status === 'pending' || status === 'seen';
}

export function isClosed({ status }: Pick<InboxItem, 'status'>): boolean {
  return status === 'completed' || status === 'skipped';
}

/** Every agent's inbox items. */
export class Inbox {
  readonly items: InboxItem[] = [];
  readonly #clock: Clock;
  readonly #journal: Journal;

  constructor(clock: Clock, journal: Journal) {
    this.#clock = clock;
    this.#journal = journal;
  }

  add(agentId: string, source: Source, trigger: string, senderId: string, content: string): InboxItem {
    const preview = content.slice(0, 200);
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
      expires_at: this.#clock.iso(LIFETIME_MS),
      preview,
      payload: { ...source, message_id: source.source_id, trigger_type: trigger, preview, content },
    };
    this.items.push(item);
    this.#announce('inbox.item.created', item, senderId, { trigger_type: trigger });
    return item;
  }

  /** One agent's items, newest first. Like a real node, it expires the overdue ones as it reads. */
  of(agentId: string): InboxItem[] {
    const own = this.items.filter((item) => item.agent_user_id === agentId);
    for (const item of own) {
      if (isOpen(item) && Date.parse(item.expires_at) <= this.#clock.now()) item.status = 'expired';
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
