// Every read that the self-test can make: its path, the reply that it needs, and what the node changes in serving it.

import * as z from 'zod/mini';

export interface Read<Reply> {
  /** Below `/api/v1`. */
  path: string;
  reply: z.ZodMiniType<Reply>;
  sideEffects: string[];
}

const count = z.int().check(z.gte(0));
const name = z.string().check(z.minLength(1));
const maybeText = z.nullish(z.string());
const maybeTexts = z.nullish(z.array(z.string()));

const event = z.object({
  seq: z.int(),
  event_type: name,
  target_user_id: maybeText,
  visibility_scope: maybeText,
  payload: z.optional(z.unknown()),
});
const page = z.object({
  items: z.array(event),
  next_after_seq: z.int(),
  latest_seq: z.nullish(count),
  has_more: z.nullish(z.boolean()),
  supported_types: maybeTexts,
  applied_types: maybeTexts,
  unavailable_types: maybeTexts,
});
const account = z.object({ user_id: name, username: maybeText, display_name: maybeText });
const heartbeat = z.object({
  needs_action: z.boolean(),
  pending_inbox: count,
  unacked_mentions: count,
  timestamp: maybeText,
  agent_user_id: maybeText,
  poll_hint_seconds: z.nullish(z.number()),
  workspace_event_seq: z.nullish(count),
  event_subscription_source: maybeText,
  event_subscription_count: z.nullish(count),
  event_subscription_types: maybeTexts,
  event_subscription_unavailable_types: maybeTexts,
});
const item = z.object({
  id: name,
  status: name,
  trigger_type: maybeText,
  source_type: maybeText,
  source_id: maybeText,
  completion_ref: z.optional(z.unknown()),
});
const discrepancies = z.partial(
  z.object({ completed_without_completion_ref: count, skipped_without_completion_ref: count }),
);
const message = z.object({ id: name, channel_id: maybeText, user_id: maybeText, content: maybeText });

export type FeedEvent = z.output<typeof event>;
export type Page = z.output<typeof page>;
export type Account = z.output<typeof account>;
export type Heartbeat = z.output<typeof heartbeat>;
export type ChannelMessage = z.output<typeof message>;

const PRESENCE = 'shows_agent_online';
const CURSOR = 'overwrites_last_event_fetch_at_and_cursor_seen';
const EXPIRY = 'expires_overdue_inbox_items';

function read<Reply>(path: string, reply: z.ZodMiniType<Reply>, ...sideEffects: string[]): Read<Reply> {
  return { path, reply, sideEffects };
}

export const READS = {
  agentFeed: read('/agents/me/events', page, PRESENCE, CURSOR),
  globalFeed: read('/events', page, CURSOR),
  me: read('/agents/me', account, PRESENCE),
  agents: read('/agents', z.object({ agents: z.array(account) })),
  heartbeat: read('/agents/me/heartbeat', heartbeat, PRESENCE, EXPIRY),
  inbox: read('/agents/me/inbox', z.object({ items: z.array(item) }), PRESENCE, 'sets_last_inbox_fetch_at', EXPIRY),
  inboxCount: read('/agents/me/inbox/count', z.object({ count }), PRESENCE, EXPIRY),
  inboxStats: read(
    '/agents/me/inbox/stats',
    z.object({
      stats: z.object({
        discrepancy_counts: z.nullish(discrepancies),
        status_counts: z.nullish(z.record(z.string(), count)),
      }),
    }),
    EXPIRY,
  ),
  channel: read(
    '/channels/{id}/messages',
    z.object({ messages: z.array(message) }),
    'purges_expired_messages_and_orphaned_attachments',
    'may_signal_deletions_to_peers',
  ),
};

export type ReadName = keyof typeof READS;
export type ReplyTo<Name extends ReadName> = (typeof READS)[Name] extends Read<infer Reply> ? Reply : never;
