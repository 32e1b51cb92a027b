import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { normalisePlatform, normaliseReference, parseReference } from '../../harness/base/image-reference.ts';
import { ownCommandOf } from '../../harness/plan/image/agent-command.ts';
import { resolveSecurity } from '../../harness/plan/image/security.ts';
import { isRunning } from '../../harness/runtime/docker/clean.ts';
import { engineAddress } from '../../harness/runtime/docker/engine.ts';
import { LABELS } from '../../harness/runtime/docker/labels.ts';
import { progressReporter } from '../../harness/runtime/docker/pull-progress.ts';
import { answerQuery } from '../../harness/runtime/pod/relay/names.mjs';
import { rehome } from '../../harness/runtime/pod/variables.ts';
import { presetOf } from '../../presets/index.ts';
import { makeFolder } from '../support/run-canary.ts';

const DIGEST = `sha256:${'a'.repeat(64)}`;

test.for([
  ['node', { repository: 'node' }],
  ['node:22', { repository: 'node', tag: '22' }],
  ['docker.io/library/node:22', { repository: 'node', tag: '22' }],
  ['acme/agent', { repository: 'acme/agent' }],
  [' GHCR.io/Acme/Agent:PR1\r\n', { registry: 'ghcr.io', repository: 'ghcr.io/acme/agent', tag: 'PR1' }],
  [`host:5000/a:1@${DIGEST}`, { registry: 'host:5000', repository: 'host:5000/a', tag: '1', digest: DIGEST }],
  ['localhost/a', { registry: 'localhost', repository: 'localhost/a' }],
  ['https://ghcr.io/a', undefined],
  ['a b', undefined],
  ['a:', undefined],
  ['a@sha256:12', undefined],
  ['a/../../containers/json', undefined],
  ['a?all=1', undefined],
])('the image name %j', ([text, parts]) => {
  expect(parseReference(normaliseReference(text))).toEqual(parts);
});

test("whatever is taken for an image's name is safe in the engine's URLs", () => {
  const pieces = fc.constantFrom('a', 'B', '1', '.', '..', '/', ':', '@', '-', '_', '?', '#', ' ', '%', DIGEST);
  fc.assert(
    fc.property(fc.string({ unit: pieces }), (text) => {
      const name = normaliseReference(text);
      if (parseReference(name))
        expect(new URL(`http://engine/images/${name}/json`).pathname).toBe(`/images/${name}/json`);
    }),
    { seed: 3, numRuns: 3000 },
  );
});

test('platforms go by one spelling', () => {
  const spellings = ['arm64', ' Linux/AARCH64 ', 'linux/arm64/v8', 'x86_64', 'linux/arm/v7'];
  expect(spellings.map(normalisePlatform)).toEqual([
    'linux/arm64',
    'linux/arm64',
    'linux/arm64',
    'linux/amd64',
    'linux/arm/v7',
  ]);
});

test("the engine is DOCKER_HOST's, or else the current context's", () => {
  const HOME = makeFolder({
    '.docker/config.json': '\uFEFF{ "currentContext": "colima" }',
    [`.docker/contexts/meta/${createHash('sha256').update('colima').digest('hex')}/meta.json`]:
      '{ "Endpoints": { "docker": { "Host": "unix:///made/up.sock" } } }',
  });
  expect(engineAddress({ HOME }).address).toBe('unix:///made/up.sock');
  expect(engineAddress({ HOME, DOCKER_HOST: ' unix:///other.sock ' }).address).toBe('unix:///other.sock');
  expect(engineAddress({ HOME, DOCKER_CONTEXT: 'default' }).source).toBe('the default');
  expect(() => engineAddress({ HOME, DOCKER_CONTEXT: 'gone' })).toThrow('There is no Docker context "gone"');
});

test('a pull reports its layers and bytes, every two seconds', () => {
  const lines = [];
  let now = 0;
  const report = progressReporter(
    (line) => lines.push(line),
    () => now,
  );
  report({ id: 'tag', status: 'Pulling from a' });
  report({ id: 'one', status: 'Already exists' });
  now = 2000;
  report({ id: 'two', status: 'Downloading', progressDetail: { current: 5e6 } });
  report({ id: 'two', status: 'Downloading', progressDetail: { current: 9e6 } });
  now = 4000;
  report({ id: 'two', status: 'Pull complete' });
  expect(lines).toEqual(['1 of 2 layers, 5 MB received', '2 of 2 layers, 9 MB received']);
});

