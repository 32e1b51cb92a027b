// What a node stores, with the field names that it sends.

import { randomBytes } from 'node:crypto';
import type { JsonObject } from '../../base/json.ts';

export interface Account {
  id: string;
  username: string;
  type: 'agent' | 'human';
  key: string;
  permissions: string[];
  status: 'active' | 'pending_approval' | 'suspended';
  /** The stored subscription. */
  types: string[] | null;
  createdAt: string;
  /** Overrides of the inbox's limits, by the names of `/agents/me/inbox/config`. */
  inboxConfig?: JsonObject;
  /** What reads leave behind on a real node. */
  telemetry: { checkedInAt?: string; eventFetchAt?: string; cursorSeen?: number; inboxFetchAt?: string };
}

export interface Channel {
  id: string;
  members: Set<string>;
  muted: Set<string>;
  /** A runtime has consent to post here. Every other channel counts as production. */
  consent: boolean;
}

export interface Message {
  id: string;
  channel_id: string;
  user_id: string;
  username: string;
  display_name: string;
  content: string;
  parent_message_id: string | null;
  created_at: string;
}

export interface Source {
  source_type: string;
  source_id: string;
  channel_id: string | null;
}

/** Something that may become an inbox item. */
export interface Trigger {
  type: 'mention' | 'dm' | 'reply';
  source: Source;
  sender: Account;
  content: string;
  /** Further fields of the item's payload. */
  payload?: JsonObject;
}

/** The audit entry of a trigger that made no inbox item. */
export interface Rejection extends Source {
  id: string;
  agent_user_id: string;
  reason: string;
  sender_user_id: string;
  trigger_type: string;
  created_at: string;
}

export interface Mention extends Source {
  id: string;
  user_id: string;
  author_id: string;
  origin_peer: null;
  preview: string;
  metadata: JsonObject;
  created_at: string;
  acknowledged_at: string | null;
  status: 'new' | 'acknowledged';
}

export interface InboxItem extends Source {
  id: string;
  agent_user_id: string;
  message_id: string;
  sender_user_id: string;
  trigger_type: string;
  status: string;
  priority: string;
  created_at: string;
  seen_at: string | null;
  handled_at: string | null;
  completed_at: string | null;
  completion_ref: JsonObject | null;
  last_resolution_status: string | null;
  last_resolution_at: string | null;
  last_completion_ref: JsonObject | null;
  expires_at: string | null;
  preview: string;
  payload: JsonObject;
}

export interface Claim extends Source {
  id: string;
  claimed_by_user_id: string;
  claimed_by_username: string;
  claimed_at: string;
  expires_at: string;
  released_at: string | null;
  release_reason: string | null;
  metadata: JsonObject | null;
}

export interface WorkspaceEvent {
  seq: number;
  event_id: string;
  event_type: string;
  actor_user_id: string | null;
  target_user_id: string | null;
  channel_id: string | null;
  post_id: string | null;
  message_id: string | null;
  visibility_scope: 'user' | 'dm';
  created_at: string;
  payload: JsonObject | null;
}

export function newId(prefix: string): string {
  return prefix + randomBytes(8).toString('hex');
}

export function previewOf(content: string): string {
  const characters = [...content.trim()];
  return characters.length > 120 ? `${characters.slice(0, 117).join('')}...` : characters.join('');
}

export function sameSource(a: Source, b: Source): boolean {
  return a.source_type === b.source_type && a.source_id === b.source_id;
}
