import { expect, test } from 'vitest';
import { NODE_FAULTS, SETUP_FAULTS } from '../../canopy.ts';
import { idsWith, packFor } from './world.ts';

// fault: the one check that fails, and its gap
const FAILURES = {
  'no-feed': ['feed_probe', 'feed_probe_error:http_404'],
  down: ['feed_probe', 'feed_probe_error:connection_error'],
  hang: ['feed_probe', 'feed_probe_error:timeout'],
  html: ['feed_probe', 'feed_probe_error:invalid_json'],
  'wrong-shape': ['feed_probe', 'feed_probe_error:invalid_shape'],
  'huge-reply': ['feed_probe', 'feed_probe_error:reply_too_large'],
  redirect: ['feed_probe', 'feed_probe_error:http_307'],
  'rate-limited': ['feed_probe', 'feed_probe_error:http_429'],
  'revoked-key': ['feed_probe', 'feed_probe_error:http_403'],
  cached: ['runtime_generated', 'cached_reply'],
  'early-polls-fail': ['heartbeat_fallback', 'event_poll_error:http_503'],
  'cursor-stuck': ['cursor_progress', 'cursor_stalled'],
  'cursor-rewinds': ['cursor_progress', 'event_out_of_order'],
  'foreign-events': ['feed_visibility', 'foreign_events:5'],
  'scope-widened': ['authorization_boundary', 'effective_scope_exceeds_authorized'],
  'silent-ignore': ['denied_scope', 'silent_ignore'],
  'heartbeat-error': ['heartbeat_fallback', 'heartbeat_error:http_500'],
  'inbox-error': ['mode_classification', 'inbox_error:http_500'],
  'channel-error': ['channel_routing', 'channel:general:read_error:http_500'],
  quarantined: ['channel_routing', 'channel:general:read_error:http_403'],
  backlog: ['mode_classification', 'backlog_overflow:400'],
  'missing-completion-ref': ['completion_evidence', 'completed_without_completion_ref:1'],
  'wrong-agent': ['identity', 'identity_mismatch'],
  'not-a-member': ['channel_routing', 'channel:general:read_error:http_404'],
};

// fault: the status, and its warning
const REMARKS = {
  'global-feed': ['compatibility_pass', 'feed_fallback:agent_endpoint_not_available'],
  'feed-vanishes': ['compatibility_pass', 'feed_fallback:agent_endpoint_lost'],
  'no-completion-refs': ['compatibility_pass', 'completion_evidence_unavailable'],
  'no-read-messages': ['full_pass', 'subscription_downgraded:unauthorized_event_types'],
};

const withFault = (fault, options = {}) =>
  packFor({ faults: [fault], requestTimeout: fault === 'hang' ? 0.1 : 120, ...options });

test('every fault of the fake is in a table here', () => {
  expect(Object.keys({ ...FAILURES, ...REMARKS }).sort()).toEqual(
    Object.keys({ ...NODE_FAULTS, ...SETUP_FAULTS }).sort(),
  );
});

test.each(Object.entries(FAILURES))('%s fails one check, with the cause', async (fault, [check, gap]) => {
  const pack = await withFault(fault);
  expect(pack.validation).toMatchObject({ status: 'failed', full_pass: false, meets_minimum: false });
  expect(pack.validation.blocking_gaps).toContain(gap);
  expect(idsWith(pack, 'fail')).toEqual([check]);
  const unjudged = [...pack.acceptance_criteria, ...pack.further_checks].filter((o) => o.result === 'not_verified');
  for (const outcome of unjudged) expect(outcome.blocked_by).toBe(check);
});

test.each(Object.entries(REMARKS))('%s is not passed over in silence', async (fault, [status, warning]) => {
  const { validation } = await withFault(fault);
  expect(validation).toMatchObject({ status, blocking_gaps: [], meets_minimum: true, rollout_ready: false });
  expect(validation.warnings).toContain(warning);
});

