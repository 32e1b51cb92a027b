import { createHash, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { connect } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { substitute } from '../../harness/fakes/discord/swap/substitute.ts';
import { serveTlsProxy } from '../../harness/fakes/discord/swap/tls-proxy.ts';
import { createTestAuthority, realAnchor } from '../../harness/fakes/discord/swap/trust-anchor.ts';
import { startFake } from './client.ts';

const API = 'https://discord.com/api/v10';
const program = (...parts) => Buffer.concat(['\x7fELF', ...parts, 'end'].map((part) => Buffer.from(part)));
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

async function swap(original, discord, more = {}) {
  const done = await substitute(original, {
    port: discord.port,
    expose: async ({ port }) => `http://127.0.0.1:${port}`,
    ...more,
  });
  onTestFinished(() => done.close());
  return done;
}

async function tunnel(port, path) {
  const [response, socket] = await once(request({ host: '127.0.0.1', port, method: 'CONNECT', path }).end(), 'connect');
  onTestFinished(() => socket.destroy());
  return { status: response.statusCode, socket };
}

test('the trust anchor is swapped in a copy, and nothing else is', async () => {
  const original = program(API, realAnchor(), realAnchor());
  const before = sha256(original);
  const done = await swap(original, await startFake());
  const at = original.indexOf(realAnchor());
  expect(done).toMatchObject({ swap: 'trust-anchor', sha256: { original: before, copy: sha256(done.program) } });
  expect(done.program.includes(realAnchor())).toBe(false);
  expect(done.program).toEqual(program(API, ...Array(2).fill(done.program.subarray(at, at + 97))));
  expect(sha256(original)).toBe(before);
});

test("a client that trusts the test authority reaches the fake under Discord's name, and no other name", async () => {
  const discord = await startFake();
  const { ca, cert, key, point } = await createTestAuthority('discord.com');
  expect(new X509Certificate(ca).subject).toBe('C=US\nO=Internet Security Research Group\nCN=ISRG Root X2');
  expect(new X509Certificate(ca).raw.includes(point)).toBe(true);
  const refused = [];
  const proxy = await serveTlsProxy({
    host: 'discord.com',
    cert,
    key,
    port: discord.port,
    onRefused: (host) => refused.push(host),
  });
  onTestFinished(() => proxy.close());

  const secure = connect({
    socket: (await tunnel(proxy.port, 'discord.com:443')).socket,
    servername: 'discord.com',
    ca,
  });
  secure.write('GET /api/v10/gateway HTTP/1.1\r\nHost: discord.com\r\nConnection: close\r\n\r\n');
  expect(await text(secure)).toContain(`{"url":"ws://127.0.0.1:${discord.port}"}`);
  expect((await tunnel(proxy.port, 'other.invalid:443')).status).toBe(403);
  expect(refused).toEqual(['other.invalid']);
});

test('without the anchor, each URL is swapped for one that the fake answers', async () => {
  const discord = await startFake();
  const original = program(`${API}/gateway\0`, `${API}/users\0`);
  const done = await swap(original, discord);
  expect([done.swap, done.program.length, done.program.includes(API)]).toEqual(['url', original.length, false]);
  const url = done.program.toString('latin1').slice(4).split('\0')[0];
  expect(url.startsWith(`${discord.origin}/`)).toBe(true);
  expect(await (await fetch(url)).json()).toEqual({ url: `ws://127.0.0.1:${discord.port}` });
});

test('a program that neither swap fits is refused with both reasons', async () => {
  await expect(swap(program('#!/bin/sh'), await startFake())).rejects.toMatchObject({
    name: 'HarnessError',
    message: expect.stringMatching(/public key of ISRG Root X2, and it does not hold the text https/),
  });
});
