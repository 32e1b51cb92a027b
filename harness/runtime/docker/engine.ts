import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { HarnessError } from '../../base/errors.ts';
import type { Engine } from '../../config/image.ts';
import { dockerAt, reasonOf } from './connection.mjs';
import { ask } from './deadline.ts';

type Environment = Record<string, string | undefined>;

const ANSWER_LIMIT_MS = 60_000;

/** Where the `docker` command would look. A named engine that is down is never replaced by another. */
export function engineAddress(env: Environment): { address: string; source: string } {
  const host = env.DOCKER_HOST?.trim();
  if (host) return { address: host, source: 'DOCKER_HOST' };
  const folder = env.DOCKER_CONFIG || join(env.HOME ?? homedir(), '.docker');
  const context = env.DOCKER_CONTEXT || readJson<{ currentContext?: string }>(folder, 'config.json')?.currentContext;
  if (!context || context === 'default') {
    const address = process.platform === 'win32' ? 'npipe:////./pipe/docker_engine' : 'unix:///var/run/docker.sock';
    return { address, source: 'the default' };
  }
  const meta = ['contexts', 'meta', createHash('sha256').update(context).digest('hex'), 'meta.json'];
  const address = readJson<{ Endpoints?: { docker?: { Host?: string } } }>(folder, ...meta)?.Endpoints?.docker?.Host;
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
    const maker = Components?.some(({ Name }) => /podman/i.test(Name)) ? 'Podman' : 'Docker';
    return { address, name: `${maker} ${Version}`, platform: `${Os}/${Arch}` };
  } catch (error) {
    const fix =
      (error as NodeJS.ErrnoException).code === 'EACCES'
        ? 'Give your user access to that socket, usually by joining the docker group.'
        : 'Start Docker, or set DOCKER_HOST to an engine that is running.';
    throw new HarnessError(`No container engine answers at ${address} (${source}): ${reasonOf(error)}. ${fix}`);
  }
}

function readJson<T>(...path: string[]): T | undefined {
  try {
    return JSON.parse(readFileSync(join(...path), 'utf8').replace(/^\uFEFF/, ''));
  } catch {
    return undefined;
  }
}