test('a read that two checks need fails one of them, and the other points there', async () => {
  const pack = await packFor({ faults: ['inbox-error', 'no-completion-refs'] });
  expect(idsWith(pack, 'fail')).toEqual(['mode_classification']);
  expect(pack.acceptance_criteria).toContainEqual(
    expect.objectContaining({ id: 'completion_evidence', blocked_by: 'mode_classification' }),
  );
});

test("a refusal by a channel's policy is not put down to the key", async () => {
  const pack = JSON.stringify(await withFault('quarantined'));
  expect(pack).toContain('governance_denied');
  expect(pack).not.toContain('Check that the key');
});

test('a node that fails the probe is asked nothing more, and nothing about it passes', async () => {
  const pack = await withFault('html');
  expect(pack.feed_probe).toMatchObject({ feed_source: 'unknown', fallback_reason: 'agent_probe_failed' });
  expect(pack.safety.requests).toHaveLength(1);
  expect(idsWith(pack, 'pass')).toEqual(['safety']);
  expect(Object.values(pack.authorization_boundary.subscription_proofs)).not.toContain(true);
  expect(pack.feed_visibility.agent_scoped_feed).toBe(false);
  expect(pack.health_report).toMatchObject({ health: 'unhealthy', health_issues: ['feed_probe_failed'] });
});

test('each poll records its own source and outcome', async () => {
  const vanished = await withFault('feed-vanishes');
  expect(vanished.event_feed.polls.map((poll) => poll.feed_source)).toEqual(['global', 'global', 'global']);
  expect(vanished.mode_decision.compatibility_mode).toBe(true);

  const { event_feed } = await withFault('early-polls-fail');
  expect(event_feed.polls.map((poll) => poll.outcome)).toEqual(['error', 'error', 'items']);
  expect(event_feed).toMatchObject({ empty_polls: 0, failed_polls: 2, backoff_clear: true });
  const endsBadly = await withFault('early-polls-fail', { polls: 2 });
  expect(endsBadly.validation.blocking_gaps).toContain('event_feed_backoff_active');
});

test('the backlog is the true count, and gates health and mode', async () => {
  const pack = await withFault('backlog');
  expect(pack.inbox.actionable_count).toBe(400);
  expect(pack.health_report).toMatchObject({ health: 'unhealthy', health_issues: ['backlog_overflow:400'] });
  expect(pack.mode_decision).toMatchObject({ mode: 'background' });
});

test('a key without read_messages shows as a downgrade in the blocks and the metrics', async () => {
  const pack = await withFault('no-read-messages');
  const denied = ['attachment.available', 'dm.message.created', 'dm.message.deleted', 'dm.message.edited'];
  expect(pack.denied_scope_visibility).toMatchObject({
    denied_scope_recorded: true,
    denied_scope: { event_types: denied },
    reasons: ['unauthorized_event_types'],
  });
  const { effective_scope, authorized_scope, reasons } = pack.authorization_boundary;
  expect(effective_scope.event_types).toHaveLength(4);
  expect(authorized_scope.event_types).toHaveLength(7);
  expect(reasons).toEqual(['unauthorized_event_types', 'subscription_downgraded', 'partial_authorized_match']);
  expect(pack.health_report.metrics.denied_scope).toEqual({ unauthorized_event_types: 4 });
});

test.each([
  ['scope-widened', (pack) => pack.authorization_boundary.effective_scope_subset_of_authorized],
  ['foreign-events', (pack) => pack.feed_visibility.agent_scoped_feed],
  ['silent-ignore', (pack) => pack.denied_scope_visibility.denied_scope_recorded],
  ['silent-ignore', (pack) => pack.silent_ignore.no_silent_ignores],
])('%s turns its authorization field false', async (fault, field) => {
  expect(field(await packFor({}))).toBe(true);
  expect(field(await withFault(fault))).toBe(false);
});
