import type { Context } from './context.ts';
import type { FeedSource, Pack } from './pack-schema.ts';

const SUPPORT = { windowSeconds: 300, inbox: 25, mentions: 25 };

type Workload = Pick<Pack, 'heartbeat' | 'inbox'>;

/** A shadow run claims nothing, so it has no latencies, and the report's own mode is always `background`. */
export function healthReport(
  { settings, client, collector }: Context,
  { heartbeat, inbox }: Workload,
  denied: Record<string, number>,
): Pack['health_report'] {
  const { agentId, backlogCeiling } = settings;
  // The heartbeat still counts overdue items, which a node expires only when the inbox is read.
  const backlog = inbox.observed ? inbox.actionable_count : heartbeat.pending_inbox;
  const detail = `The agent has ${backlog} open inbox items, and backlog_ceiling is ${backlogCeiling}. Work them off.`;
  let health: Pack['health_report']['health'] = 'healthy';
  const issues: string[] = [];
  if (backlog > backlogCeiling) {
    health = 'unhealthy';
    issues.push(`backlog_overflow:${backlog}`);
    collector.gap('mode_classification', `backlog_overflow:${backlog}`, detail);
  } else if (backlog > backlogCeiling / 2) {
    health = 'degraded';
    issues.push(`high_backlog:${backlog}`);
    collector.warn('mode_classification', `high_backlog:${backlog}`, detail);
  }
  if (client.stopped) issues.push('feed_probe_failed');
  else {
    if (!heartbeat.observed) issues.push('heartbeat_unavailable');
    if (!inbox.observed) issues.push('inbox_unavailable');
  }
  const samples = Number(heartbeat.observed) + Number(inbox.observed);
  return {
    agent_id: agentId,
    timestamp_ms: Date.now(),
    health: samples < 2 ? 'unhealthy' : health,
    mode: 'background',
    mode_reason: 'low_activity',
    health_issues: issues,
    sample_count: samples,
    metrics: {
      pending_inbox: backlog,
      unacked_mentions: heartbeat.unacked_mentions,
      timeout_recoveries: 0,
      recent_activity: samples > 0,
      latencies: { event_to_seen_ms: null, event_to_claim_ms: null, claim_to_complete_ms: null },
      denied_scope: denied,
    },
  };
}

/** CanopyKit's rules and reasons. `relay_grade` needs measured latencies, so neither self-test can reach it. */
export function decideMode(
  { collector }: Context,
  { heartbeat }: Workload,
  { health, metrics }: Pack['health_report'],
  source: FeedSource,
): Pack['mode_decision'] {
  const compatibility = source !== 'agent_scoped';
  const reasons = [compatibility ? `compatibility:${source}` : 'feed:agent_scoped_or_unknown'];
  const window = heartbeat.poll_hint_seconds || Infinity;
  const light = metrics.pending_inbox <= SUPPORT.inbox && metrics.unacked_mentions <= SUPPORT.mentions;
  const supports = health !== 'unhealthy' && window <= SUPPORT.windowSeconds && light;
  if (health === 'unhealthy') reasons.push('health:unhealthy');
  else {
    if (window <= SUPPORT.windowSeconds) reasons.push(`blind_window:${window}s`);
    reasons.push(supports ? 'support_ready' : 'default:background');
  }
  const mode = supports ? 'support' : 'background';
  if (!heartbeat.observed) collector.blocked('mode_classification', 'heartbeat_fallback');
  collector.pass('mode_classification', `The mode is ${mode}: ${reasons.join(', ')}.`);
  return { mode, eligible_for_relay: false, compatibility_mode: compatibility, reasons };
}
