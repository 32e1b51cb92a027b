import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { HarnessError } from '../../base/errors.ts';
import { type Environment, homeOf, statOf } from '../../base/user-paths.ts';
import type { Engine } from '../../config/image.ts';
import { dockerFolder, readClientConfig } from './client-config.ts';
import { dockerAt, reasonOf } from './connection.mjs';
import { ask } from './deadline.ts';

const ANSWER_LIMIT_MS = 60_000;

/** Where the `docker` command would look. A named engine that is down is never replaced by another. */
export function engineAddress(env: Environment): { address: string; source: string } {
  const host = env.DOCKER_HOST?.trim();
  if (host) return { address: host, source: 'DOCKER_HOST' };
  const folder = dockerFolder(env);
  const context =
    env.DOCKER_CONTEXT || readClientConfig<{ currentContext?: string }>(folder, 'config.json')?.currentContext;
  if (!context || context === 'default') {
    const address = process.platform === 'win32' ? 'npipe:////./pipe/docker_engine' : 'unix:///var/run/docker.sock';
    return { address, source: 'the default' };
  }
  const meta = ['contexts', 'meta', createHash('sha256').update(context).digest('hex'), 'meta.json'];
  const address = readClientConfig<{ Endpoints?: { docker?: { Host?: string } } }>(folder, ...meta)?.Endpoints?.docker
    ?.Host;
  if (address) return { address, source: `the Docker context "${context}"` };
  throw new HarnessError(`There is no Docker context "${context}". Run \`docker context use\`, or set DOCKER_HOST.`);
}

export async function findEngine(env: Environment = process.env, limitMs = Infinity): Promise<Engine> {
  const { address, source } = engineAddress(env);
  if (!/^(unix|npipe|tcp|https?):\/\/./.test(address)) {
    throw new HarnessError(
      `Cannot use the engine at ${address} (${source}). Set DOCKER_HOST to a unix:// or tcp:// address. For an engine behind SSH, forward its socket with \`ssh -L\`.`,
    );
  }
  try {
    const docker = await dockerAt(address);
    const limit = Math.min(limitMs, ANSWER_LIMIT_MS);
    const { Version, Os, Arch, Components } = await ask<Docker.DockerVersion>(docker, '/version', limit);
    if (!Version) throw new Error('something else answers there');
    const isPodman = Components?.some(({ Name }) => /podman/i.test(Name));
    const name = `${isPodman ? 'Podman' : 'Docker'} ${Version}`;
    return { address, kind: isPodman ? 'podman' : 'docker', name, platform: `${Os}/${Arch}` };
  } catch (error) {
    const fix =
      (error as NodeJS.ErrnoException).code === 'EACCES'
        ? 'Give your user access to that socket, usually by joining the docker group.'
        : howToStart(env, address);
    throw new HarnessError(`No container engine answers at ${address} (${source}): ${reasonOf(error)}. ${fix}`);
  }
}

/** Podman, colima and rootless Docker listen elsewhere than the default. One that is found is only named, never used. */
function howToStart(env: Environment, tried: string): string {
  const sockets = [
    ...(env.XDG_RUNTIME_DIR
      ? ['docker.sock', 'podman/podman.sock'].map((name) => join(env.XDG_RUNTIME_DIR ?? '', name))
      : []),
    ...['.docker/run', '.colima/default', '.config/colima/default', '.rd'].map((folder) =>
      join(homeOf(env), folder, 'docker.sock'),
    ),
  ];
  const other = sockets.find((path) => `unix://${path}` !== tried && statOf(path)?.isSocket());
  return other
    ? `Start Docker, or set DOCKER_HOST=unix://${other} to use the engine there.`
    : 'Start Docker, or set DOCKER_HOST to an engine that is running. Podman serves one after `systemctl --user start podman.socket` or `podman machine start`.';
}
