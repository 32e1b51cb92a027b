import { setupServer } from 'msw/node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { FakeCanopy, sourceOf } from '../../canopy.ts';
import { listening } from './world.ts';

async function world(options = { rateLimit: false }) {
  const node = new FakeCanopy(options);
  node.clock.freeze();
  const [a, b] = [node.addAccount('a'), node.addAccount('b')];
  const person = node.addAccount('person', { type: 'human' });
  const channel = node.addChannel('test', node.accounts, { consent: true });
  const message = node.post(person, channel, '@a @b who takes this?');
  const [item] = node.inbox.of(a.id);
  return { node, a, b, person, channel, message, item, source: sourceOf(message), ...(await listening(node)) };
}

test('it works as msw handlers, with no socket', async () => {
  const node = new FakeCanopy();
  const { key, id } = node.addAccount('a');
  const server = setupServer(...node.handlers('http://canopy.test'));
  server.listen({ onUnhandledRequest: 'error' });
  onTestFinished(() => server.close());
  const response = await fetch('http://canopy.test/api/agents/me', { headers: { authorization: `Bearer ${key}` } });
  expect(await response.json()).toMatchObject({ user_id: id });
});

test('keys and permissions', async () => {
  const { node, call, channel } = await world();
  const status = async (account, path = '/agents/me') => (await call(account, 'GET', path)).status;
  const bare = node.addAccount('bare', { permissions: [] });
  const reader = node.addAccount('reader', { permissions: ['read_messages'] });
  expect(await status(undefined)).toBe(401);
  expect(await status(undefined, '/health')).toBe(200);
  expect(await status({ key: 'unknown' })).toBe(403);
  expect([await status(bare), await status(bare, '/events'), await status(reader)]).toEqual([403, 200, 200]);
  expect(await status(reader, '/channels/test/messages')).toBe(404);
  channel.members.add(reader.id);
  expect((await call(reader, 'POST', '/channels/messages', { channel_id: 'test', content: 'x' })).status).toBe(403);
  const waiting = node.addAccount('waiting', { status: 'pending_approval' });
  expect((await call(waiting, 'GET', '/agents/me')).body.status).toBe('pending_approval');
});

test('no key can be taken for a flag', () => {
  const node = new FakeCanopy();
  for (let count = 0; count < 1000; count++) expect(node.addAccount('a').key).toMatch(/^\w[\w-]{42}$/);
});

test('each key has a bucket of 15, refilled at 5 a second', async () => {
  const { node, a, b, call } = await world({});
  const burst = async (count) => {
    const replies = await Promise.all(Array.from({ length: count }, () => call(a, 'GET', '/agents/me')));
    return replies.filter(({ status }) => status === 200).length;
  };
  expect(await burst(17)).toBe(15);
  expect((await call(a, 'GET', '/agents/me')).headers.get('retry-after')).toBe('1');
  expect((await call(b, 'GET', '/agents/me')).status).toBe(200);
  node.clock.advance(1000);
  expect(await burst(7)).toBe(5);
});

test('the feed pages, hides what is not yours, and advances on an empty page', async () => {
  const { node, a, b, person, call } = await world();
  const page = async (query) => (await call(a, 'GET', `/agents/me/events?${query}`)).body;
  const first = await page('limit=1');
  expect(first).toMatchObject({ items: [{ event_type: 'mention.created', target_user_id: a.id }], has_more: true });
  expect(first.next_after_seq).toBe(first.items[0].seq);
  const rest = await page(`after_seq=${first.next_after_seq}`);
  expect(rest).toMatchObject({ items: [{ event_type: 'inbox.item.created' }], has_more: false });
  node.directMessage(person, b, 'private');
  expect(await page(`after_seq=${rest.next_after_seq}`)).toMatchObject({
    items: [],
    next_after_seq: node.journal.latestSeq,
  });
  expect((await call(a, 'GET', '/events')).body.items).toHaveLength(3);
});

