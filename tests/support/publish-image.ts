import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { packFiles } from '../../harness/runtime/docker/archive.ts';
import { unique } from './test-bed.ts';

const TYPE = 'application/vnd.oci.image';
const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** The value of `auth` in Docker's config.json for the test bed's private registry. */
export const registryLogin = (password = process.env.TESTBED_REGISTRY_PASSWORD) =>
  btoa(`${process.env.TESTBED_REGISTRY_USER}:${password}`);

/**
 * Puts a tiny new image in one of the test bed's registries, without the engine knowing of it, and gives its digest.
 * Several platforms make an index. So does `attested`, which adds a provenance statement to each, as BuildKit does.
 */
export async function publishImage(reference, { platforms, files = {}, attested = false }) {
  const [, registry, repository, tag] = /^([^/]+)\/(.+):(.+)$/.exec(reference);
  const send = async (method, path, body = undefined, type = 'application/octet-stream') => {
    const url = new URL(path, `http://${registry.replace('localhost', '127.0.0.1')}/v2/${repository}/`);
    const headers = { authorization: `Basic ${registryLogin()}`, 'content-type': type };
    const response = await fetch(url, { method, headers, body });
    if (!response.ok) throw new Error(`${method} ${url}: ${await response.text()}`);
    return response;
  };
  const blob = async (mediaType, bytes) => {
    const upload = (await send('POST', 'blobs/uploads/')).headers.get('location');
    await send('PUT', `${upload}&digest=${digestOf(bytes)}`, bytes);
    return { mediaType, size: bytes.length, digest: digestOf(bytes) };
  };
  const manifest = async (mediaType, content, name = undefined) => {
    const text = JSON.stringify({ schemaVersion: 2, mediaType, ...content });
    await send('PUT', `manifests/${name ?? digestOf(text)}`, text, mediaType);
    return { mediaType, size: text.length, digest: digestOf(text) };
  };
  const image = async (platform, layer, unpacked, name = undefined) => {
    const config = {
      ...platform,
      config: { Cmd: ['agent'], Env: [`BUILT_FOR=${platform.architecture}`] },
      history: [{ created: '2026-01-01T00:00:00Z', created_by: `built for ${platform.architecture}` }],
      rootfs: { type: 'layers', diff_ids: [digestOf(unpacked)] },
    };
    const content = {
      config: await blob(`${TYPE}.config.v1+json`, Buffer.from(JSON.stringify(config))),
      layers: [layer],
    };
    return { ...(await manifest(`${TYPE}.manifest.v1+json`, content, name)), platform };
  };

  const isIndex = attested || platforms.length > 1;
  const manifests = [];
  for (const platform of platforms) {
    const [os, architecture] = platform.split('/');
    const layer = await packFiles({ ...files, '/unique': { content: unique() } });
    const name = isIndex ? undefined : tag;
    const stored = await image(
      { os, architecture },
      await blob(`${TYPE}.layer.v1.tar+gzip`, gzipSync(layer)),
      layer,
      name,
    );
    manifests.push(stored);
    if (!attested) continue;
    const statement = Buffer.from(JSON.stringify({ subject: [{ digest: { sha256: stored.digest.slice(7) } }] }));
    const unknown = { os: 'unknown', architecture: 'unknown' };
    manifests.push({
      ...(await image(unknown, await blob('application/vnd.in-toto+json', statement), statement)),
      annotations: {
        'vnd.docker.reference.type': 'attestation-manifest',
        'vnd.docker.reference.digest': stored.digest,
      },
    });
  }
  if (!isIndex) return manifests[0].digest;
  return (await manifest(`${TYPE}.index.v1+json`, { manifests }, tag)).digest;
}
