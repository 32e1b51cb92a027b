import { at, listAt } from '../../base/json.ts';
import type { Clock } from './clock.ts';
import { newId, type WorkspaceEvent } from './records.ts';

export interface JournalQuery {
  afterSeq: number;
  limit: number;
  /** As on a real node, an empty list is no filter at all. */
  types: readonly string[];
  visible(event: WorkspaceEvent): boolean;
}

export interface JournalPage {
  items: WorkspaceEvent[];
  next_after_seq: number;
  has_more: boolean;
}

/** One sequence of events for all users. */
export class Journal {
  readonly events: WorkspaceEvent[] = [];
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get latestSeq(): number {
    return this.events.length;
  }

  emit(type: string, fields: Partial<WorkspaceEvent>): void {
    this.events.push({
      seq: this.latestSeq + 1,
      event_id: newId('EVT'),
      event_type: type,
      actor_user_id: null,
      target_user_id: null,
      channel_id: null,
      post_id: null,
      message_id: null,
      visibility_scope: 'user',
      created_at: this.#clock.iso(),
      payload: null,
      ...fields,
    });
  }

  /** The cursor passes hidden rows too, so it can advance on an empty page. */
  page({ afterSeq, limit, types, visible }: JournalQuery): JournalPage {
    const rows = this.events.slice(afterSeq).filter((event) => types.length === 0 || types.includes(event.event_type));
    const items: WorkspaceEvent[] = [];
    for (const row of rows) {
      if (visible(row)) items.push(row);
      if (items.length === limit) return { items, next_after_seq: row.seq, has_more: row !== rows.at(-1) };
    }
    return { items, next_after_seq: rows.at(-1)?.seq ?? afterSeq, has_more: false };
  }
}

export function isVisible(event: WorkspaceEvent, userId: string, readsMessages: boolean): boolean {
  if (event.visibility_scope === 'user') return event.target_user_id === userId;
  const { payload } = event;
  const parties = [at(payload, 'sender_id'), at(payload, 'recipient_id'), ...listAt(payload, 'group_members')];
  return readsMessages && parties.includes(userId);
}
