import { isObject, type JsonObject } from '../../base/json.ts';
import { isOpen } from './inbox.ts';
import type { InboxItem } from './records.ts';
import {
  type Answer,
  type Call,
  checkIn,
  isOn,
  isSince,
  ok,
  positive,
  type Route,
  refuse,
  SERVER_ERROR,
} from './route.ts';

const SETTABLE = ['pending', 'seen', 'completed', 'skipped'];
/** All that a node knows if it is too old to record `completion_ref`. */
const OLD_STATUSES = ['pending', 'handled', 'skipped', 'expired'];

function statusOf(value: unknown): string {
  const status = String(value).trim().toLowerCase();
  return status === 'handled' ? 'completed' : status;
}

function shownStatus({ faults }: Call, { status }: InboxItem): string {
  return status === 'completed' && faults.has('no-completion-refs') ? 'handled' : status;
}

/** A status that the node does not know is no filter. */
function selected(call: Call, withHandled: boolean): InboxItem[] {
  const { node, caller, query } = call;
  const status = statusOf(query.get('status'));
  checkIn(call);
  const own = node.inbox.of(caller.id);
  if ([...SETTABLE, 'expired'].includes(status)) return own.filter((item) => item.status === status);
  return withHandled ? own : own.filter(isOpen);
}

function list(call: Call): Answer {
  const { node, faults, caller, query } = call;
  if (faults.has('inbox-error')) return SERVER_ERROR;
  caller.telemetry.inboxFetchAt = node.clock.iso();
  const items = selected(call, isOn(query, 'include_handled'))
    .filter((item) => isSince(query, item))
    .slice(0, positive(query.get('limit')) ?? 50)
    .map((item) => ({ ...item, status: shownStatus(call, item) }))
    .map((item) => (faults.has('no-completion-refs') ? { ...item, completion_ref: undefined } : item));
  return ok({ items, count: items.length });
}

/** An old node counts closed items too. */
function count(call: Call): Answer {
  return ok({ count: selected(call, call.faults.has('no-completion-refs')).length });
}

function tally(names: string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

function stats(call: Call): Answer {
  const { node, faults, caller, query } = call;
  const own = node.inbox.of(caller.id);
  const hours = positive(query.get('window_hours')) ?? 24;
  const rejections = node.inbox.rejections.filter(
    (each) => each.agent_user_id === caller.id && Date.parse(each.created_at) >= node.clock.now() - hours * 3_600_000,
  );
  const bare = (status: string): number => own.filter((item) => item.status === status && !item.completion_ref).length;
  const discrepancies = {
    completed_without_completion_ref: bare('completed'),
    skipped_without_completion_ref: bare('skipped'),
  };
  return ok({
    stats: {
      window_hours: hours,
      status_counts: tally(own.map((item) => shownStatus(call, item))),
      rejection_counts: tally(rejections.map(({ reason }) => reason)),
      ...(!faults.has('no-completion-refs') && { discrepancy_counts: discrepancies }),
    },
  });
}

/** Blank and null entries are dropped, so a reference that has only those is none. */
function cleaned(ref: JsonObject): JsonObject | undefined {
  const entries = Object.entries(ref)
    .map(([key, value]) => [key.trim(), typeof value === 'object' ? value : String(value).trim()])
    .filter(([key, value]) => key && value);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** With no `status` the item is completed, and an id that is not the caller's is no error. */
function update({ node, faults, caller, body }: Call, ids: unknown): Answer {
  const asked = String(body.status || 'handled')
    .trim()
    .toLowerCase();
  const status = statusOf(asked);
  const ref = body.completion_ref ?? {};
  if (!Array.isArray(ids)) return refuse(400, 'ids must be a list');
  if (faults.has('no-completion-refs') && !OLD_STATUSES.includes(asked)) return ok({ updated: 0 });
  if (!isObject(ref)) return refuse(400, 'completion_ref must be an object');
  if (!SETTABLE.includes(status)) return refuse(400, 'Invalid status');
  const items = node.inbox.items.filter((item) => item.agent_user_id === caller.id && ids.includes(item.id));
  for (const item of items) node.inbox.update(item, status, cleaned(ref));
  return ok({ updated: items.length });
}

export const inboxRoutes: Route[] = [
  { method: 'GET', path: /^\/agents\/me\/inbox$/, answer: list },
  { method: 'GET', path: /^\/agents\/me\/inbox\/count$/, answer: count },
  { method: 'GET', path: /^\/agents\/me\/inbox\/stats$/, answer: stats },
  {
    method: 'PATCH',
    path: /^\/agents\/me\/inbox$/,
    demandsJson: true,
    answer: (call) => update(call, call.body.ids ?? []),
  },
  {
    method: 'PATCH',
    path: /^\/agents\/me\/inbox\/([^/]+)$/,
    demandsJson: true,
    answer: (call) => update(call, call.params),
  },
];
