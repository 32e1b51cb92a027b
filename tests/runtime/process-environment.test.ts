import { existsSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterEach, expect, test, vi } from 'vitest';
import { HarnessError } from '../../harness/base/errors.ts';
import { failedStart } from '../../harness/runtime/process/local-process.ts';
import { run, sh } from './contract.ts';
import { openEnvironment } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

async function environmentIn(model, options = undefined) {
  const { environment } = await openEnvironment(model);
  const { stdout } = await run(environment, ['env'], options);
  return { environment, env: Object.fromEntries(stdout.match(/.+/g).map((line) => line.split(/=(.*)/, 2))) };
}

function stubUsersSettings() {
  vi.stubEnv('OPENAI_API_KEY', 'users-own-key');
  vi.stubEnv('SSH_AUTH_SOCK', '/users-own/agent');
  vi.stubEnv('XDG_CONFIG_HOME', '/users-own/config');
  vi.stubEnv('NODE_OPTIONS', '--require /users-own/hook');
  vi.stubEnv('https_proxy', 'http://users-own.invalid:3128');
  vi.stubEnv('no_proxy', 'users-own.invalid');
  vi.stubEnv('SSL_CERT_FILE', '/users-own/ca.pem');
  vi.stubEnv('TZ', 'Asia/Tokyo');
}

test("scripted mode passes on none of the user's secrets, folders or proxies", async () => {
  stubUsersSettings();
  const { environment, env } = await environmentIn('scripted');
  expect(JSON.stringify(env)).not.toMatch(/users-own|VITEST/);
  expect(env).toMatchObject({ PATH: process.env.PATH, TZ: 'Asia/Tokyo', no_proxy: env.NO_PROXY });
  expect(env.NO_PROXY.split(',')).toEqual(expect.arrayContaining(['127.0.0.1', 'localhost']));
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY']) {
    expect(env[name]).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect(env[name.toLowerCase()]).toBe(env[name]);
  }
  for (const name of ['CONFIG', 'CACHE', 'DATA', 'STATE']) {
    expect(env[`XDG_${name}_HOME`]).toContain(`${environment.paths.home}/`);
    expect(existsSync(env[`XDG_${name}_HOME`])).toBe(true);
  }
});

test("live mode passes on the user's proxy and CA settings, and still no secret", async () => {
  stubUsersSettings();
  vi.stubEnv('HTTP_PROXY', undefined);
  const { env } = await environmentIn('live');
  const passed = Object.keys(env).filter((name) => env[name].includes('users-own'));
  expect(passed.sort()).toEqual(['NO_PROXY', 'SSL_CERT_FILE', 'https_proxy', 'no_proxy']);
  expect(env.no_proxy).toContain('127.0.0.1');
  expect(env.HTTP_PROXY).toBeUndefined();
});

test("the command is looked up on the target's PATH", async () => {
  const { environment } = await openEnvironment();
  await environment.files.write(`${environment.paths.home}/bin/tool`, '#!/bin/sh\necho found', { mode: 0o755 });
  expect((await run(environment, ['tool'], { env: { PATH: `${environment.paths.home}/bin` } })).stdout).toBe('found\n');
});

test('a program started through tsx, which listens on a socket in TMPDIR, runs', async () => {
  const { environment } = await openEnvironment();
  const tsx = fileURLToPath(new URL('../../node_modules/.bin/tsx', import.meta.url));
  await environment.files.write(`${environment.paths.start}/agent.ts`, "console.log('up' as string);");
  expect(await run(environment, [tsx, 'agent.ts'])).toMatchObject({ stdout: 'up\n', code: 0 });
});

test("HOME and TMPDIR leave room for a socket's name", async () => {
  const { paths } = (await openEnvironment()).environment;
  for (const folder of [paths.home, paths.temp]) expect(Buffer.byteLength(folder) + 35).toBeLessThanOrEqual(103);
});

test('a missing folder or a NUL in an argument is a failed start, not a crash', async () => {
  const { environment } = await openEnvironment();
  const missing = await sh(environment, 'true', { cwd: `${environment.paths.home}/missing` });
  expect(missing).toMatchObject({ code: 126, stderr: expect.stringContaining('no such folder') });
  expect((await run(environment, ['echo', 'a\0b'])).code).toBe(126);
});

test.each(['EMFILE', 'ENOMEM', 'EAGAIN'])("%s is the machine's failure, not the target's", (code) => {
  expect(() => failedStart('agent', '/', Object.assign(new Error(code), { code }))).toThrow(HarnessError);
});

test('a write outside the environment, or to a FIFO, is refused', async () => {
  const { environment, reaper } = await openEnvironment();
  await expect(environment.files.write(`${environment.paths.home}/../../stray`, 'x')).rejects.toThrow(
    'not in the environment',
  );
  expect(existsSync(`${reaper.scratch.inside}/stray`)).toBe(false);
  await sh(environment, 'mkfifo ~/fifo');
  await expect(environment.files.write(`${environment.paths.home}/fifo`, 'x')).rejects.toThrow(HarnessError);
});

test('closing leaves the scratch folders empty, and a late write does not refill them', async () => {
  const { environment, runtime, reaper } = await openEnvironment();
  await sh(environment, `touch ~/file '${environment.paths.outside}/file'`);
  await runtime.close();
  await expect(environment.files.write(`${environment.paths.home}/late`, 'x')).rejects.toThrow('closed');
  await expect(runtime.open('late')).rejects.toThrow('closed');
  expect(Object.values(reaper.scratch).flatMap((folder) => readdirSync(folder))).toEqual([]);
});
