import { execa } from 'execa';
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { historyOf } from '../../harness/layers/image/history.ts';
import { ImageContainer } from '../../harness/runtime/docker/container.ts';
import { findEngine } from '../../harness/runtime/docker/engine.ts';
import { Group } from '../../harness/runtime/docker/labels.ts';
import { resolveImage } from '../../harness/runtime/docker/resolve-image.ts';
import { publishImage, registryLogin } from '../support/publish-image.ts';
import { makeFolder } from '../support/run-canary.ts';
import { docker, IS_PODMAN, needsTestBed, unique, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
beforeEach(needsTestBed);
const pulled = new Set();
afterAll(() => pulled.size > 0 && execa('docker', ['rmi', '--force', ...pulled], { reject: false }));

const OWN = process.arch === 'arm64' ? 'linux/arm64' : 'linux/amd64';
const newName = () => `${process.env.TESTBED_REGISTRY}/pod-${unique()}:Tag`;

async function resolve(reference, options = {}) {
  const log = [];
  const image = await resolveImage(await findEngine(), reference, { log: (line) => log.push(line), ...options });
  pulled.add(image.id);
  return { ...image, log };
}

const pulls = ({ log }) => log.filter((line) => line.startsWith('Pulled'));
const repositoryOf = (name) => name.replace(/:Tag$/, '');

async function deleteFromRegistry(name, digest) {
  const url = `http://${repositoryOf(name).replace('localhost', '127.0.0.1').replace('/', '/v2/')}/manifests/${digest}`;
  expect((await fetch(url, { method: 'DELETE' })).status).toBe(202);
}

test.for([
  ['one manifest', { platforms: [OWN] }],
  ['an attested index', { platforms: [OWN], attested: true }],
])('a tag for %s is pulled once, and again when it has moved', async ([, shape]) => {
  const name = newName();
  const digest = await publishImage(name, shape);
  const first = await resolve(name);
  expect(first).toMatchObject({ reference: name, digest, platform: OWN, platforms: [OWN], config: { cmd: ['agent'] } });
  expect(pulls(first)).toEqual([`Pulled ${name}`]);
  // Podman tells what a single manifest is only by pulling it.
  const log = IS_PODMAN && !shape.attested ? expect.anything() : [];
  expect(await resolve(name)).toEqual({ ...first, log });

  const moved = await publishImage(name, shape);
  const second = await resolve(name);
  expect(second.digest).toBe(moved);
  expect(second.id).not.toBe(first.id);
  expect(await resolve(`${name}@${digest}`)).toMatchObject({ id: first.id, digest });
});

test('a copy that the user pulled is replaced when the tag has moved', async () => {
  const name = newName();
  await publishImage(name, { platforms: [OWN] });
  await docker('pull', name);
  const moved = await publishImage(name, { platforms: [OWN] });
  expect((await resolve(name)).digest).toBe(moved);
});

test('a tag that moved is followed although the registry has deleted the image that was pulled', async () => {
  const name = newName();
  const old = await publishImage(name, { platforms: [OWN] });
  await resolve(name);
  const moved = await publishImage(name, { platforms: [OWN] });
  await deleteFromRegistry(name, old);
  expect((await resolve(name)).digest).toBe(moved);
});

test.for(['tag', 'digest'])("an index named by %s gives the engine's platform or the chosen one, whole", async (by) => {
  const tag = newName();
  const platforms = [OWN, 'linux/s390x'];
  const digest = await publishImage(tag, { platforms, attested: true });
  const name = by === 'tag' ? tag : `${repositoryOf(tag)}@${digest}`;
  const group = new Group(process.env.DOCKER_HOST, await bed.run(), 'platforms');
  onTestFinished(() => group.remove());
  const contents = [];
  for (const chosen of ['linux/s390x', undefined, 'linux/s390x', OWN]) {
    const platform = chosen ?? OWN;
    const architecture = platform.split('/')[1];
    const image = await resolve(name, { platform: chosen });
    expect(image).toMatchObject({ digest, platforms, platform, config: { env: { BUILT_FOR: architecture } } });
    expect(await historyOf(image)).toEqual([`built for ${architecture}`]);
    contents.push(String(await (await ImageContainer.create(group, image)).read('/unique')));
  }
  expect(contents).toEqual([contents[0], contents[1], contents[0], contents[1]]);
  expect(contents[0]).not.toBe(contents[1]);
  await expect(resolve(name, { platform: 'linux/riscv64' })).rejects.toThrow(
    `is for ${OWN} and linux/s390x, not linux/riscv64`,
  );
});

test.for([
  ['the registry has another of that name', (tag) => publishImage(tag, { platforms: [OWN] })],
  ['one of that name was pulled before', (tag) => publishImage(tag, { platforms: [OWN] }).then(() => resolve(tag))],
  ['the registry has none', async () => {}],
  ['the registry refuses to say', async () => {}, process.env.TESTBED_PRIVATE_REGISTRY],
  ['the registry is down', async () => {}, 'localhost:9'],
])('an image that was built here is tested as it is, when %s', async ([, before, registry]) => {
  const tag = registry ? `${registry}/pod-${unique()}:Tag` : newName();
  await before(tag);
  await bed.build('FROM scratch\nCOPY file /', { files: { file: unique() }, tag });
  const id = await docker('inspect', '--format', '{{.Id}}', tag);
  for (const name of [tag, id, id.slice(7, 19)]) {
    const image = await resolve(name, { platform: OWN });
    expect([image.id, image.digest, pulls(image)]).toEqual([id, undefined, []]);
  }
  await expect(resolve(tag, { platform: 'linux/s390x' })).rejects.toThrow(`is for ${OWN}, not linux/s390x`);
});

test('a pulled image that was given a name of its own is local under that name', async () => {
  const [name, own] = [newName(), bed.keep(newName())];
  await publishImage(name, { platforms: [OWN] });
  const { id } = await resolve(name);
  await docker('tag', name, own);
  const image = await resolve(own);
  expect([image.id, image.digest]).toEqual([id, undefined]);
});

test('a copy of a tag that the registry no longer has is tested only when named by its digest', async () => {
  const name = newName();
  const digest = await publishImage(name, { platforms: [OWN] });
  const { id } = await resolve(name);
  await deleteFromRegistry(name, digest);
  const copy = `${repositoryOf(name)}@${digest}`;
  await expect(resolve(name)).rejects.toThrow(`To test that, name it ${copy}.`);
  expect(await resolve(copy)).toMatchObject({ id, digest });
});

test('a missing tag or id, and a private image, are told apart', async () => {
  await expect(resolve(newName())).rejects.toThrow(/has no .* Check the tag/);
  await expect(resolve('0'.repeat(64))).rejects.toThrow('The engine has no image with the id');

  const registry = process.env.TESTBED_PRIVATE_REGISTRY;
  const name = `${registry}/pod-${unique()}:Tag`;
  const digest = await publishImage(name, { platforms: [OWN], attested: true });
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('DOCKER_CONFIG', makeFolder());
  await expect(resolve(name)).rejects.toThrow(/refused to give .*(docker|podman) login/);
  vi.stubEnv(
    'DOCKER_CONFIG',
    makeFolder({ 'config.json': JSON.stringify({ auths: { [registry]: { auth: registryLogin() } } }) }),
  );
  expect((await resolve(name)).digest).toBe(digest);
});
