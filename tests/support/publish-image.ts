import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { packFiles } from '../../harness/runtime/docker/archive.ts';
import { unique } from './test-bed.ts';

const TYPE = 'application/vnd.docker';
const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** The value of `auth` in Docker's config.json for the test bed's private registry. */
export const registryLogin = (password = process.env.TESTBED_REGISTRY_PASSWORD) =>
  btoa(`${process.env.TESTBED_REGISTRY_USER}:${password}`);

/**
 * Puts a tiny new image in one of the test bed's registries, without the engine knowing of it, and gives its digest.
 * Several platforms make a manifest list.
 */
export async function publishImage(reference, { platforms, files = {} }) {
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

  const manifests = [];
  for (const platform of platforms) {
    const [os, architecture] = platform.split('/');
    const layer = await packFiles({ ...files, '/unique': { content: unique() } });
    const config = {
      os,
      architecture,
      config: { Cmd: ['agent'] },
      rootfs: { type: 'layers', diff_ids: [digestOf(layer)] },
    };
    const content = {
      config: await blob(`${TYPE}.container.image.v1+json`, Buffer.from(JSON.stringify(config))),
      layers: [await blob(`${TYPE}.image.rootfs.diff.tar.gzip`, gzipSync(layer))],
    };
    const name = platforms.length === 1 ? tag : undefined;
    const stored = await manifest(`${TYPE}.distribution.manifest.v2+json`, content, name);
    manifests.push({ ...stored, platform: { os, architecture } });
  }
  if (platforms.length === 1) return manifests[0].digest;
  return (await manifest(`${TYPE}.distribution.manifest.list.v2+json`, { manifests }, tag)).digest;
}
