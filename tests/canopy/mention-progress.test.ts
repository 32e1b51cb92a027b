import { expect, test } from 'vitest';
import { FakeCanopy, sourceOf } from '../../canopy.ts';
import { MentionProgress } from '../../harness/layers/canopy/mention-progress.ts';
import { defaultSteps } from '../../harness/layers/canopy/runtime-command.ts';
import { listening } from './world.ts';

async function world(does) {
  const node = new FakeCanopy({ rateLimit: false });
  const [agent, rival] = [node.addAccount('agent'), node.addAccount('rival')];
  const person = node.addAccount('person', { type: 'human' });
  const message = node.post(person, node.addChannel('test', node.accounts), '@agent @rival marker');
  const progress = new MentionProgress(node, does);
  const { call } = await listening(node);
  return { node, agent, rival, message, progress, call, missing: () => progress.missing(message, agent) };
}

test('a cursor has moved past a mention only when the feed delivered it, and the next poll starts beyond it', async () => {
  const { node, agent, message, progress, call, missing } = await world(['move-cursor']);
  const poll = (after) => call(agent, 'GET', `/agents/me/events?after_seq=${after}`);
  await poll(node.journal.latestSeq);
  expect(missing()).toEqual(['read', 'move-cursor']);
  await poll(0);
  const { body } = await poll(0);
  expect([missing(), progress.wakeOn(message, agent)]).toEqual([['move-cursor'], undefined]);
  await poll(body.next_after_seq);
  expect([missing(), progress.wakeOn(message, agent)]).toEqual([[], node.exchanges.at(-1)]);
});

test('a refused write neither marks nor claims', async () => {
  const { node, agent, rival, message, call, missing } = await world(['mark-seen', 'claim']);
  const [item] = (await call(agent, 'GET', '/agents/me/inbox')).body.items;
  const work = async (status) => {
    await call(agent, 'PATCH', `/agents/me/inbox/${item.id}`, { status });
    await call(agent, 'POST', '/mentions/claim', sourceOf(message));
  };
  await call(rival, 'POST', '/mentions/claim', sourceOf(message));
  await work('read');
  expect(missing()).toEqual(['mark-seen', 'claim']);
  node.clock.advance(120_000);
  await work('seen');
  expect(missing()).toEqual([]);
});

test.each([
  [undefined, 'claim,reply'],
  ['node my-canopykit run', 'claim,reply'],
  ['python canopykit/agent.py run', 'claim,reply'],
  ['canopykit run --config {config}', 'move-cursor'],
  [['/my tools/python', '-m', 'canopykit', 'run'], 'move-cursor'],
  ['"/my tools/canopykit"  run --mark-seen', 'move-cursor,mark-seen'],
])('%j is meant to %s', (command, steps) => {
  expect(defaultSteps(command).join()).toBe(steps);
});
