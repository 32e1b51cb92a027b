import { isObject, type JsonObject } from '../../base/json.ts';
import { isOpen } from './inbox.ts';
import type { InboxItem } from './records.ts';
import {
  type Answer,
  type Call,
  checkIn,
  isOn,
  isSince,
  limitOf,
  ok,
  type Route,
  refuse,
  SERVER_ERROR,
} from './route.ts';

const SETTABLE = ['pending', 'seen', 'completed', 'skipped'];

function statusOf(value: unknown): string {
  const status = String(value).trim().toLowerCase();
  return status === 'handled' ? 'completed' : status;
}

function selected(call: Call, withHandled = false): InboxItem[] {
  const { node, caller, query } = call;
  const status = query.get('status');
  checkIn(call);
  const own = node.inbox.of(caller.id);
  if (status) return own.filter((item) => item.status === statusOf(status));
  return withHandled ? own : own.filter(isOpen);
}

function list(call: Call): Answer {
  const { node, faults, caller, query } = call;
  if (faults.has('inbox-error')) return SERVER_ERROR;
  caller.telemetry.inboxFetchAt = node.clock.iso();
  const items = selected(call, isOn(query, 'include_handled'))
    .filter((item) => isSince(query, item))
    .slice(0, limitOf(query))
    .map((item) => (faults.has('no-completion-refs') ? { ...item, completion_ref: undefined } : item));
  return ok({ items, count: items.length });
}

function stats({ node, faults, caller }: Call): Answer {
  const own = node.inbox.of(caller.id);
  const counts: Record<string, number> = {};
  for (const { status } of own) counts[status] = (counts[status] ?? 0) + 1;
  const bare = (status: string): number => own.filter((item) => item.status === status && !item.completion_ref).length;
  const discrepancies = {
    completed_without_completion_ref: bare('completed'),
    skipped_without_completion_ref: bare('skipped'),
  };
  return ok({
    stats: {
      status_counts: counts,
      rejection_counts: {},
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
function update({ node, caller, body }: Call, ids: unknown): Answer {
  const status = statusOf(body.status || 'handled');
  const ref = body.completion_ref ?? {};
  if (!Array.isArray(ids)) return refuse(400, 'ids must be a list');
  if (!isObject(ref)) return refuse(400, 'completion_ref must be an object');
  if (!SETTABLE.includes(status)) return refuse(400, 'Invalid status');
  const items = node.inbox.items.filter((item) => item.agent_user_id === caller.id && ids.includes(item.id));
  for (const item of items) node.inbox.update(item, status, cleaned(ref));
  return ok({ updated: items.length });
}

export const inboxRoutes: Route[] = [
  { method: 'GET', path: /^\/agents\/me\/inbox$/, answer: list },
  { method: 'GET', path: /^\/agents\/me\/inbox\/count$/, answer: (call) => ok({ count: selected(call).length }) },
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
