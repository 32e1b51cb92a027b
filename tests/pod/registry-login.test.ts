import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findRegistryLogin } from '../../harness/runtime/docker/registry-login.ts';
import { makeFolder } from '../support/run-canary.ts';

const HUB = 'https://index.docker.io/v1/';
const auth = (text) => ({ auth: btoa(text) });
const HELPER = `#!/bin/sh
case $(cat) in
  ghcr.io) echo '{"Username":"helped","Secret":"made-up"}' ;;
  token.test) echo '{"Username":"<token>","Secret":"made-up"}' ;;
  *) echo 'credentials not found in native keychain'; exit 1 ;;
esac`;

function find(registry, config, { kind = 'docker', files = {}, env = {} } = {}) {
  const text = `\uFEFF${JSON.stringify(config, null, 2).replaceAll('\n', '\r\n')}`;
  const HOME = makeFolder({ '.docker/config.json': text, 'docker-credential-test': HELPER, ...files });
  chmodSync(`${HOME}/docker-credential-test`, 0o755);
  const variables = { HOME, XDG_RUNTIME_DIR: `${HOME}/run`, PATH: `${HOME}:${process.env.PATH}`, ...env };
  return findRegistryLogin(kind, registry, variables, 60_000);
}

test.for([
  ['ghcr.io', { auths: { 'ghcr.io': auth('me:a:b') } }, { username: 'me', password: 'a:b' }],
  [
    'ghcr.io',
    { auths: { 'https://GHCR.io/v2/': { username: 'me', password: 'p' } } },
    { username: 'me', password: 'p' },
  ],
  [undefined, { auths: { [HUB]: auth('me:p') } }, { username: 'me', password: 'p' }],
  [undefined, { auths: { 'docker.io': auth('me:p') } }, { username: 'me', password: 'p' }],
  ['ghcr.io', { auths: { 'ghcr.io': { ...auth('0:'), identitytoken: 't' } } }, { identitytoken: 't' }],
  ['ghcr.io', { auths: { 'ghcr.io': {} }, credsStore: 'test' }, { username: 'helped', password: 'made-up' }],
  ['token.test', { credHelpers: { 'token.test': 'test' }, credsStore: 'absent' }, { identitytoken: 'made-up' }],
  ['other.test', { auths: { 'other.test': auth('me:p') }, credsStore: 'test' }, { username: 'me', password: 'p' }],
  ['other.test', { credsStore: 'test' }, undefined],
  ['ghcr.io', { auths: { 'ghcr.io.test': auth('me:p'), 'ghcr.io:5000': auth('me:p') } }, undefined],
])('the login for %s in %j', async ([registry, config, expected]) => {
  expect(await find(registry, config)).toEqual(expected && { serveraddress: registry ?? HUB, ...expected });
});

test("Podman's own file comes first, on Podman only, and DOCKER_AUTH_CONFIG replaces all", async () => {
  const loginOf = (user) => ({ auths: { 'ghcr.io': auth(`${user}:p`) } });
  const files = { 'run/containers/auth.json': JSON.stringify(loginOf('podman')) };
  const userWith = async (options) => (await find('ghcr.io', loginOf('docker'), { files, ...options })).username;
  expect(await userWith({ kind: 'podman' })).toBe('podman');
  expect(await userWith({ kind: 'docker' })).toBe('docker');
  expect(await userWith({ env: { DOCKER_AUTH_CONFIG: JSON.stringify(loginOf('variable')) } })).toBe('variable');
});

test('a helper that is not installed is named', async () => {
  await expect(find('ghcr.io', { credsStore: 'absent' })).rejects.toThrow(
    'docker-credential-absent is not on the PATH',
  );
});
