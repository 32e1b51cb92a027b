import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { fail } from '../../harness/evidence/verdict.ts';
import { awaitReady, verdictIfExited } from '../../harness/layers/openclaw/gateway/readiness.ts';
import { freePort } from '../../harness/runtime/ports.ts';
import { startFakeGateway } from '../../openclaw.ts';

/** Longer than the test's own limit, so a wait that runs to its end fails the test. */
const FOR_EVER_MS = 3_600_000;

test('a port for later use is none that the system hands out, and is given only once', async () => {
  const ports = await Promise.all(Array.from({ length: 300 }, freePort));
  expect(Math.max(...ports)).toBeLessThan(32_768);
  expect(new Set(ports).size).toBe(ports.length);
});

test('a gateway that dies while /readyz is unanswered is not waited for', async () => {
  let verdict;
  const server = createServer((socket) => {
    onTestFinished(() => void socket.destroy());
    verdict = fail('It exited.', '');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const context = { target: { timeouts: { startup: FOR_EVER_MS } } };
  await expect(awaitReady(context, server.address().port, async () => verdict, '')).rejects.toMatchObject({
    verdict: { reason: 'It exited.' },
  });
});

test('a gateway that still answers is not waited for either', async () => {
  const { url, close } = await startFakeGateway();
  onTestFinished(close);
  expect(await verdictIfExited({ url, death: async () => undefined }, FOR_EVER_MS)).toBeUndefined();
});
