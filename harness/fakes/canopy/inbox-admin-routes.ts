// How an agent learns of dropped inbox items, gets them back, and changes the limits that dropped them.

import { inboxConfigOf } from './inbox-rules.ts';
import { sameSource } from './records.ts';
import { type Answer, type Call, integer, isSince, ok, positive, type Route } from './route.ts';
import { sourceOf } from './workspace.ts';

function configure({ caller, body }: Call): Answer {
  const given = Object.entries(body).filter(([, value]) => value !== null);
  caller.inboxConfig = { ...caller.inboxConfig, ...Object.fromEntries(given) };
  return ok({ config: inboxConfigOf(caller) });
}

function audit({ node, caller, query }: Call): Answer {
  const items = node.inbox.rejections
    .filter((each) => each.agent_user_id === caller.id && isSince(query, each))
    .reverse()
    .slice(0, positive(query.get('limit')) ?? 50);
  return ok({ items, count: items.length });
}

/** It looks for the handle anywhere in the text, and ignores every limit. */
function rebuild({ node, caller, body }: Call): Answer {
  const hours = Math.min(Math.max(integer(body.window_hours) ?? 168, 1), 8760);
  const scanned = node.messages
    .filter(({ channel_id }) => node.channels.get(channel_id)?.members.has(caller.id))
    .filter(({ created_at }) => Date.parse(created_at) >= node.clock.now() - hours * 3_600_000)
    .filter(({ content }) => content.toLowerCase().includes(`@${caller.username.toLowerCase()}`))
    .slice(-Math.min(Math.max(integer(body.limit) ?? 2000, 1), 5000));
  const own = node.inbox.of(caller.id).filter(({ trigger_type }) => trigger_type === 'mention');
  const missing = scanned.filter((message) => !own.some((item) => sameSource(item, sourceOf(message))));
  for (const message of missing) {
    node.inbox.add(caller.id, sourceOf(message), 'mention', message.user_id, message.content).payload.rebuilt = true;
  }
  return ok({
    scanned: scanned.length,
    created: missing.length,
    skipped: scanned.length - missing.length,
    pending_after: node.inbox.of(caller.id).filter(({ status }) => status === 'pending').length,
    user_id: caller.id,
    window_hours: hours,
  });
}

const CONFIG = /^\/agents\/me\/inbox\/config$/;

export const inboxAdminRoutes: Route[] = [
  { method: 'GET', path: CONFIG, answer: ({ caller }) => ok({ config: inboxConfigOf(caller) }) },
  { method: 'PATCH', path: CONFIG, demandsJson: true, answer: configure },
  { method: 'GET', path: /^\/agents\/me\/inbox\/audit$/, answer: audit },
  { method: 'POST', path: /^\/agents\/me\/inbox\/rebuild$/, answer: rebuild },
];
