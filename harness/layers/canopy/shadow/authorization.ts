import { DEFAULT_TYPES, MESSAGE_TYPES } from '../../../fakes/canopy/event-types.ts';
import type { Context } from './context.ts';
import type { FeedRun, SeenPage } from './feed.ts';
import type { Pack, Scope } from './pack-schema.ts';
import type { Routing } from './routing.ts';

type Names = readonly string[];

export interface Authorization {
  blocks: Pick<Pack, 'authorization_boundary' | 'denied_scope_visibility' | 'silent_ignore'>;
  /** For the health report's metrics. */
  denials: Record<string, number>;
}

/** What one page shows about event types. */
interface TypeScope {
  authorized: string[];
  effective: string[];
  /** Asked for, and neither served nor refused. */
  ignored: string[];
  /** Served or applied, but not asked for or not allowed. */
  excess: string[];
}

/** Compares what the polls asked for, what the node says this key may have, and what it applied and sent. */
export function checkAuthorization(
  context: Context,
  feed: FeedRun,
  { event_subscription_unavailable_types: unavailable }: Pack['heartbeat'],
  routing: Routing,
): Authorization {
  const pages = feed.polled.map((page) => typeScopeOf(page, unavailable));
  const declared = pages.length > 0 && feed.polled.every((page) => page.supported_types && page.applied_types);
  const { authorized = [], effective = [] } = (declared && pages.at(-1)) || {};
  const ignored = unique(pages.flatMap((page) => page.ignored));
  const excess = unique([...pages.flatMap((page) => page.excess), ...feed.probed.flatMap(unappliedTypes)]);
  const denied = scope(routing.refused, declared ? without(DEFAULT_TYPES, authorized) : []);
  const counts = { unauthorized_channels: denied.channel_ids, unauthorized_event_types: denied.event_types };
  const denials = Object.fromEntries(
    Object.entries(counts).flatMap(([reason, { length }]) => (length > 0 ? [[reason, length]] : [])),
  );
  const reasons = Object.keys(denials);
  record(context, feed, { declared, excess, ignored, denied: denied.event_types, effective });

  const contained = declared && excess.length === 0;
  const explained = declared && ignored.length === 0;
  const active = effective.length + routing.readable.length > 0;
  const exact = reasons.length === 0 && without(authorized, DEFAULT_TYPES).length === 0;
  const match = [
    ...(reasons.length > 0 ? ['subscription_downgraded'] : []),
    exact ? 'full_authorized_match' : 'partial_authorized_match',
  ];
  const state = active ? 'active' : 'authorization_rejected';
  const blocks = {
    authorization_boundary: {
      effective_scope_subset_of_authorized: contained,
      state: declared ? state : 'unknown',
      reasons: declared ? [...reasons, ...(active ? match : ['no_authorized_match'])] : ['scope_not_declared'],
      requested_scope: scope(routing.block?.watched_channel_ids ?? [], DEFAULT_TYPES),
      authorized_scope: scope(routing.readable, authorized),
      effective_scope: scope(routing.readable, effective),
      subscription_proofs: {
        requested_scope_declared: pages.length > 0,
        authorized_scope_declared: declared,
        effective_scope_is_intersection: contained && explained,
        denied_scope_has_reasons: explained,
        effective_never_exceeds_authorized: contained,
        denials_in_operator_metrics: explained,
      },
    },
    denied_scope_visibility: { denied_scope_recorded: explained, denied_scope: denied, reasons },
    silent_ignore: { no_silent_ignores: explained, ignored_event_types: ignored },
  } satisfies Authorization['blocks'];
  return { blocks, denials };
}

function typeScopeOf(page: SeenPage, alsoUnavailable: Names): TypeScope {
  const unavailable = [...(page.unavailable_types ?? []), ...alsoUnavailable];
  // A node names only the selected types that it withholds. The same permission guards the other message types.
  const withheld = unavailable.length > 0 ? [...unavailable, ...without(MESSAGE_TYPES, DEFAULT_TYPES)] : [];
  const authorized = without(page.supported_types ?? DEFAULT_TYPES, withheld);
  const expected = DEFAULT_TYPES.filter((type) => authorized.includes(type));
  const applied = page.applied_types ?? expected;
  // The global feed applies the types as asked, and then withholds row by row.
  const effective = page.source === 'global' ? without(applied, withheld) : applied;
  const excess = [...without(effective, expected), ...unappliedTypes({ ...page, applied_types: applied })];
  return { authorized, effective, ignored: without(expected, effective), excess };
}

/** This also catches a node that takes an empty effective scope for no filter, as Canopy does. */
function unappliedTypes({ items, applied_types }: SeenPage): string[] {
  const sent = items.map(({ event_type }) => event_type);
  return applied_types ? without(sent, applied_types) : [];
}

function record(
  { collector }: Context,
  feed: FeedRun,
  seen: { declared: boolean } & Record<'excess' | 'ignored' | 'denied' | 'effective', Names>,
): void {
  const { declared, excess, ignored, denied, effective } = seen;
  const report = "Report this to the node's operator.";
  if (excess.length > 0) {
    const detail = `The feed went beyond the requested and authorized scope: ${excess.slice(0, 20).join(', ')}. ${report}`;
    collector.gap('authorization_boundary', 'effective_scope_exceeds_authorized', detail);
  }
  if (ignored.length > 0) {
    collector.gap('denied_scope', 'silent_ignore', `The node dropped ${ignored.join(', ')} with no reason. ${report}`);
  }
  if (denied.length > 0) {
    const detail = `These events will never reach the agent: ${denied.join(', ')}. Give the key read_messages, or upgrade the node.`;
    if (effective.length === 0) collector.gap('denied_scope', 'authorization_rejected', detail);
    else collector.warn('denied_scope', 'subscription_downgraded:unauthorized_event_types', detail);
  }
  for (const check of ['authorization_boundary', 'denied_scope'] as const) {
    if (feed.polled.length === 0) collector.blocked(check, 'cursor_progress');
    else if (!declared) {
      const detail = 'The feed does not state its supported_types and applied_types. Upgrade the node.';
      collector.unverified(check, `scope_not_declared:${check}`, detail);
    }
  }
  const caveat = feed.block.active_feed_source === 'global' ? ' The global feed does not report permissions.' : '';
  collector.pass('authorization_boundary', `Every page kept within the ${effective.length} effective event types.`);
  collector.pass('denied_scope', `The node applied every event type that was asked for.${caveat}`);
}

function scope(channels: Names, types: Names): Scope {
  return { channel_ids: [...channels], task_ids: [], objective_ids: [], event_types: [...types] };
}

function without(names: Names, others: Names): string[] {
  return names.filter((name) => !others.includes(name));
}

function unique(names: Names): string[] {
  return [...new Set(names)].sort();
}
