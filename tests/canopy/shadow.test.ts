import fs from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import fc from 'fast-check';
import { http } from 'msw/core/http';
import { describe, expect, test } from 'vitest';
import { FakeCanopy, sourceOf } from '../../canopy.ts';
import { route } from '../../harness/layers/canopy/shadow/routing.ts';
import { isForeign } from '../../harness/layers/canopy/shadow/visibility.ts';
import { REPO } from '../support/run-canary.ts';
import { altered, idsWith, listening, liveNode, packFor, ROUTED } from './world.ts';

const published = JSON.parse(fs.readFileSync(join(REPO, 'schemas/canopy-pack.schema.json'), 'utf8'));

test("a healthy node reaches full_pass, with the kit's fields and values", async () => {
  const { run, url, agent } = await liveNode();
  const pack = await run(ROUTED);
  expect(new Validator(published, '2020-12').validate(pack).errors).toEqual([]);
  expect(pack).toMatchObject({
    node: { kind: 'live' },
    agent_id: 'builder',
    base_url: url,
    identity: { state: 'confirmed', user_id: agent.id },
    feed_probe: {
      feed_source: 'agent_scoped',
      endpoint: '/api/v1/agents/me/events',
      status_code: 200,
      error_class: '',
      fallback_reason: '',
    },
    event_feed: { total_polls: 3, empty_polls: 2, items_seen: 8, backoff_clear: true, should_fallback: false },
    heartbeat: { needs_action: true, pending_inbox: 2, unacked_mentions: 1, event_subscription_source: 'default' },
    inbox: { actionable_count: 2, sample_item: { status: 'pending', trigger_type: 'dm' } },
    health_report: { health: 'healthy', mode: 'background', mode_reason: 'low_activity' },
    mode_decision: { mode: 'support', eligible_for_relay: false, compatibility_mode: false },
    channel_routing: { evaluated_messages: 5, reason_counts: { actionable: 2, self_authored: 1, not_addressed: 2 } },
    validation: { status: 'full_pass', compatibility_pass: false, warnings: [], rollout_ready: true },
  });
  expect(Object.values(pack.authorization_boundary.subscription_proofs)).toEqual(Array(6).fill(true));
  expect(idsWith(pack, 'pass')).toHaveLength(12);
});

describe('safety', () => {
  test('a shadow run sends no write, and leaves the inbox, mentions and claims as they were', async () => {
    const { node, run, agent, other, person, channel } = await liveNode();
    node.claims.claim(sourceOf(node.post(person, channel, '@builder @not_builder who?')), other);
    const before = node.snapshot();
    const { safety } = await run(ROUTED);
    expect(node.snapshot()).toEqual(before);
    expect(new Set(node.exchanges.map(({ method }) => method))).toEqual(new Set(['GET']));
    expect(node.breaches()).toEqual([]);
    expect(safety.read_only).toBe(true);
    expect(safety.requests.map(({ path }) => path.split('?')[0])).toEqual(
      node.exchanges.map((e) => `/api/v1${e.path}`),
    );
    expect(safety.requests[0].side_effects).toContain('shows_agent_online');
    expect(agent.telemetry.checkedInAt).toBeDefined();
  });

  test('with consent it posts once, in the test channel, and not after a failure', async () => {
    const { node, run, agent } = await liveNode();
    node.addChannel('sandbox', [agent], { consent: true });
    const consent = { allowWrites: true, testChannel: 'sandbox' };
    expect(await run(consent)).toMatchObject({ safety: { read_only: false }, validation: { status: 'full_pass' } });
    expect((await run({ ...consent, testChannel: 'nowhere' })).validation.blocking_gaps).toEqual([
      'test_post_error:http_404',
    ]);
    node.faults.add('inbox-error');
    expect((await run(consent)).safety.read_only).toBe(true);
    expect(node.messages.filter(({ channel_id }) => channel_id === 'sandbox')).toHaveLength(1);
  });

  test('a redirect takes the key nowhere', async () => {
    const { node, run } = await liveNode();
    const elsewhere = new FakeCanopy();
    const { url } = await listening(elsewhere);
    const pack = await run(
      await altered(
        node,
        http.all('*', () => Response.redirect(`${url}/api/v1/events`, 302)),
      ),
    );
    expect(pack.validation.blocking_gaps).toContain('feed_probe_error:http_302');
    expect(elsewhere.exchanges).toEqual([]);
  });

  test("the key and the URL's password are in no output, even where a preview cuts them", async () => {
    const { node, run, key, person, channel, url, root } = await liveNode();
    node.post(person, channel, `my key is ${key}`);
    node.post(person, channel, `${'x'.repeat(152)}${key}`);
    const options = { ...ROUTED, baseUrl: url.replace('//', '//proxy:open%20sesame@') };
    const passed = await run(options);
    expect(passed).toMatchObject({ base_url: url, validation: { status: 'full_pass' } });
    node.faults.add('revoked-key');
    const saved = fs.readdirSync(root, { recursive: true }).filter((name) => name.endsWith('.json'));
    const text = JSON.stringify([
      passed,
      await run(options),
      saved.map((name) => fs.readFileSync(join(root, name), 'utf8')),
    ]);
    expect(text).toContain('my key is [REDACTED]');
    expect(text).not.toContain(key.slice(0, 8));
    expect(text).not.toContain('sesame');
  });
});