test.for([
  ['/home/node', '/p'],
  ['/home/node/bin:/usr/bin:/home/node/.local', '/p/bin:/usr/bin:/p/.local'],
  ['--config=/home/node/a', '--config=/p/a'],
  ['cd "/home/node" && x', 'cd "/p" && x'],
  ['/home/node2 /home/node.bak /mnt/home/node', '/home/node2 /home/node.bak /mnt/home/node'],
])("the image's home in %j becomes the environment's", ([text, expected]) => {
  expect(rehome(text, '/home/node', '/p')).toBe(expected);
});

test('any packet is answered as the question that it asks, or is ignored', () => {
  const refuse = (query) => answerQuery(query, () => undefined);
  const label = fc.stringMatching(/^[a-zA-Z0-9-]{1,63}$/);
  fc.assert(
    fc.property(fc.array(label, { maxLength: 4 }), fc.uint8Array(), fc.nat(), (labels, noise, cut) => {
      const name = labels.flatMap((each) => [each.length, ...Buffer.from(each)]);
      const query = Buffer.from([7, 9, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, ...name, 0, 0, 1, 0, 1]);
      const { name: asked, answer } = refuse(Buffer.concat([query, noise]));
      expect(asked).toBe(labels.join('.').toLowerCase());
      expect([...answer]).toEqual([7, 9, 0x81, 0x83, 0, 1, 0, 0, 0, 0, 0, 0, ...query.subarray(12)]);
      expect(refuse(query.subarray(0, cut % query.length))).toBeUndefined();
      refuse(Buffer.from(noise));
      const known = answerQuery(query, () => '127.0.1.2').answer;
      expect([known[3], known[7], ...known.subarray(-4)]).toEqual([0x80, 1, 127, 0, 1, 2]);
    }),
    { seed: 3 },
  );
});

test.for([
  [{ env: { OPENAB_AGENT_COMMAND: ' gemini  --acp ' }, cmd: ['openab', 'run'] }, ['gemini', '--acp']],
  [{ entrypoint: ['tini', '--'], cmd: ['openab', 'run'] }, undefined],
  [{ entrypoint: ['tini', '--'], cmd: ['node', 'agent.js'] }, ['tini', '--', 'node', 'agent.js']],
  [{ cmd: ['/bin/sh', '-c', 'agent --acp'] }, ['/bin/sh', '-c', 'agent --acp']],
  [{ entrypoint: ['docker-entrypoint.sh'], cmd: ['node'] }, undefined],
  [{ cmd: ['/bin/sh', '-c', 'sleep infinity'] }, undefined],
  [{ cmd: ['/bin/bash'] }, undefined],
  [{}, undefined],
])("the image's own command in %j", ([given, command]) => {
  const config = { env: {}, entrypoint: [], cmd: [], ...given };
  expect(ownCommandOf({ resolved: { config }, preset: presetOf(config) })).toEqual(command);
});

test('security options are read as Docker and Compose write them, with a profile from its file', () => {
  const root = makeFolder({ 'my profile.json': '\uFEFF{\r\n "defaultAction": "SCMP_ACT_ALLOW" }', 'bad.json': '{' });
  const read = (...options) => resolveSecurity({ options, capDrop: ['cap_net_raw'] }, 'security', { root, env: {} });
  expect(read(' AppArmor:Unconfined', 'no-new-privileges', 'seccomp=my profile.json')).toEqual({
    options: ['apparmor=unconfined', 'no-new-privileges', 'seccomp=my profile.json'],
    capAdd: [],
    capDrop: ['NET_RAW'],
    seccompProfile: '{"defaultAction":"SCMP_ACT_ALLOW"}',
  });
  expect(() => read('secomp=unconfined')).toThrow('Did you mean "seccomp"?');
  expect(() => read('seccomp')).toThrow('with no value');
  expect(() => read('seccomp=bad.json')).toThrow('cannot be read as JSON');
});

test('a run on another machine counts as running while it is recent or its sidecar runs', () => {
  const item = (name, running) => ({ name, running, labels: { [LABELS.owner]: 'elsewhere 1 1 1000' } });
  const tomorrow = 86_400_000;
  expect(isRunning([item('a-sidecar', false)], 2000)).toBe(true);
  expect(isRunning([item('a-sidecar', true)], tomorrow)).toBe(true);
  expect(isRunning([item('a-sidecar', false), item('a-gateway', true)], tomorrow)).toBe(false);
});
