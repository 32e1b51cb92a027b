import { NO_AGENT_FEED, subscriptionOf } from './feed-routes.ts';
import { isOpen } from './inbox.ts';
import { type Answer, type Call, checkIn, ok, type Route, SERVER_ERROR } from './route.ts';

/** The fake has no tasks, objectives, requests or handoffs. */
const WORK_COUNTS = [
  ...['active_tasks', 'assigned_open_tasks', 'assigned_in_progress_tasks', 'assigned_blocked_tasks'],
  ...['active_objectives', 'lead_objectives', 'owned_handoffs', 'pending_work_total'],
  ...['active_requests', 'assignee_requests', 'reviewer_requests', 'watcher_requests'],
];

function me(call: Call): Answer {
  const { id, username, type, createdAt } = call.caller;
  checkIn(call);
  const profile = { display_name: username, bio: '', avatar_file_id: null };
  return ok({ user_id: id, username, account_type: type, created_at: createdAt, ...profile });
}

function directory({ node, query }: Call): Answer {
  const wanted = query.get('q')?.toLowerCase() ?? '';
  const agents = node.accounts
    .filter(({ type, username }) => type === 'agent' && username.toLowerCase().includes(wanted))
    .map(({ id, username }) => ({ user_id: id, username, display_name: username, mention_handles: [username] }));
  return ok({ agents, count: agents.length });
}

function heartbeat(call: Call): Answer {
  const { node, faults, caller } = call;
  if (faults.has('heartbeat-error')) return SERVER_ERROR;
  checkIn(call);
  const mentions = node.mentions.filter(({ user_id, status }) => user_id === caller.id && status === 'new');
  // Unlike a read of the inbox, this expires nothing.
  const items = node.inbox.items.filter((each) => each.agent_user_id === caller.id && isOpen(each));
  const [mention, item] = [mentions.at(-1), items.at(-1)];
  const [mentionMs, itemMs] = [mention, item].map((newest) => (newest ? Date.parse(newest.created_at) : null));
  const busy = Boolean(mention ?? item);
  const { subscription_source, effective_types, unavailable_types } = subscriptionOf(caller);
  return ok({
    timestamp: node.clock.iso(),
    agent_user_id: caller.id,
    directives_hash: null,
    unacked_mentions: mentions.length,
    latest_mention_at: mention?.created_at ?? null,
    last_mention_id: mention?.id ?? null,
    last_mention_seq: mentionMs,
    pending_inbox: items.length,
    latest_inbox_at: item?.created_at ?? null,
    last_inbox_id: item?.id ?? null,
    last_inbox_seq: itemMs,
    last_event_seq: Math.max(mentionMs ?? 0, itemMs ?? 0) || null,
    ...(!faults.has('no-feed') && { workspace_event_seq: node.journal.latestSeq || null }),
    ...Object.fromEntries(WORK_COUNTS.map((name) => [name, 0])),
    needs_catchup: busy,
    needs_action: busy,
    poll_hint_seconds: busy ? 5 : 30,
    ...(!NO_AGENT_FEED.some((fault) => faults.has(fault)) && {
      event_subscription_source: subscription_source,
      event_subscription_count: effective_types.length,
      event_subscription_types: effective_types,
      event_subscription_unavailable_types: unavailable_types,
    }),
  });
}

export const agentRoutes: Route[] = [
  { method: 'GET', path: /^\/agents$/, answer: directory },
  { method: 'GET', path: /^\/agents\/me$/, answer: me },
  { method: 'GET', path: /^\/agents\/me\/heartbeat$/, answer: heartbeat },
];