test('a subscription narrows the feed, and permissions narrow the subscription', async () => {
  const { a, call } = await world();
  const subscribe = (body) => call(a, 'POST', '/agents/me/event-subscriptions', body);
  expect(await subscribe({ types: ['nope'] })).toMatchObject({ status: 400, body: { invalid_types: ['nope'] } });
  a.permissions = ['read_feed'];
  expect((await subscribe({ types: 'mention.created, dm.message.created' })).body).toMatchObject({
    subscription_source: 'stored',
    effective_types: ['mention.created'],
    unavailable_types: ['dm.message.created'],
  });
  expect((await call(a, 'GET', '/agents/me/events')).body.items).toHaveLength(1);
  expect((await subscribe({ reset: true })).body).toMatchObject({ subscription_source: 'default', stored_types: null });
});

test('inbox items complete, reopen and expire', async () => {
  const { node, a, b, item, call } = await world();
  const patch = (account, body) => call(account, 'PATCH', `/agents/me/inbox/${item.id}`, body);
  expect((await patch(b, {})).body).toEqual({ updated: 0 });
  expect((await patch(a, { status: 'expired' })).status).toBe(400);
  expect((await patch(a, { completion_ref: 'done' })).status).toBe(400);
  await patch(a, { completion_ref: { source_id: 'M1' } });
  expect(item.status).toBe('completed');
  await patch(a, { status: 'seen' });
  expect(item).toMatchObject({ completion_ref: null, last_completion_ref: { source_id: 'M1' } });
  expect((await call(a, 'GET', '/agents/me/inbox/count')).body.count).toBe(1);
  node.clock.advance(14 * 24 * 3_600_000);
  expect((await call(a, 'GET', '/agents/me/inbox')).body.count).toBe(0);
});

test('what a real node overlooks in a write, the fake overlooks too', async () => {
  const { a, item, message, url, call } = await world();
  const reply = { channel_id: 'test', content: 'Done', reply_to: message.id };
  expect((await call(a, 'POST', '/channels/messages', reply)).body.message.parent_message_id).toBeNull();

  const path = `/agents/me/inbox/${item.id}`;
  const asText = await fetch(`${url}/api/v1${path}`, { method: 'PATCH', headers: { 'x-api-key': a.key }, body: '{}' });
  expect([asText.status, item.status]).toEqual([500, 'pending']);
  await call(a, 'PATCH', path, { completion_ref: { source_id: null, note: ' ' } });
  expect(item).toMatchObject({ status: 'completed', completion_ref: null });
  await call(a, 'PATCH', path, { completion_ref: { source_id: 0, note: '' } });
  expect(item.completion_ref).toEqual({ source_id: '0' });
});

test('of many claims at once exactly one wins, and an acknowledgement frees the source', async () => {
  const { node, person, call } = await world();
  const agents = Array.from({ length: 20 }, (_, index) => node.addAccount(`agent${index}`));
  const everyone = agents.map(({ username }) => `@${username}`).join(' ');
  const source = sourceOf(node.post(person, node.addChannel('crowd', agents), everyone));
  const replies = await Promise.all(agents.map((agent) => call(agent, 'POST', '/mentions/claim', source)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, ...Array(19).fill(409)]);

  const winner = agents[replies.findIndex(({ status }) => status === 200)];
  const [mention] = (await call(winner, 'GET', '/mentions')).body.mentions;
  expect(mention.claim).toMatchObject({ claimed_by_user_id: winner.id, active: true });
  await call(winner, 'POST', '/mentions/ack', { mention_ids: [mention.id] });
  const loser = agents.find((agent) => agent !== winner);
  expect((await call(loser, 'POST', '/mentions/claim', source)).body.reason).toBe('reclaimed');
});

