import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { HarnessError, messageOf } from '../../base/errors.ts';
import { normalisePlatform, type Reference } from '../../base/image-reference.ts';
import { deadline } from '../../base/running-time.mjs';
import { within } from '../../base/wait.ts';
import { reasonOf } from './connection.mjs';
import { ask } from './deadline.ts';

// The engine makes every request, so its mirrors, proxy and certificates apply, also when it is remote.

const DOCKER_HUB = 'https://index.docker.io/v1/';
const ANSWER_LIMIT_MS = 60_000;
/** A pull may take any time, as long as the engine keeps reporting on it. */
const SILENCE_LIMIT_MS = 180_000;
const PROGRESS_EVERY_MS = 2000;

interface Distribution {
  Descriptor: { digest: string };
  Platforms?: Record<string, string>[];
}

interface PullEvent {
  status?: string;
  id?: string;
  error?: string;
  progressDetail?: { current?: number; total?: number };
}

/** One image in its registry, reached with the user's own login. */
export class RemoteImage {
  readonly #docker: Docker;
  readonly #reference: Reference;
  readonly #name: string;
  readonly #limitMs: number;
  #login: Promise<Record<string, string> | undefined> | undefined;

  constructor(docker: Docker, reference: Reference, limitMs = Infinity) {
    const { repository, tag = 'latest', digest } = reference;
    this.#docker = docker;
    this.#reference = reference;
    this.#name = digest ? `${repository}@${digest}` : `${repository}:${tag}`;
    this.#limitMs = Math.min(limitMs, ANSWER_LIMIT_MS);
  }

  /** What the name stands for now. Throws a HarnessError with the cause and the fix. */
  async describe(): Promise<{ digest: string; platforms: string[] }> {
    const authconfig = await this.#loginFor();
    const answer = ask<Distribution>(this.#docker, `/distribution/${this.#name}/json`, this.#limitMs, authconfig);
    const { Descriptor, Platforms } = await answer.catch((error: unknown) => this.#explain(error));
    // BuildKit lists its attestations as images for the platform unknown/unknown.
    const images = (Platforms ?? []).filter(({ os }) => os && os !== 'unknown');
    const platforms = images.map(({ os, architecture, variant = '' }) =>
      normalisePlatform(`${os}/${architecture}/${variant}`),
    );
    return { digest: Descriptor.digest, platforms: [...new Set(platforms)] };
  }

  /** Gives the digest that was pulled, which differs from `describe`'s if the tag has just moved. */
  async pull(platform: string, log: (line: string) => void): Promise<string | undefined> {
    log(`Pulling ${this.#name} for ${platform}`);
    const stop = new AbortController();
    const silence = deadline(SILENCE_LIMIT_MS, () => stop.abort());
    try {
      const options = { platform, authconfig: await this.#loginFor(), abortSignal: stop.signal };
      const events = (await this.#docker.pull(this.#name, options)) as Readable;
      const progress = progressReporter((text) => log(`Pulling ${this.#name}: ${text}`));
      let digest: string | undefined;
      for await (const line of createInterface({ input: events })) {
        silence.restart();
        const event: PullEvent = line.trim() ? JSON.parse(line) : {};
        if (event.error) throw new Error(event.error);
        digest = /^Digest: (\S+)/.exec(event.status ?? '')?.[1] ?? digest;
        progress(event);
      }
      stop.signal.throwIfAborted();
      log(`Pulled ${this.#name}`);
      return digest;
    } catch (error) {
      return await this.#explain(
        stop.signal.aborted ? new Error(`no progress for ${SILENCE_LIMIT_MS / 1000} s`) : error,
      );
    } finally {
      silence.cancel();
    }
  }

  /** From ~/.docker/config.json and its credential helpers, as `docker pull` would. */
  #loginFor(): Promise<Record<string, string> | undefined> {
    const registry = this.#reference.registry ?? DOCKER_HUB;
    const find = async (): Promise<Record<string, string> | undefined> => {
      const { getAuthConfig } = await import('testcontainers/build/container-runtime/auth/get-auth-config.js');
      const found = await within(this.#limitMs, getAuthConfig(registry));
      return found && { ...found, serveraddress: registry };
    };
    this.#login ??= find().catch((error: unknown) => {
      throw new HarnessError(
        `Could not read your login for ${registry}: ${messageOf(error)}. Check ~/.docker/config.json and its credential helper.`,
      );
    });
    return this.#login;
  }

  async #explain(error: unknown): Promise<never> {
    const { registry, tag, digest } = this.#reference;
    const reason = reasonOf(error).replace(/\s+/g, ' ');
    const login = `\`docker login${registry ? ` ${registry}` : ''}\``;
    const where = registry ?? 'Docker Hub';
    const fail = (cause: string, fix: string): never => {
      throw new HarnessError(`${cause} (${reason}). ${fix}`, { cause: error });
    };
    if (/denied|unauthorized|authentication|no basic auth|forbidden/i.test(reason)) {
      const fix = (await this.#loginFor())
        ? `Check the name, and that your login may read it, or renew it with ${login}.`
        : `Check the name, and if the image is private, run ${login}.`;
      fail(`${where} refused to give ${this.#name}`, fix);
    }
    if (/manifest unknown|name unknown|not found/i.test(reason)) {
      fail(
        `${where} has no ${this.#name}`,
        `Check the ${digest && !tag ? 'digest' : 'tag'}, and that its build has finished.`,
      );
    }
    if (/toomanyrequests|rate limit/i.test(reason)) fail(`${where} limits your pulls`, `Wait, or run ${login}.`);
    if (/no space left/i.test(reason)) fail(`The engine has no room for ${this.#name}`, 'Free some of its disk.');
    return fail(
      `The engine could not get ${this.#name} from ${where}`,
      "Check the name, and the engine's network and proxy settings. For an image of your own, build it first.",
    );
  }
}

/** Lines, and not a bar that redraws itself, because they also go to CI logs. */
export function progressReporter(
  log: (text: string) => void,
  now = (): number => performance.now(),
): (event: PullEvent) => void {
  const layers = new Map<string, { received: number; done: boolean }>();
  let loggedAt = now();
  return ({ id, status = '', progressDetail }) => {
    if (!id || status.startsWith('Pulling from')) return;
    const layer = layers.get(id) ?? { received: 0, done: false };
    layers.set(id, layer);
    if (status === 'Downloading') layer.received = progressDetail?.current ?? layer.received;
    layer.done = status === 'Pull complete' || status === 'Already exists';
    if (now() - loggedAt < PROGRESS_EVERY_MS) return;
    loggedAt = now();
    const all = [...layers.values()];
    const megabytes = Math.round(all.reduce((sum, { received }) => sum + received, 0) / 1e6);
    log(`${all.filter(({ done }) => done).length} of ${all.length} layers, ${megabytes} MB received`);
  };
}