describe('the cursor', () => {
  test('is kept for each node and agent, apart from the daemon, and a quiet feed is no failure', async () => {
    const { run, root, other } = await liveNode();
    const data = join(root, 'data/canopykit');
    fs.mkdirSync(data, { recursive: true });
    fs.writeFileSync(join(data, 'cursor.db'), 'the daemon');
    const end = (await run()).event_feed.cursor_progression.at(-1);
    const again = await run({ heartbeatFallback: 3 });
    expect(again.event_feed).toMatchObject({ cursor_progression: [end, end, end, end], cursor_state: 'caught_up' });
    expect(again.validation).toMatchObject({ status: 'full_pass', warnings: ['heartbeat_fallback_triggered'] });

    const second = await liveNode();
    const asOther = await run({ agentId: other.username, apiKey: other.key });
    const elsewhere = await run({ baseUrl: second.url, apiKey: second.key });
    expect([asOther, elsewhere].map((pack) => pack.event_feed.cursor_progression[0])).toEqual([0, 0]);
    expect(fs.readdirSync(join(data, 'shadow-cursors'))).toHaveLength(3);
    expect(fs.readFileSync(join(data, 'cursor.db'), 'utf8')).toBe('the daemon');
  });

  test('fails when it is ahead of the node', async () => {
    const { node, run } = await liveNode();
    await run();
    node.journal.events.length = 3;
    expect((await run()).validation.blocking_gaps).toEqual(['cursor_ahead_of_node']);
  });

  test('is not saved by a failed run, so a second run cannot skip the fault', async () => {
    const { run } = await liveNode(['foreign-events']);
    const gaps = (await run()).validation.blocking_gaps;
    expect(gaps).toHaveLength(1);
    expect((await run()).validation.blocking_gaps).toEqual(gaps);
  });

  test('that is damaged warns, and one that cannot be saved fails', async () => {
    const { run, root } = await liveNode();
    await run();
    const folder = join(root, 'data/canopykit/shadow-cursors');
    const file = join(folder, fs.readdirSync(folder)[0]);
    fs.writeFileSync(file, '{"cursor":');
    expect((await run()).validation).toMatchObject({ status: 'full_pass', warnings: ['cursor_file_unreadable'] });
    expect((await run({ dataDir: file })).validation.blocking_gaps).toEqual(['cursor_not_saved']);
  });

  test.each([
    ['cursor_regressed', { next_after_seq: -1 }],
    ['cursor_stalled', { next_after_seq: 0, has_more: true }],
    ['cursor_overshot', { next_after_seq: 99, latest_seq: 9 }],
  ])('%s is caught on an empty page', async (gap, page) => {
    const { node, run } = await liveNode();
    const feed = http.get('*/agents/me/events', () => Response.json({ items: [], ...page }));
    expect((await run(await altered(node, feed))).validation.blocking_gaps).toEqual([gap]);
  });
});

describe('identity', () => {
  test("another agent's key fails, whether the id, a handle or the saved cursor shows it", async () => {
    const { run, other } = await liveNode();
    const state = async (options) => (await run({ apiKey: other.key, ...options })).identity.state;
    expect(await state({})).toBe('mismatch');
    expect(await state({ agentId: 'label', agentHandles: ['@Builder'] })).toBe('mismatch');
    await run({ agentId: 'label' });
    expect(await state({ agentId: 'label' })).toBe('mismatch');
  });

  test('an agent id that is only a label warns', async () => {
    const { validation } = await (await liveNode()).run({ agentId: 'shadow-1' });
    expect(validation).toMatchObject({ status: 'full_pass', warnings: ['identity_unconfirmed'] });
  });
});

test("an empty subscription that the node treats as no filter is a wider scope, as on Canopy's own server", async () => {
  const { run, agent } = await liveNode();
  agent.types = [];
  expect((await run()).validation.blocking_gaps).toEqual(['effective_scope_exceeds_authorized']);
});

describe('when both feeds answer 404', () => {
  const reasonOf = (pack) => pack.acceptance_criteria[0].reason;

  test('a key that the node refuses is named too, and nothing more is asked', async () => {
    const pack = await (await liveNode(['no-feed'])).run({ apiKey: 'not-a-key' });
    expect(reasonOf(pack)).toMatch(/has no event feed.*heartbeat answered 403/);
    expect(idsWith(pack, 'fail')).toEqual(['feed_probe']);
    expect(pack.safety.requests).toHaveLength(3);
  });

  test('an address with no node behind it is not called an old node', async () => {
    const { run, url } = await liveNode();
    const pack = await run({ baseUrl: `${url}/api/elsewhere` });
    expect(reasonOf(pack)).toContain('Check the base URL');
    expect(reasonOf(pack)).not.toContain('Upgrade');
  });
});

