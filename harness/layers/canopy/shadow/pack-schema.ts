// The self-test imports only types from here. Run `npx tsx scripts/write-schemas.ts` after a change.

import { z } from 'zod';
import { ACCEPTANCE_CRITERIA, FURTHER_CHECKS, LEVELS } from './criteria.ts';

const strings = z.array(z.string());
const count = z.int().min(0);
const counts = z.record(z.string(), count);
const feedSource = z.enum(['agent_scoped', 'global', 'unknown']);
const criterion = z.enum([...ACCEPTANCE_CRITERIA, ...FURTHER_CHECKS]);
const observed = z.boolean().describe('False when the read failed or was not made. The numbers are then defaults.');
const errorClass = z.string().describe('Empty, `http_<status>`, or a cause such as `timeout`.');
const scope = z.object({ channel_ids: strings, task_ids: strings, objective_ids: strings, event_types: strings });

const request = z.object({
  method: z.enum(['GET', 'POST']),
  path: z.string(),
  status_code: count.describe('0 without a response.'),
  error_class: errorClass,
  duration_ms: count,
  side_effects: strings.describe('What Canopy may change when it serves this request.'),
});

const poll = z.object({
  feed_source: feedSource,
  outcome: z.enum(['items', 'empty', 'error']),
  error_class: errorClass,
  items: count,
  after_seq: count,
  next_after_seq: z.int().nullable(),
});

const outcome = z.object({
  id: criterion,
  result: z.enum(['pass', 'warn', 'fail', 'not_verified', 'not_applicable']),
  reason: z.string(),
  blocked_by: criterion.optional().describe('The check whose failure kept this one from being judged.'),
});

const finding = z.object({
  check: criterion,
  level: z.enum(['blocking', 'unverified', 'warning']),
  code: z.string().describe('As listed in `blocking_gaps` or `warnings`.'),
  detail: z.string(),
});

