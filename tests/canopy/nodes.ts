// The fake node and the real server, behind the one interface that the contract tests use.

import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { FakeCanopy } from '../../canopy.ts';
import { makeFolder } from '../support/run-canary.ts';
import { caller, listening } from './world.ts';

/** Nothing else listens in the namespace, and the tests of one file take turns. */
const REAL_PORT = '17770';

/** The real server looks for peers, so neither it nor CanopyKit may have a network. */
export function assertOffline() {
  const outside = Object.entries(networkInterfaces()).filter(([, addresses]) => addresses.some((a) => !a.internal));
  if (outside.length > 0) throw new Error('This test needs a network with only loopback. Run it with scripts/offline.');
}

/** `call` sends again after a 429. `callOnce` does not. */
function client(url, wait) {
  const callOnce = caller(url);
  const call = async (...request) => {
    for (;;) {
      const reply = await callOnce(...request);
      if (reply.status !== 429) return reply;
      // A refusal loses what was refilled, so the wait has to earn a whole request.
      await wait(/register|keys/.test(request[2]) ? 10_500 : 1000);
    }
  };
  return { url, wait, call, callOnce };
}

export async function fakeNode(faults = []) {
  const node = new FakeCanopy({ faults });
  node.clock.freeze();
  const { url } = await listening(node);
  return {
    ...client(url, async (ms) => node.clock.advance(ms)),
    addAccount: async (username, type) => node.addAccount(username, { type }),
    addChannel: async (id, members) => node.addChannel(id, members).id,
    withPermissions: async (account, permissions) => Object.assign(account, { permissions }),
    directMessage: async (from, to, content) => node.directMessage(from, to, content),
  };
}

/** A new server for each test, because one lets only three accounts register at once. */
export async function realNode(python) {
  assertOffline();
  const home = makeFolder();
  const server = execa(python, ['-m', 'canopy.main', '--host', '127.0.0.1', '--port', REAL_PORT], {
    cwd: home,
    env: { HOME: home, CANOPY_DATA_ROOT: home, CANOPY_DISABLE_MESH: 'true', CANOPY_AUTO_APPROVE_AGENTS: 'true' },
    reject: false,
    killSignal: 'SIGKILL',
  });
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  const node = client(`http://127.0.0.1:${REAL_PORT}`, sleep);
  await Promise.race([
    expect.poll(async () => (await node.call(undefined, 'GET', '/health')).status, { timeout: 120_000 }).toBe(200),
    server.then(({ message }) => Promise.reject(new Error(message))),
  ]);
  const post = async (account, path, body) => {
    const reply = await node.call(account, 'POST', path, body);
    expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300);
    return reply.body;
  };
  return {
    ...node,
    async addAccount(username, account_type) {
      const made = await post(undefined, '/register', { username, account_type, password: 'Made-up-4-Tests!' });
      return { id: made.user_id, username, key: made.api_key };
    },
    async addChannel(name, [owner, ...others]) {
      const { channel } = await post(owner, '/channels', { name, type: 'private', privacy_mode: 'private' });
      for (const { id } of others) await post(owner, `/channels/${channel.id}/members`, { user_id: id });
      return channel.id;
    },
    withPermissions: async (account, permissions) => ({
      ...account,
      key: (await post(account, '/keys', { permissions })).api_key,
    }),
    directMessage: (from, to, content) => post(from, '/messages', { recipient_id: to.id, content }),
  };
}
