import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import { execa } from 'execa';
import { afterAll } from 'vitest';
import { DEFAULT_SECURITY } from '../../harness/config/image.ts';
import { packFiles } from '../../harness/runtime/docker/archive.ts';
import { findEngine } from '../../harness/runtime/docker/engine.ts';
import { findLabelled } from '../../harness/runtime/docker/remove-labelled.mjs';
import { resolveImage } from '../../harness/runtime/docker/resolve-image.ts';
import { startReaper } from '../../harness/runtime/reaper/reaper.ts';
import { needs } from './needs.ts';

export const CONTROL_IMAGE = 'agent-canary-test/control';

export function needsTestBed(context) {
  needs(context, process.env.TESTBED_REGISTRY, 'the test bed: run this through scripts/testbed');
}

export const ENGINE = basename(process.env.DOCKER_HOST ?? '', '.sock');
export const IS_PODMAN = ENGINE.startsWith('podman');

export const docker = async (...args) => (await execa('docker', args)).stdout;
export const unique = () => randomBytes(5).toString('hex');

/** On the engine's own bridge: the only address that both a container and this process can reach. */
export async function bridgeAddress() {
  const subnet = await docker('network', 'inspect', 'bridge', '--format', '{{(index .IPAM.Config 0).Subnet}}');
  return subnet.replace(/\d+\/\d+$/, '1');
}

/** The containers, volumes and networks that have a label. */
export async function labelled(label) {
  return (await findLabelled(process.env.DOCKER_HOST, label)).map(({ kind, name }) => `${kind} ${name}`);
}

/** Call it at the top of a test file. What it makes is removed after the file's last test. */
export function useTestBed() {
  const id = unique();
  const tags = [];
  let reaper;
  afterAll(async () => {
    await (await reaper)?.finish();
    if (tags.length > 0) await execa('docker', ['rmi', '--force', ...tags], { reject: false });
  });

  const run = async () => {
    reaper ??= startReaper(id);
    return { id, scratch: (await reaper).scratch };
  };
  const resolve = async (reference) => resolveImage(await findEngine(), reference);
  const keep = (tag) => {
    tags.push(tag);
    return tag;
  };
  return {
    run,
    resolve,
    keep,
    /**
     * Builds a Dockerfile, with `files` (content by name) beside it, and gives the image's name. With no `tag`, it stays
     * until the test bed next starts: its removal would take cached steps from under another file's build.
     */
    async build(dockerfile, { files = {}, tag = undefined } = {}) {
      const name = tag ? keep(tag) : `agent-canary-test/temporary:${unique()}`;
      const entries = Object.entries({ ...files, Dockerfile: dockerfile }).map(([path, content]) => [
        path,
        { content },
      ]);
      await execa('docker', ['build', '--force-rm', '--tag', name, '-'], {
        input: await packFiles(Object.fromEntries(entries)),
      });
      return name;
    },
    /** Starts a sealed pod, which the caller closes. */
    async startPod(reference, options = {}) {
      const { PodRuntime } = await import('../../harness/runtime/pod/pod-runtime.ts');
      return PodRuntime.start({
        run: await run(),
        label: 'test',
        image: await resolve(reference),
        sidecar: (await resolve(process.env.CANARY_SIDECAR_IMAGE)).id,
        security: DEFAULT_SECURITY,
        network: 'sealed',
        ...options,
      });
    },
  };
}
