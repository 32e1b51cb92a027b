import type { Context } from './context.ts';
import type { Pack } from './pack-schema.ts';
import type { Heartbeat } from './reads.ts';

const MAX_COMPLETED = 200;

export async function readHeartbeat({ client, collector }: Context): Promise<Heartbeat | undefined> {
  const reply = await client.read('heartbeat');
  if (!reply.ok) collector.failedRead('heartbeat_fallback', 'heartbeat', reply);
  return reply.ok ? reply.body : undefined;
}

export function heartbeatBlock(heartbeat: Heartbeat | undefined): Pack['heartbeat'] {
  return {
    observed: heartbeat !== undefined,
    needs_action: heartbeat?.needs_action ?? false,
    pending_inbox: heartbeat?.pending_inbox ?? 0,
    unacked_mentions: heartbeat?.unacked_mentions ?? 0,
    poll_hint_seconds: heartbeat?.poll_hint_seconds ?? null,
    workspace_event_seq: heartbeat?.workspace_event_seq ?? null,
    event_subscription_source: heartbeat?.event_subscription_source ?? null,
    event_subscription_count: heartbeat?.event_subscription_count ?? null,
    event_subscription_types: heartbeat?.event_subscription_types ?? [],
    event_subscription_unavailable_types: heartbeat?.event_subscription_unavailable_types ?? [],
  };
}

export async function readInbox(context: Context, pending: number): Promise<Pack['inbox']> {
  const { settings, client, collector } = context;
  const page = await client.read('inbox', { limit: settings.inboxLimit });
  if (!page.ok) {
    collector.failedRead('mode_classification', 'inbox', page);
    return { observed: false, actionable_count: 0, sample_item: null };
  }
  const total = await countOpen(context, pending);
  const open = page.body.items.filter(({ status }) => status === 'pending' || status === 'seen');
  const samples = open.map(({ id, status, trigger_type = null, source_type = null, source_id = null }) => ({
    id,
    status,
    trigger_type,
    source_type,
    source_id,
  }));
  return {
    observed: true,
    actionable_count: total ?? Math.max(pending, open.length),
    sample_item: samples[0] ?? null,
  };
}

/** The heartbeat's count, `pending`, may include overdue items, so it is only the fallback. */
async function countOpen({ client, collector }: Context, pending: number): Promise<number | undefined> {
  const total = await client.read('inboxCount');
  if (!total.ok && total.status !== 404) collector.failedRead('mode_classification', 'inbox_count', total);
  if (!total.ok) return undefined;
  if (total.body.count <= pending) return total.body.count;
  // An older node's count includes the closed items.
  const stats = await client.read('inboxStats');
  const byStatus = stats.ok && stats.body.stats.status_counts;
  return byStatus ? (byStatus.pending ?? 0) + (byStatus.seen ?? 0) : total.body.count;
}

export async function checkCompletions(context: Context): Promise<Pack['completion_evidence']> {
  const { collector } = context;
  const counts = await countBare(context);
  const { completed = 0, skipped = 0 } = counts ?? {};
  const fix = 'Add one to each with PATCH /agents/me/inbox/{id}, and have the runtime always send it.';
  if (completed > 0) {
    const detail = `Inbox items completed with no completion_ref: ${completed}. ${fix}`;
    collector.gap('completion_evidence', `completed_without_completion_ref:${completed}`, detail);
  }
  if (skipped > 0) {
    const detail = `Inbox items skipped with no completion_ref: ${skipped}. ${fix}`;
    collector.warn('completion_evidence', `skipped_without_completion_ref:${skipped}`, detail);
  }
  if (counts) collector.pass('completion_evidence', 'The node has no inbox item that was completed without one.');
  return {
    observed: counts !== undefined,
    completed_without_completion_ref: completed,
    skipped_without_completion_ref: skipped,
  };
}

async function countBare({ client, collector }: Context): Promise<{ completed: number; skipped?: number } | undefined> {
  const stats = await client.read('inboxStats');
  if (!stats.ok && stats.status !== 404) return void collector.failedRead('completion_evidence', 'inbox_stats', stats);
  const counts = stats.ok ? stats.body.stats.discrepancy_counts : undefined;
  if (counts?.completed_without_completion_ref !== undefined) {
    return { completed: counts.completed_without_completion_ref, skipped: counts.skipped_without_completion_ref };
  }

  // An older node keeps no such counts, so the items themselves have to tell.
  const page = await client.read('inbox', { include_handled: 1, limit: MAX_COMPLETED });
  if (!page.ok) return void collector.failedRead('completion_evidence', 'inbox', page);
  const done = page.body.items.filter(({ status }) => status === 'completed' || status === 'handled');
  const completed = done.filter(({ completion_ref }) => completion_ref === null).length;
  const whole = page.body.items.length < MAX_COMPLETED && done.every((item) => item.completion_ref !== undefined);
  if (whole || completed > 0) return { completed };
  const detail = 'The node does not show whether each completed item has a completion_ref. Upgrade it.';
  return void collector.unverified('completion_evidence', 'completion_evidence_unavailable', detail);
}
