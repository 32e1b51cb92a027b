import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Changes, pollUntil, QUIET_MS, quietPeriod, settlesWithin, within } from '../../harness/base/wait.ts';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { Transcript } from '../../harness/evidence/transcript.ts';

test.for([
  ['quietPeriod', () => quietPeriod()],
  ['settlesWithin', () => settlesWithin(new Promise(() => {}), QUIET_MS)],
])('%s reads what arrived while we were too busy to listen', async ([, wait]) => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const ours = connect(server.address().port, '127.0.0.1');
  const [[theirs]] = await Promise.all([once(server, 'connection'), once(ours, 'connect')]);
  onTestFinished(() => {
    for (const socket of [ours, theirs]) socket.destroy();
    server.close();
  });
  let heard = '';
  ours.on('data', (chunk) => {
    heard += chunk;
  });

  const waiting = wait();
  theirs.write('late');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, QUIET_MS + 50);
  await waiting;

  expect(heard).toBe('late');
});

test('time during which we were not running counts against no limit, and is in no transcript', async () => {
  const limitMs = 1000;
  const transcript = new Transcript('suspended.jsonl', new Redactor());
  const changes = new Changes();
  let answered = false;
  const answer = Promise.resolve().then(async () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, limitMs + 200);
    // The target was suspended too, so it still has some of its work to do.
    await delay(100);
    answered = true;
    changes.notify();
    return true;
  });

  const waits = [
    settlesWithin(answer, limitMs),
    pollUntil(async () => answered, limitMs),
    changes.until(() => answered, limitMs),
    within(limitMs, answer),
  ];
  expect(await Promise.all(waits)).toEqual([true, true, true, true]);
  expect(transcript.add('canary', 'answered').ms).toBeLessThan(limitMs);
});