test('agent_scoped_feed needs the agent feed, and an event that was checked', async () => {
  const { node, run } = await liveNode(['global-feed']);
  expect((await run()).feed_visibility).toMatchObject({ agent_scoped_feed: false, events_checked: 8 });
  const { key } = node.addAccount('newcomer');
  const asNewcomer = async () => (await run({ apiKey: key, agentId: 'newcomer' })).feed_visibility;
  expect(await asNewcomer()).toMatchObject({ agent_scoped_feed: false, events_checked: 0 });
  node.faults.clear();
  expect(await asNewcomer()).toMatchObject({ agent_scoped_feed: false, events_checked: 0 });
  expect((await run()).feed_visibility.agent_scoped_feed).toBe(true);
});

test('a long run waits out the rate limit, and says so', async () => {
  const { validation, event_feed } = await (await liveNode()).run({ polls: 12 });
  expect(validation.status).toBe('full_pass');
  expect(event_feed.failed_polls).toBe(0);

  const { node, run } = await liveNode();
  const busy = http.get('*/heartbeat', () => new Response('', { status: 429, headers: { 'retry-after': '0' } }), {
    once: true,
  });
  expect((await run(await altered(node, busy))).validation.warnings).toEqual(['rate_limited:1']);
});

test('a backlog above half its ceiling warns', async () => {
  const { node, run, person, agent } = await liveNode();
  node.inbox.agentCooldowns = false;
  for (let count = 0; count < 58; count++) node.directMessage(person, agent, 'More work');
  expect(await run()).toMatchObject({
    health_report: { health: 'degraded' },
    mode_decision: { mode: 'background' },
    validation: { status: 'full_pass', warnings: ['high_backlog:60'] },
  });
});

test('overdue items, which the heartbeat still counts, are no backlog', async () => {
  const { node, run } = await liveNode(['backlog']);
  node.clock.advance(15 * 24 * 3_600_000);
  const pack = await run();
  expect([pack.heartbeat.pending_inbox, pack.health_report.metrics.pending_inbox]).toEqual([400, 0]);
  expect(pack.validation.status).toBe('full_pass');
});

test('channels without handles are reported as skipped', async () => {
  const pack = await (await liveNode()).run({ watchedChannelIds: ['general'] });
  expect(pack.channel_routing).toBeUndefined();
  expect(pack.validation.warnings).toEqual(['channel_routing_skipped:no_agent_handles']);
});

test('any JSON on any one route still gives a pack, and never full_pass', async () => {
  const { node, run } = await liveNode();
  const routes = ['me', 'me/events', 'me/heartbeat', 'me/inbox', 'me/inbox/count', 'me/inbox/stats'];
  let broken;
  const garbage = http.get('*', ({ request }) =>
    new URL(request.url).pathname === `/api/v1/agents/${broken.path}` ? Response.json(broken.json) : undefined,
  );
  const options = await altered(node, garbage);
  const property = fc.asyncProperty(fc.constantFrom(...routes), fc.jsonValue(), async (path, json) => {
    broken = { path, json };
    expect((await run(options)).validation.status).toBe('failed');
  });
  await fc.assert(property, { seed: 7, numRuns: 30 });
});

test.each([
  ['Thanks, @Bot.', 'actionable', ['direct_mention']],
  ['Plan\r\nOwner: @bot\r\nreviewer: @else', 'actionable', ['direct_mention', 'structured:owner']],
  ['Write to me@bot', 'not_addressed', []],
  ['@bot2 and @bot.other', 'not_addressed', []],
])('routing %j', (content, reason, routing_reasons) => {
  const rules = { channels: ['c'], handles: ['bot'], ownIds: ['me'], requireDirectAddress: true };
  const message = { id: 'm', channel_id: 'c', user_id: 'you', content };
  expect(route(message, rules)).toEqual({ reason, routing_reasons });
  expect(route({ ...message, user_id: 'me' }, rules).reason).toBe('self_authored');
  expect(route({ ...message, channel_id: 'd' }, rules).reason).toBe('channel_not_watched');
  expect(route(message, { ...rules, requireDirectAddress: false }).reason).toBe('actionable');
});

test.each([
  [{ sender_id: 'a', recipient_id: 'me' }, false],
  [{ sender_id: 'me', recipient_id: 'a' }, false],
  [{ sender_id: 'a', recipient_id: 'group:1', group_members: ['a', 'me'] }, false],
  [{ sender_id: 'a', recipient_id: 'group:1' }, false],
  [null, false],
  [{ sender_id: 'a', recipient_id: 'b' }, true],
  [{ sender_id: 'a', group_members: ['a', 'b'] }, true],
])('a direct message with the payload %j is foreign: %s', (payload, foreign) => {
  const event = { seq: 1, event_type: 'dm.message.created', visibility_scope: 'dm', target_user_id: null, payload };
  expect(isForeign(event, 'me')).toBe(foreign);
});

test('the minimum level rejects a compatibility run', async () => {
  const { validation } = await packFor({ faults: ['global-feed'], minValidationLevel: 'full_pass' });
  expect(validation).toMatchObject({ status: 'compatibility_pass', meets_minimum: false });
});
