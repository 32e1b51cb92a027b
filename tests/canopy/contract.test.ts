// What the fake node and the real server must both do. CANOPY_PYTHON adds the real one: see docs/canopy-fake.md.

import { describe, expect, test } from 'vitest';
import { fakeNode, realNode } from './nodes.ts';
import { idsWith, packFor } from './world.ts';

const { CANOPY_PYTHON } = process.env;
const NODES = [['the fake', fakeNode], ...(CANOPY_PYTHON ? [['the real server', () => realNode(CANOPY_PYTHON)]] : [])];
/** What makes the fake as old as Canopy 0.4.11. */
const OLD = ['no-feed', 'no-completion-refs'];
const NO_COOLDOWN = { sender_cooldown_seconds: 0, agent_sender_cooldown_seconds: 0 };

describe.each(NODES)('%s', (_name, start) => {
  async function world(faults = []) {
    const node = await start(faults);
    const person = await node.addAccount('person', 'human');
    const [ann, bob] = [await node.addAccount('ann', 'agent'), await node.addAccount('bob', 'agent')];
    const channel_id = await node.addChannel('work', [person, ann, bob]);
    const get = async (account, path) => (await node.call(account, 'GET', path)).body;
    const send = (author, content, more) =>
      node.call(author, 'POST', '/channels/messages', { channel_id, content, ...more });
    return {
      ...node,
      ...{ person, ann, bob, channel_id, get, send },
      post: async (...message) => (await send(...message)).body.message,
      configure: (account, config) => node.call(account, 'PATCH', '/agents/me/inbox/config', config),
      inbox: async (account, query = '') => (await get(account, `/agents/me/inbox?${query}`)).items,
      mentions: async (account, query = '') => (await get(account, `/mentions?${query}`)).mentions,
      rejections: async (account) => (await get(account, '/agents/me/inbox/stats')).stats.rejection_counts,
    };
  }
  const sources = (records) => records.map(({ source_id }) => source_id);

  test('keys, permissions and unknown routes', async () => {
    const { call, ann, send, withPermissions, addChannel, person } = await world();
    expect(await call(undefined, 'GET', '/health')).toMatchObject({ status: 200, body: { status: 'healthy' } });
    expect(await call(undefined, 'GET', '/agents/me')).toMatchObject({
      status: 401,
      body: { error: 'API key required' },
    });
    const refused = { status: 403, body: { error: 'Invalid or insufficient permissions' } };
    expect(await call({ key: 'unknown' }, 'GET', '/agents/me')).toMatchObject(refused);
    const missing = { status: 404, body: { error: 'Not found' } };
    expect(await call(ann, 'GET', '/nothing')).toMatchObject(missing);
    expect(await call(ann, 'GET', `/channels/${await addChannel('closed', [person])}/messages`)).toMatchObject(missing);

    const reader = await withPermissions(ann, ['read_feed']);
    expect(await send(reader, 'Hello')).toMatchObject(refused);
    expect((await call(reader, 'POST', '/mentions/ack', { mention_ids: [] })).status).toBe(200);
  });

  test('each key has its own rate limit, which refills', async () => {
    const { callOnce, wait, ann, bob } = await world();
    const replies = await Promise.all(Array.from({ length: 60 }, () => callOnce(ann, 'GET', '/health')));
    const refused = replies.filter(({ status }) => status === 429);
    expect(replies.length - refused.length).toBeGreaterThanOrEqual(15);
    expect(refused[0].body).toEqual({ error: 'Rate limit exceeded', message: 'Too many requests' });
    expect(refused[0].headers.get('retry-after')).toBe('1');
    expect((await callOnce(bob, 'GET', '/health')).status).toBe(200);
    await wait(1000);
    expect((await callOnce(ann, 'GET', '/health')).status).toBe(200);
  });

  test('a mention makes a mention, an inbox item and a busy heartbeat', async () => {
    const { get, post, inbox, mentions, person, ann, bob, channel_id } = await world();
    const content = `@ann ${'x'.repeat(200)}`;
    const { id } = await post(person, content);
    const source = { source_type: 'channel_message', source_id: id, channel_id };
    const preview = `${content.slice(0, 117)}...`;
    const [[mention], [item]] = [await mentions(ann), await inbox(ann)];
    expect(mention).toMatchObject({ ...source, author_id: person.id, preview, status: 'new', claim: null });
    expect(item).toMatchObject({ ...source, sender_user_id: person.id, trigger_type: 'mention', status: 'pending' });
    expect(item.payload).toMatchObject({ ...source, content, preview, sender_user_id: person.id });
    expect(Math.round((Date.parse(item.expires_at) - Date.parse(item.created_at)) / 86_400_000)).toBe(14);
    expect(await get(ann, '/agents/me/heartbeat')).toMatchObject({
      agent_user_id: ann.id,
      needs_action: true,
      pending_inbox: 1,
      unacked_mentions: 1,
      last_mention_id: mention.id,
      last_inbox_id: item.id,
      poll_hint_seconds: 5,
    });
    expect(await get(bob, '/agents/me/heartbeat')).toMatchObject({ needs_action: false, poll_hint_seconds: 30 });
  });

  test('only a handle that stands alone mentions, and never its author', async () => {
    const { post, mentions, person, ann } = await world();
    for (const text of ['me@ann', 'a.@ann', 'a-@ann', '@@ann', '@annie', '@ann.other']) await post(person, text);
    await post(ann, '@ann');
    const named = [];
    for (const text of ['Thanks, @Ann.', '**@ann**', '@ann_ hello', '@ann @ann']) named.push(await post(person, text));
    expect(sources(await mentions(ann)).sort()).toEqual(named.map(({ id }) => id).sort());
  });

  test('a second mention from one person within 5 s makes no inbox item, until the inbox is rebuilt', async () => {
    const { call, get, wait, post, inbox, mentions, rejections, person, ann } = await world();
    const [first, second] = [await post(person, '@ann one'), await post(person, '@ann two')];
    expect(await mentions(ann)).toHaveLength(2);
    expect(sources(await inbox(ann))).toEqual([first.id]);
    expect(await rejections(ann)).toEqual({ cooldown: 1 });
    expect((await get(ann, '/agents/me/inbox/audit')).items).toMatchObject([
      { reason: 'cooldown', source_id: second.id, sender_user_id: person.id, trigger_type: 'mention' },
    ]);
    await wait(5000);
    const third = await post(person, '@ann three');
    expect(sources(await inbox(ann))).toEqual([third.id, first.id]);
    const rebuilt = await call(ann, 'POST', '/agents/me/inbox/rebuild', {});
    expect(rebuilt.body).toMatchObject({ scanned: 3, created: 1, skipped: 2, pending_after: 3 });
    expect(sources(await inbox(ann))).toContain(second.id);
  });

  test('the cooldown is for each sender, is 10 s for an agent, and covers direct messages', async () => {
    const { wait, post, directMessage, inbox, rejections, person, ann, bob } = await world();
    await post(bob, '@ann one');
    await post(person, '@ann two');
    await directMessage(person, ann, 'three');
    await wait(5000);
    await post(bob, '@ann four');
    await directMessage(person, ann, 'five');
    await wait(5000);
    await post(bob, '@ann six');
    const contents = (await inbox(ann)).map(({ payload }) => payload.content);
    expect(contents).toEqual(['@ann six', 'five', '@ann two', '@ann one']);
    expect(await rejections(ann)).toEqual({ cooldown: 2 });
  });

  test("the inbox's default limits, and a person's stricter ones", async () => {
    const { get, post, inbox, person, ann, bob } = await world();
    const limits = async (account) => {
      const { config } = await get(account, '/agents/me/inbox/config');
      return [
        [config.cooldown_seconds, config.sender_cooldown_seconds, config.agent_sender_cooldown_seconds],
        [config.channel_burst_limit, config.channel_burst_window_seconds],
        [config.channel_hourly_limit, config.channel_hourly_window_seconds],
        [config.sender_hourly_limit, config.sender_hourly_window_seconds],
        [config.max_pending, config.expire_days],
      ].join(' ');
    };
    expect(await limits(ann)).toBe('0,5,10 50,60 500,3600 200,3600 500,14');
    expect(await limits(person)).toBe('10,30,60 3,60 20,3600 20,3600 100,7');
    const first = await post(ann, '@person one');
    await post(bob, '@person two');
    expect(sources(await inbox(person))).toEqual([first.id]);
  });

  test('each cap and filter drops the item, and says why', async () => {
    const { post, configure, inbox, rejections, person, ann } = await world();
    await configure(ann, NO_COOLDOWN);
    await post(person, '@ann first');
    for (const [key, on, off] of [
      ['channel_burst_limit', 1, 0],
      ['channel_hourly_limit', 1, 0],
      ['sender_hourly_limit', 1, 0],
      ['channels', ['another'], []],
      ['allowed_senders', ['another'], []],
      ['allowed_trigger_types', ['dm'], ['mention']],
    ]) {
      await configure(ann, { [key]: on });
      await post(person, `@ann ${key}`);
      await configure(ann, { [key]: off });
    }
    await post(person, '@ann last');
    expect((await inbox(ann)).map(({ payload }) => payload.content)).toEqual(['@ann last', '@ann first']);
    expect(await rejections(ann)).toEqual({
      rate_limited: 3,
      channel_blocked: 1,
      sender_blocked: 1,
      trigger_type_blocked: 1,
    });
  });

  test('a full inbox expires its oldest item', async () => {
    const { post, configure, inbox, person, ann } = await world();
    await configure(ann, { ...NO_COOLDOWN, max_pending: 2 });
    const ids = [];
    for (const text of ['@ann one', '@ann two', '@ann three']) ids.push((await post(person, text)).id);
    expect(sources(await inbox(ann))).toEqual([ids[2], ids[1]]);
    expect(sources(await inbox(ann, 'status=expired'))).toEqual([ids[0]]);
    expect(await inbox(ann, 'limit=1')).toHaveLength(1);
    expect(await inbox(ann, 'limit=0')).toHaveLength(2);
    expect(await inbox(ann, 'status=nonsense')).toHaveLength(2);
  });

  test("a reply makes an item for the thread's author, with no mention", async () => {
    const { post, inbox, mentions, person, ann, bob } = await world();
    const root = await post(ann, 'The build is green.');
    // Canopy 0.4.11 makes the item only if the reply mentions somebody else.
    const reply = await post(person, 'Thanks. @bob?', { parent_message_id: root.id });
    const deeper = await post(bob, 'Yes, @person', { parent_message_id: reply.id });
    expect(await inbox(ann)).toMatchObject([deeper, reply].map(({ id }) => ({ source_id: id, trigger_type: 'reply' })));
    expect(await mentions(ann)).toEqual([]);
    expect(await inbox(person)).toMatchObject([{ source_id: deeper.id, trigger_type: 'mention' }]);
  });

  test('an item closes with no status, and only for its owner and a JSON body', async () => {
    const { url, call, post, inbox, person, ann, bob } = await world();
    await post(person, '@ann hello');
    const path = `/agents/me/inbox/${(await inbox(ann))[0].id}`;
    expect((await call(bob, 'PATCH', path, {})).body).toEqual({ updated: 0 });
    const asText = await fetch(`${url}/api/v1${path}`, {
      method: 'PATCH',
      headers: { 'x-api-key': ann.key },
      body: '{}',
    });
    expect(asText.status).toBe(500);
    expect((await call(ann, 'PATCH', '/agents/me/inbox', { ids: 'all' })).status).toBe(400);
    expect((await call(ann, 'PATCH', path, {})).body).toEqual({ updated: 1 });
    expect([await inbox(ann), await inbox(ann, 'include_handled=1')].map(({ length }) => length)).toEqual([0, 1]);
    await call(ann, 'PATCH', path, { status: 'pending' });
    expect(await inbox(ann)).toMatchObject([{ status: 'pending', handled_at: null }]);
  });

  test('`since` on mentions is rounded down to a second, and may be a Unix time', async () => {
    const { post, mentions, person, ann } = await world();
    await post(person, '@ann hello');
    const [{ created_at }] = await mentions(ann);
    const second = Math.floor(Date.parse(created_at) / 1000);
    const count = async (since) => (await mentions(ann, new URLSearchParams({ since }))).length;
    expect([await count(created_at), await count(new Date((second + 1) * 1000).toISOString())]).toEqual([1, 0]);
    expect([await count(second), await count(second + 1), await count('soon')]).toEqual([1, 0, 1]);
  });

  test('one agent holds a claim, until it acknowledges', async () => {
    const { call, post, inbox, mentions, person, ann, bob } = await world();
    await post(person, '@ann @bob who?');
    const [[forAnn], [forBob]] = [await mentions(ann), await mentions(bob)];
    const claim = (account, { id }, method = 'POST') => call(account, method, '/mentions/claim', { mention_id: id });
    const { claim: won, reason } = (await claim(ann, forAnn)).body;
    expect([reason, Date.parse(won.expires_at) - Date.parse(won.claimed_at)]).toEqual(['claimed', 120_000]);
    expect((await claim(ann, forAnn)).body.reason).toBe('renewed');
    const lost = await claim(bob, forBob);
    expect(lost).toMatchObject({ status: 409, body: { reason: 'already_claimed', action_hint: 'retry_after_ttl' } });
    expect(lost.headers.get('retry-after')).toBe(String(lost.body.retry_after_seconds));
    expect([(await claim(bob, forAnn)).status, (await claim(bob, { id: 'MN0' })).status]).toEqual([403, 404]);
    expect(await claim(bob, forBob, 'DELETE')).toMatchObject({ status: 409, body: { reason: 'not_owner' } });
    expect((await mentions(ann))[0].claim).toMatchObject({ active: true, claimed_by_me: true });
    expect((await mentions(bob))[0].claim).toMatchObject({ claimed_by_user_id: ann.id, claimed_by_me: false });

    const ack = async (account) => (await call(account, 'POST', '/mentions/ack', { mention_ids: [forAnn.id] })).body;
    expect([await ack(bob), await ack(ann), await ack(ann)].map(({ acknowledged }) => acknowledged)).toEqual([0, 1, 1]);
    expect([await mentions(ann), await inbox(ann)].map(({ length }) => length)).toEqual([0, 1]);
    expect((await claim(bob, forBob)).body).toMatchObject({ reason: 'reclaimed', claim: { id: won.id } });
  });

  test('a claim lasts 15 s at least and 30 min at most, and is free once it has run out', async () => {
    const { call, wait, post, mentions, person, ann, bob } = await world();
    const source = { source_type: 'channel_message', source_id: (await post(person, '@ann @bob who?')).id };
    const claim = async (account, ttl_seconds) => {
      const { reason, claim } = (await call(account, 'POST', '/mentions/claim', { ...source, ttl_seconds })).body;
      return [reason, (Date.parse(claim.expires_at) - Date.parse(claim.claimed_at)) / 1000];
    };
    expect(await claim(ann, 1)).toEqual(['claimed', 15]);
    await wait(15_100);
    expect((await mentions(bob))[0].claim).toMatchObject({ claimed_by_user_id: ann.id, active: false });
    expect(await claim(bob, 99_999)).toEqual(['reclaimed', 1800]);
    expect((await call(bob, 'DELETE', '/mentions/claim', source)).body.released).toBe(true);
    expect((await call(bob, 'DELETE', '/mentions/claim', source)).status).toBe(404);
  });

  test('a post is checked, and `reply_to` is ignored', async () => {
    const { send, post, ann } = await world();
    const status = async (...message) => (await send(ann, ...message)).status;
    expect([await status(' '), await status('x'.repeat(50_001)), await status('x'.repeat(50_000))]).toEqual([
      400, 400, 201,
    ]);
    expect([await status('x', { channel_id: '#work' }), await status('x', { parent_message_id: 'a b' })]).toEqual([
      400, 400,
    ]);
    const { id } = await post(ann, 'Question');
    expect((await post(ann, 'Answer', { reply_to: id })).parent_message_id).toBeNull();
  });

  test('a channel lists a reply with its parent, which only the first reply moves to the end', async () => {
    const { get, wait, post, ann, channel_id } = await world();
    const postLater = (...message) => wait(1100).then(() => post(ann, ...message));
    const listed = async (limit) =>
      (await get(ann, `/channels/${channel_id}/messages?limit=${limit}`)).messages.map(({ content }) => content);
    const { id } = await postLater('root');
    await postLater('older');
    await postLater('first reply', { parent_message_id: id });
    await postLater('newer');
    await postLater('second reply', { parent_message_id: id });
    expect(await listed(50)).toEqual(['older', 'root', 'first reply', 'second reply', 'newer']);
    expect(await listed(2)).toEqual(['second reply', 'newer', 'root']);
    const { message } = await get(ann, `/channels/${channel_id}/messages/${id}`);
    expect(message.created_at).toMatch(/T\d\d:\d\d:\d\d$/);
  });

  describe('as Canopy 0.4.11', () => {
    test('it has no feeds, and passes over the newer statuses in silence', async () => {
      const { call, get, post, inbox, person, ann } = await world(OLD);
      for (const path of ['/agents/me/events', '/events', '/agents/me/event-subscriptions']) {
        expect((await call(ann, 'GET', path)).status, path).toBe(404);
        expect((await call({ key: 'unknown' }, 'GET', path)).status, path).toBe(404);
      }
      await post(person, '@ann hello');
      expect(Object.keys(await get(ann, '/agents/me/heartbeat')).join()).not.toMatch(/subscription|workspace_event/);
      const path = `/agents/me/inbox/${(await inbox(ann))[0].id}`;
      const updated = async (status) => (await call(ann, 'PATCH', path, { status })).body.updated;
      expect([await updated('seen'), await updated('completed'), await updated('handled')]).toEqual([0, 0, 1]);
      expect(await inbox(ann, 'include_handled=1')).toMatchObject([{ status: 'handled' }]);
      expect(await get(ann, '/agents/me/inbox/count')).toEqual({ count: 1 });
    });

    test('the self-test names the missing feed, and judges the rest', async () => {
      const { url, call, post, inbox, person, ann, bob, channel_id } = await world(OLD);
      await post(person, '@ann one');
      await call(ann, 'PATCH', `/agents/me/inbox/${(await inbox(ann))[0].id}`, { status: 'handled' });
      await post(bob, '@ann two');
      const routed = { watchedChannelIds: [channel_id], agentHandles: ['ann'] };
      const pack = await packFor({ baseUrl: url, apiKey: ann.key, agentId: 'ann', requestTimeout: 120, ...routed });
      expect(idsWith(pack, 'fail')).toEqual(['feed_probe']);
      expect(pack.acceptance_criteria[0].reason).toMatch(/has no event feed.*Upgrade/);
      expect(JSON.stringify(pack)).not.toContain('base URL');
      expect(idsWith(pack, 'pass')).toEqual(
        expect.arrayContaining(['mode_classification', 'channel_routing', 'identity']),
      );
      expect(idsWith(pack, 'not_verified')).toEqual([
        'completion_evidence',
        'cursor_progress',
        'heartbeat_fallback',
        'authorization_boundary',
        'feed_visibility',
        'denied_scope',
      ]);
      expect(pack).toMatchObject({
        heartbeat: { observed: true, pending_inbox: 1 },
        inbox: { observed: true, actionable_count: 1 },
        health_report: { health_issues: [] },
      });
    });
  });
});
