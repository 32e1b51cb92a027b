import { afterAll, expect, test, vi } from 'vitest';
import { HarnessError } from '../../harness/base/errors.ts';
import { Watch } from '../../harness/cli/rollout/watch.ts';

vi.useFakeTimers({ toFake: ['performance', 'setInterval'] });
vi.mock('node:timers/promises', () => ({ setTimeout: async (ms) => void vi.advanceTimersByTime(ms) }));
afterAll(() => void vi.useRealTimers());

function snapshot(restartCount, image = 'bot:2') {
  const lastState = { terminated: { exitCode: 137 } };
  const container = { name: 'openab', restartCount, state: { running: {} }, lastState };
  return { image, pods: [{ metadata: { name: 'pod', uid: 'u' }, status: { containerStatuses: [container] } }] };
}

/** Gives each answer in turn, and then the last one again. */
const answering = (answers) => async () => {
  const answer = answers.length > 1 ? answers.shift() : answers[0];
  if (answer instanceof Error) throw answer;
  return answer;
};
const dropped = (count) => Array(count).fill(new HarnessError('dropped'));

function watching(looks, logs = ['']) {
  const deployment = { look: answering(looks), kubectl: { run: answering(logs) } };
  return new Watch(deployment, 'bot:2', { u: { openab: 3 } }).until(() => true, 0);
}

test('it halts on a new restart or on another image, and not on an old restart', async () => {
  await expect(watching([snapshot(4)])).rejects.toThrow('exited with code 137');
  await expect(watching([snapshot(3, 'bot:9')])).rejects.toThrow('Something else has set the image');
  expect(await watching([snapshot(3)])).toBe(true);
});

test('it outlasts a cluster that is away for 20 s, but not one that stays away', async () => {
  expect(await watching([...dropped(20), snapshot(3)])).toBe(true);
  await expect(watching(dropped(1))).rejects.toThrow('dropped');
});

test("a crash has its last words, also when the node's first answers lack them", async () => {
  const logs = [...dropped(2), 'unable to retrieve container logs for x', '', 'no such key'];
  await expect(watching([snapshot(4)], logs)).rejects.toMatchObject({ verdict: { proof: [{ text: 'no such key' }] } });
});
