import { DEFAULT_TYPES, MESSAGE_TYPES, SUPPORTED_TYPES } from './event-types.ts';
import { isVisible } from './journal.ts';
import type { Account } from './records.ts';
import { type Answer, type Call, checkIn, integer, limitOf, NOT_FOUND, ok, type Route, refuse } from './route.ts';

export interface Subscription {
  subscription_source: 'request' | 'stored' | 'default';
  selected_types: string[];
  stored_types: string[] | null;
  effective_types: string[];
  unavailable_types: string[];
}

export const NO_AGENT_FEED = ['global-feed', 'no-feed'] as const;
const SUBSCRIPTIONS = { path: /^\/agents\/me\/event-subscriptions$/, absentWith: NO_AGENT_FEED };

export function subscriptionOf(account: Account, requested: string[] = []): Subscription {
  const standing = account.types ? 'stored' : 'default';
  const selected = [...new Set(requested.length > 0 ? requested : (account.types ?? DEFAULT_TYPES))].sort();
  const withheld = account.permissions.includes('read_messages') ? [] : MESSAGE_TYPES;
  return {
    subscription_source: requested.length > 0 ? 'request' : standing,
    selected_types: selected,
    stored_types: account.types,
    effective_types: selected.filter((type) => !withheld.includes(type)),
    unavailable_types: selected.filter((type) => withheld.includes(type)),
  };
}

/** Only a lone string is split at its commas. */
function namesIn(given: string | unknown[]): string[] {
  return (typeof given === 'string' ? given.split(',') : given).flatMap((name) => String(name).trim() || []);
}

/** Unknown names are dropped without a word, as on a real node. */
function requestedTypes({ query }: Call): string[] {
  const all = query.getAll('types');
  return namesIn(all.length > 1 ? all : all.join()).filter((type) => SUPPORTED_TYPES.includes(type));
}

function page({ node, faults, caller, query }: Call, types: string[]): object {
  const afterSeq = Math.max(integer(query.get('after_seq')) ?? 0, 0);
  const applied = faults.has('silent-ignore') ? types.filter((type) => !type.startsWith('dm.')) : types;
  const readsMessages = caller.permissions.includes('read_messages');
  const found = node.journal.page({
    afterSeq: faults.has('cursor-rewinds') ? 0 : afterSeq,
    limit: limitOf(query, 200),
    types: faults.has('scope-widened') ? [] : applied,
    visible: (event) => faults.has('foreign-events') || isVisible(event, caller.id, readsMessages),
  });
  Object.assign(caller.telemetry, { eventFetchAt: node.clock.iso(), cursorSeen: found.next_after_seq });
  return {
    ...found,
    ...(faults.has('cursor-stuck') && { next_after_seq: afterSeq }),
    after_seq: afterSeq,
    latest_seq: node.journal.latestSeq,
    supported_types: SUPPORTED_TYPES,
    applied_types: applied,
  };
}

function agentFeed(call: Call): Answer {
  const { faults, caller } = call;
  if (faults.has('feed-vanishes') && caller.telemetry.eventFetchAt) return NOT_FOUND;
  checkIn(call);
  const { effective_types, ...subscription } = subscriptionOf(caller, requestedTypes(call));
  return ok({ ...page(call, effective_types), ...subscription, mode: 'agent' });
}

function showSubscription(call: Call, more: object = {}): Answer {
  const lists = { supported_types: SUPPORTED_TYPES, default_types: DEFAULT_TYPES };
  return ok({ ...lists, ...subscriptionOf(call.caller), mode: 'agent', ...more });
}

function subscribe(call: Call): Answer {
  const { caller, body } = call;
  const given = body.types ?? [];
  if (typeof given !== 'string' && !Array.isArray(given)) return refuse(400, 'types must be a list or a string');
  const types = [...new Set(namesIn(given))].sort();
  const invalid = types.filter((type) => !SUPPORTED_TYPES.includes(type));
  if (invalid.length > 0) {
    return refuse(400, 'Unsupported event types', { invalid_types: invalid, supported_types: SUPPORTED_TYPES });
  }
  caller.types = body.reset ? null : types;
  return showSubscription(call, { updated: true });
}

export const feedRoutes: Route[] = [
  { method: 'GET', path: /^\/agents\/me\/events$/, absentWith: NO_AGENT_FEED, answer: agentFeed },
  {
    method: 'GET',
    path: /^\/events$/,
    needs: 'any key',
    absentWith: ['no-feed'],
    answer: (call) => ok(page(call, requestedTypes(call))),
  },
  { method: 'GET', ...SUBSCRIPTIONS, answer: (call) => showSubscription(call) },
  { method: 'POST', ...SUBSCRIPTIONS, answer: subscribe },
];