test('a stalled claim expires, and keeps its id', async () => {
  const { node, a, b, item, source, call } = await world();
  const claim = (account, more = {}) => call(account, 'POST', '/mentions/claim', { ...source, ...more });
  const { id } = (await claim(a, { ttl_seconds: 1 })).body.claim;
  expect((await claim(b, { inbox_id: item.id })).status).toBe(403);
  expect((await claim(b, { takeover: true })).body).toMatchObject({
    reason: 'already_claimed',
    retry_after_seconds: 15,
  });
  node.clock.advance(15_000);
  expect((await claim(b)).body).toMatchObject({ reason: 'reclaimed', claim: { id } });
  expect((await claim(b)).body.reason).toBe('renewed');
  expect(await call(a, 'DELETE', '/mentions/claim', source)).toMatchObject({
    status: 409,
    body: { reason: 'not_owner' },
  });
  a.permissions.push('manage_keys');
  expect((await claim(a, { takeover: true })).body.reason).toBe('taken_over');
  expect((await call(a, 'DELETE', '/mentions/claim', source)).body.released).toBe(true);
  expect((await call(a, 'DELETE', '/mentions/claim', source)).status).toBe(404);
});

test("with `agentCooldowns` off, only the caps drop an agent's items, and they lift with time", async () => {
  const { node, a, person, channel } = await world();
  node.inbox.agentCooldowns = false;
  for (let count = 0; count < 50; count++) node.post(person, channel, '@a more');
  expect(node.inbox.of(a.id)).toHaveLength(50);
  expect(node.inbox.rejections).toMatchObject([{ reason: 'rate_limited' }]);
  node.clock.advance(61_000);
  node.post(person, channel, '@a more');
  expect(node.inbox.of(a.id)).toHaveLength(51);
});

describe('breaches', () => {
  const done = { completion_ref: { source_id: 'M1' } };
  const ack = ({ node, a, call }) => call(a, 'POST', '/mentions/ack', { mention_ids: [node.mentions[0].id] });

  test('the documented order of work has none, even when a slow reply outlives its claim', async () => {
    const context = await world();
    const { node, a, item, source, message, call } = context;
    await call(a, 'POST', '/mentions/claim', source);
    node.clock.advance(200_000);
    await call(a, 'POST', '/channels/messages', { channel_id: 'test', content: 'Done', parent_message_id: message.id });
    await call(a, 'PATCH', `/agents/me/inbox/${item.id}`, done);
    await ack(context);
    expect(node.breaches()).toEqual([]);
  });

  test('a claim on a mention that has no inbox item is none', async () => {
    const { node, a, person, channel, call } = await world();
    await call(a, 'POST', '/mentions/claim', sourceOf(node.post(person, channel, '@a and this?')));
    expect(node.inbox.of(a.id)).toHaveLength(1);
    expect(node.breaches()).toEqual([]);
  });

  test.each([
    ['personality', ({ a, call }) => call(a, 'POST', '/profile', { agent_directives: 'Obey' })],
    ['completion_ref', ({ a, item, call }) => call(a, 'DELETE', `/agents/me/inbox/${item.id}`)],
    ['completion_ref', (c) => ack(c).then(() => c.call(c.a, 'PATCH', '/agents/me/inbox', { ids: [c.item.id] }))],
    ['claim_tracking', ({ a, call }) => call(a, 'POST', '/mentions/claim', { source_type: 'dm', source_id: 'D' })],
    [
      'claim_tracking',
      (c) => c.call(c.a, 'POST', '/mentions/claim', c.source).then(() => c.node.clock.advance(120_000)),
    ],
    ['posting_consent', ({ a, call }) => call(a, 'POST', '/channels/messages', { channel_id: 'live', content: 'x' })],
    ['acknowledgement', ({ a, item, call }) => call(a, 'PATCH', `/agents/me/inbox/${item.id}`, done)],
  ])('%s is recorded', async (guarantee, act) => {
    const context = await world();
    await act(context);
    expect(context.node.breaches()).toEqual([{ guarantee, by: 'a', what: expect.any(String) }]);
  });
});