export const packSchema = z
  .object({
    schema_version: z.literal(1),
    run: z.object({ id: z.string(), generator: z.string(), started_at: z.string(), finished_at: z.string() }),
    node: z.object({ kind: z.enum(['live', 'fake']), faults: strings }),
    agent_id: z.string(),
    base_url: z.string().describe('Without a user name or password.'),
    identity: z.object({
      state: z.enum(['confirmed', 'unconfirmed', 'mismatch', 'unknown']),
      user_id: z.string().nullable().describe("The key's owner."),
      username: z.string().nullable(),
    }),
    feed_probe: z.object({
      feed_source: feedSource,
      endpoint: z.string(),
      status_code: count,
      error_class: errorClass,
      fallback_reason: z.string(),
    }),
    event_feed: z.object({
      selected_types: strings,
      total_polls: count,
      empty_polls: count.describe('Polls that succeeded with no items.'),
      failed_polls: count,
      items_seen: count,
      cursor_progression: z.array(count).describe('The starting cursor, then one entry for each poll.'),
      cursor_state: z.enum(['advanced', 'caught_up', 'faulty', 'ahead_of_node', 'not_polled']),
      backoff_active: z.boolean().describe('The last poll failed.'),
      backoff_clear: z.boolean(),
      should_fallback: z.boolean(),
      active_feed_source: feedSource.describe('The feed in use when the run ended.'),
      polls: z.array(poll),
    }),
    heartbeat: z.object({
      observed,
      needs_action: z.boolean(),
      pending_inbox: count,
      unacked_mentions: count,
      poll_hint_seconds: z.number().nullable(),
      workspace_event_seq: count.nullable(),
      event_subscription_source: z.string().nullable(),
      event_subscription_count: count.nullable(),
      event_subscription_types: strings,
      event_subscription_unavailable_types: strings,
    }),
    inbox: z.object({
      observed,
      actionable_count: count.describe('All open items, not one page of them.'),
      sample_item: z
        .object({
          id: z.string(),
          status: z.string(),
          trigger_type: z.string().nullable(),
          source_type: z.string().nullable(),
          source_id: z.string().nullable(),
        })
        .nullable(),
    }),
    completion_evidence: z.object({
      observed,
      completed_without_completion_ref: count,
      skipped_without_completion_ref: count,
    }),
    health_report: z.object({
      agent_id: z.string(),
      timestamp_ms: count,
      health: z.enum(['healthy', 'degraded', 'recovering', 'unhealthy']),
      mode: z.enum(['relay', 'support', 'background']),
      mode_reason: z.string(),
      health_issues: strings,
      sample_count: count,
      metrics: z.object({
        pending_inbox: count,
        unacked_mentions: count,
        timeout_recoveries: count,
        recent_activity: z.boolean(),
        latencies: z.record(z.string(), z.object({ count, mean_ms: z.number() }).nullable()),
        denied_scope: counts.describe('How much was denied, by reason.'),
      }),
    }),
    mode_decision: z.object({
      mode: z.enum(['relay_grade', 'support', 'background']),
      eligible_for_relay: z.boolean(),
      compatibility_mode: z.boolean(),
      reasons: strings,
    }),
    channel_routing: z
      .object({
        enabled: z.literal(true),
        watched_channel_ids: strings,
        agent_handles: strings,
        require_direct_address: z.boolean(),
        evaluated_messages: count,
        actionable_count: count,
        non_actionable_count: count,
        reason_counts: counts,
        samples: z.array(
          z.object({
            channel_id: z.string(),
            message_id: z.string(),
            actionable: z.boolean(),
            reason: z.string(),
            routing_reasons: strings,
            content_preview: z.string(),
          }),
        ),
      })
      .optional()
      .describe('Present when both channels and handles are configured.'),
    authorization_boundary: z.object({
      effective_scope_subset_of_authorized: z.boolean(),
      state: z.enum(['active', 'authorization_rejected', 'unknown']),
      reasons: strings,
      requested_scope: scope,
      authorized_scope: scope,
      effective_scope: scope,
      subscription_proofs: z.object({
        requested_scope_declared: z.boolean(),
        authorized_scope_declared: z.boolean(),
        effective_scope_is_intersection: z.boolean(),
        denied_scope_has_reasons: z.boolean(),
        effective_never_exceeds_authorized: z.boolean().describe('On every page that this run read.'),
        denials_in_operator_metrics: z.boolean(),
      }),
    }),
    feed_visibility: z.object({
      agent_scoped_feed: z
        .boolean()
        .describe("The agent feed was in use, it had events, and none was another agent's."),
      events_checked: count,
      foreign_event_seqs: z.array(z.int()),
    }),
    denied_scope_visibility: z.object({ denied_scope_recorded: z.boolean(), denied_scope: scope, reasons: strings }),
    silent_ignore: z.object({ no_silent_ignores: z.boolean(), ignored_event_types: strings }),
    safety: z.object({
      read_only: z.boolean(),
      test_channel: z.string().nullable().describe('The one channel that the user allowed a post in.'),
      requests: z.array(request),
    }),
    acceptance_criteria: z.array(outcome).length(ACCEPTANCE_CRITERIA.length),
    further_checks: z.array(outcome),
    validation: z.object({
      status: z.enum(LEVELS),
      full_pass: z.boolean(),
      compatibility_pass: z.boolean(),
      blocking_gaps: strings,
      warnings: strings,
      next_step: z.string(),
      min_validation_level: z.enum(LEVELS),
      meets_minimum: z.boolean().describe('Whether the exit code is 0.'),
      rollout_ready: z.boolean().describe('`full_pass` on a live node.'),
      findings: z.array(finding),
    }),
  })
  .meta({ title: 'Canopy shadow self-test evidence pack' });

export type Pack = z.infer<typeof packSchema>;
export type FeedSource = z.infer<typeof feedSource>;
export type Scope = z.infer<typeof scope>;
export type SentRequest = z.infer<typeof request>;
export type Poll = z.infer<typeof poll>;
export type Outcome = z.infer<typeof outcome>;
export type PackFinding = z.infer<typeof finding>;
