import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { MAX_HOSTS } from '../../harness/runtime/refused-hosts.ts';
import { serve, sh } from './contract.ts';
import { openEnvironment } from './support.ts';

/** Every connection in these tests goes to the proxy that the target was told of. */
async function openProxy() {
  const { environment, runtime } = await openEnvironment();
  const port = Number(new URL((await sh(environment, 'printf %s "$HTTPS_PROXY"')).stdout).port);
  const send = (method, path, body = undefined) =>
    request({ host: '127.0.0.1', port, method, path, agent: false }).end(body);
  return {
    environment,
    runtime,
    port,
    post: async (url, body = undefined) => (await once(send('POST', url, body), 'response'))[0],
    tunnel: (authority) => once(send('CONNECT', authority), 'connect'),
  };
}

test('refuses other hosts, and records each name once with nothing else of the URL', async () => {
  const { runtime, post, tunnel } = await openProxy();
  expect((await post('http://user:secret@B.invalid/path?key=secret')).statusCode).toBe(403);
  for (const authority of ['a.invalid:443', 'b.invalid:8443'])
    expect((await tunnel(authority))[0].statusCode).toBe(403);
  expect(await runtime.refusedHosts()).toEqual(['a.invalid', 'b.invalid']);
});

test('forwards to a fake only while it is exposed', async () => {
  const { environment, runtime, post, tunnel } = await openProxy();
  const fake = await serve(async (incoming, response) => response.end(`${incoming.url} ${await text(incoming)}`));
  const url = `http://127.0.0.1:${fake.port}/v1?q=1`;
  expect((await post(url)).statusCode).toBe(403);

  await environment.expose(fake);
  expect(await text(await post(url, 'body'))).toBe('/v1?q=1 body');
  const [, socket] = await tunnel(`localhost:${fake.port}`);
  socket.write('GET /tunnelled HTTP/1.0\r\n\r\n');
  expect(await text(socket)).toContain('/tunnelled');
  expect((await post(`http://other.invalid:${fake.port}/`)).statusCode).toBe(403);

  await environment.close();
  expect((await post(url)).statusCode).toBe(403);
  expect(await runtime.refusedHosts()).toEqual(['127.0.0.1', 'other.invalid']);
});

test('streams a held reply, and drops it when the target does', async () => {
  const { environment, post } = await openProxy();
  let dropped;
  const fake = await serve((_incoming, response) => {
    dropped = once(response, 'close');
    response.write('first');
  });
  const reply = await post(await environment.expose(fake));
  expect(String((await once(reply, 'data'))[0])).toBe('first');
  reply.destroy();
  await dropped;
});

test('passes a broken stream on as broken', async () => {
  const { environment, post } = await openProxy();
  const fake = await serve((_incoming, response) => response.write('first', () => response.destroy()));
  await expect(post(await environment.expose(fake)).then(text)).rejects.toThrow();
});

test('survives malformed requests, and keeps a bounded list', async () => {
  const { runtime, port, post, tunnel } = await openProxy();
  for (const bytes of ['\x16\x03\x01 not HTTP', 'CONNECT :::: HTTP/1.1\r\n\r\n', 'GET / HTTP/1.0\r\n\r\n']) {
    expect(await text(connect(port, '127.0.0.1').end(bytes))).toMatch(/^HTTP\/1.1 40[03]/);
  }
  await post(`http://${'x'.repeat(5000)}.invalid/`);
  for (let index = 0; index < MAX_HOSTS + 5; index++) (await tunnel(`h${index}.invalid:443`))[1].destroy();
  const hosts = await runtime.refusedHosts();
  expect(hosts).toHaveLength(MAX_HOSTS);
  expect(Math.max(...hosts.map((host) => host.length))).toBe(253);
});
