import { afterAll, beforeEach, expect, test } from 'vitest';
import { findEngine } from '../../harness/runtime/docker/engine.ts';
import { resolveImage } from '../../harness/runtime/docker/resolve-image.ts';
import { publishImage } from '../support/publish-image.ts';
import { docker, needsTestBed, unique, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
beforeEach(needsTestBed);
const pulled = new Set();
afterAll(() => pulled.size > 0 && docker('rmi', '--force', ...pulled));

const OWN = process.arch === 'arm64' ? 'linux/arm64' : 'linux/amd64';
const newName = () => `${process.env.TESTBED_REGISTRY}/pod-${unique()}:Tag`;

async function resolve(reference, options = {}) {
  const log = [];
  const image = await resolveImage(await findEngine(), reference, { log: (line) => log.push(line), ...options });
  pulled.add(image.id);
  return { ...image, log };
}

test('a tag is pulled once, and again when it has moved', async () => {
  const name = newName();
  const digest = await publishImage(name, { platforms: [OWN] });
  const first = await resolve(name);
  expect(first).toMatchObject({ reference: name, digest, platform: OWN, platforms: [OWN], config: { cmd: ['agent'] } });
  expect([first.log[0], first.log.at(-1)]).toEqual([`Pulling ${name} for ${OWN}`, `Pulled ${name}`]);
  expect(await resolve(name)).toEqual({ ...first, log: [] });

  const moved = await publishImage(name, { platforms: [OWN] });
  const second = await resolve(name);
  expect(second.digest).toBe(moved);
  expect(second.id).not.toBe(first.id);
  expect(await resolve(`${name}@${digest}`)).toMatchObject({ id: first.id, digest });
});

test("a manifest list gives the engine's platform or the chosen one, under the list's digest", async () => {
  const name = newName();
  const platforms = [OWN, 'linux/s390x'];
  const digest = await publishImage(name, { platforms: [...platforms, 'unknown/unknown'] });
  for (const platform of [undefined, 'linux/s390x', 'linux/s390x', undefined]) {
    expect(await resolve(name, { platform })).toMatchObject({ digest, platforms, platform: platform ?? OWN });
  }
  await expect(resolve(name, { platform: 'linux/riscv64' })).rejects.toThrow(
    `is for ${OWN} and linux/s390x, not linux/riscv64`,
  );
});

test('an image that was built here is never replaced by the one of that name in the registry', async () => {
  const tag = newName();
  await publishImage(tag, { platforms: [OWN] });
  await bed.build('FROM scratch\nCOPY file /', { files: { file: unique() }, tag });
  const id = await docker('inspect', '--format', '{{.Id}}', tag);
  for (const name of [tag, id, id.slice(7, 19)]) {
    const image = await resolve(name);
    expect([image.id, image.digest, image.log]).toEqual([id, undefined, []]);
  }
  await expect(resolve(tag, { platform: 'linux/s390x' })).rejects.toThrow(`is for ${OWN}, not linux/s390x`);
  await expect(resolve('0'.repeat(64))).rejects.toThrow('The engine has no image with the id');
});

test('a copy of a tag that the registry no longer has is tested only when named by its digest', async () => {
  const name = newName();
  const digest = await publishImage(name, { platforms: [OWN] });
  const { id } = await resolve(name);
  const [registry, repository] = name.split(/\/|:Tag/);
  await fetch(`http://${registry.replace('localhost', '127.0.0.1')}/v2/${repository}/manifests/${digest}`, {
    method: 'DELETE',
  });
  const copy = `${registry}/${repository}@${digest}`;
  await expect(resolve(name)).rejects.toThrow(`To test that, name it ${copy}.`);
  expect(await resolve(copy)).toMatchObject({ id, digest });
});
