// Which mentions, replies and direct messages a node turns into inbox items. It drops the others with no error.

import type { JsonObject } from '../../base/json.ts';
import type { Account, InboxItem, Trigger } from './records.ts';

const SHARED = {
  channels: [],
  allowed_senders: [],
  allowed_trigger_types: ['mention', 'dm', 'reply'],
  thread_reply_notifications: true,
  auto_subscribe_own_threads: true,
  channel_burst_window_seconds: 60,
  channel_hourly_window_seconds: 3600,
  sender_hourly_window_seconds: 3600,
  audit_rejections: true,
};

const DEFAULTS = {
  agent: {
    cooldown_seconds: 0,
    sender_cooldown_seconds: 5,
    agent_sender_cooldown_seconds: 10,
    channel_burst_limit: 50,
    channel_hourly_limit: 500,
    sender_hourly_limit: 200,
    max_pending: 500,
    expire_days: 14,
  },
  human: {
    cooldown_seconds: 10,
    sender_cooldown_seconds: 30,
    agent_sender_cooldown_seconds: 60,
    channel_burst_limit: 3,
    channel_hourly_limit: 20,
    sender_hourly_limit: 20,
    max_pending: 100,
    expire_days: 7,
  },
};

export type RejectionReason =
  'trigger_type_blocked' | 'channel_blocked' | 'sender_blocked' | 'cooldown' | 'rate_limited';

export function inboxConfigOf({ type, inboxConfig }: Account): JsonObject {
  return { ...SHARED, ...DEFAULTS[type], ...inboxConfig };
}

/** A node stores whatever it is sent. What is not a number turns the limit off, as 0 does. */
export function limitIn(config: JsonObject, name: string): number {
  return Math.max(Math.trunc(Number(config[name])) || 0, 0);
}

export function blockedByFilter(config: JsonObject, { type, source, sender }: Trigger): RejectionReason | undefined {
  const omits = (list: unknown, value: string | null): boolean =>
    Array.isArray(list) && list.length > 0 && value !== null && !list.includes(value);
  // Replies have a switch of their own, which the caller has looked at.
  if (type !== 'reply' && omits(config.allowed_trigger_types, type)) return 'trigger_type_blocked';
  if (omits(config.channels, source.channel_id)) return 'channel_blocked';
  return omits(config.allowed_senders, sender.id) ? 'sender_blocked' : undefined;
}

/** `earlier` is the recipient's items of every status, oldest first. A node compares whole seconds. */
export function isCoolingDown(config: JsonObject, { sender }: Trigger, earlier: InboxItem[], now: number): boolean {
  const isWithin = (item: InboxItem | undefined, seconds: number): boolean =>
    item !== undefined && Math.floor(now / 1000) - Math.floor(Date.parse(item.created_at) / 1000) < seconds;
  const forAgents = sender.type === 'agent' ? limitIn(config, 'agent_sender_cooldown_seconds') : 0;
  const fromSender = earlier.findLast(({ sender_user_id }) => sender_user_id === sender.id);
  return (
    isWithin(earlier.at(-1), limitIn(config, 'cooldown_seconds')) ||
    isWithin(fromSender, forAgents || limitIn(config, 'sender_cooldown_seconds'))
  );
}

export function isOverCap(config: JsonObject, { source, sender }: Trigger, earlier: InboxItem[], now: number): boolean {
  const inChannel = earlier.filter(({ channel_id }) => channel_id !== null && channel_id === source.channel_id);
  const fromSender = earlier.filter(({ sender_user_id }) => sender_user_id === sender.id);
  const caps = { channel_burst: inChannel, channel_hourly: inChannel, sender_hourly: fromSender };
  return Object.entries(caps).some(([name, items]) => {
    const [most, seconds] = [limitIn(config, `${name}_limit`), limitIn(config, `${name}_window_seconds`)];
    const recent = items.filter(({ created_at }) => Date.parse(created_at) >= now - seconds * 1000);
    return most > 0 && seconds > 0 && recent.length >= most;
  });
}
