import { listAt, stringAt } from '../../../base/json.ts';
import type { Context } from './context.ts';
import type { FeedRun } from './feed.ts';
import type { Pack } from './pack-schema.ts';
import type { FeedEvent } from './reads.ts';

const MAX_LISTED = 20;

export function isForeign({ event_type, visibility_scope, target_user_id, payload }: FeedEvent, me: string): boolean {
  const isDirect = visibility_scope === 'dm' || (visibility_scope !== 'user' && event_type.startsWith('dm.'));
  if (!isDirect) return Boolean(target_user_id) && target_user_id !== me;

  const recipient = stringAt(payload, 'recipient_id') ?? target_user_id;
  const members = listAt(payload, 'group_members');
  if ([stringAt(payload, 'sender_id'), recipient, target_user_id, ...members].includes(me)) return false;
  // The node also consults the stored message, so a payload that does not name everyone proves nothing.
  return members.length > 0 || Boolean(recipient && stringAt(payload, 'sender_id') && !recipient.startsWith('group:'));
}

export function checkVisibility({ collector }: Context, feed: FeedRun, me: string | null): Pack['feed_visibility'] {
  if (!me || feed.probed.length === 0) {
    collector.blocked('feed_visibility', feed.probed.length === 0 ? 'feed_probe' : 'identity');
    return { agent_scoped_feed: false, events_checked: 0, foreign_event_seqs: [] };
  }
  const events = [...feed.probed, ...feed.polled].flatMap(({ items }) => items);
  const checked = new Set(events.map(({ seq }) => seq)).size;
  const foreign = [...new Set(events.filter((event) => isForeign(event, me)).map(({ seq }) => seq))];
  const listed = foreign.slice(0, MAX_LISTED);
  if (foreign.length > 0) {
    const detail = `The feed sent other users' events: seq ${listed.join(', ')}. Report this leak to the node's operator.`;
    collector.gap('feed_visibility', `foreign_events:${foreign.length}`, detail);
  }
  if (checked === 0) collector.notApplicable('feed_visibility', 'The feed has no events to judge.');
  collector.pass('feed_visibility', `Of the events read (${checked}), none is another user's.`);
  const scoped = feed.block.active_feed_source === 'agent_scoped' && checked > 0 && foreign.length === 0;
  return { agent_scoped_feed: scoped, events_checked: checked, foreign_event_seqs: listed };
}
