import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { HarnessError } from '../../base/errors.ts';
import { normalisePlatform, type Reference } from '../../base/image-reference.ts';
import { deadline } from '../../base/running-time.mjs';
import type { Engine } from '../../config/image.ts';
import { reasonOf } from './connection.mjs';
import { ask } from './deadline.ts';
import { type PullEvent, progressReporter } from './pull-progress.ts';
import { findRegistryLogin, type RegistryLogin } from './registry-login.ts';

// The engine makes every request, so its mirrors, proxy and certificates apply, also when it is remote.

const ANSWER_LIMIT_MS = 60_000;
/** A pull may take any time, as long as the engine keeps reporting on it. */
const SILENCE_LIMIT_MS = 180_000;

type Platform = Record<string, string>;

/** What a name stands for in its registry. */
export interface Manifest {
  /** Podman does not tell it. */
  digest?: string;
  /** What Podman tells instead: the manifests that a list holds. */
  members?: string;
  /** False when the engine tells too little to know it from another, as Podman does of a manifest that is no list. */
  isExact: boolean;
  /** Empty when the engine does not tell. */
  platforms: string[];
}

/** One image in its registry, reached with the user's own login. */
export class RemoteImage {
  readonly #docker: Docker;
  readonly #kind: Engine['kind'];
  readonly #reference: Reference;
  readonly #name: string;
  readonly #limitMs: number;
  #login: Promise<RegistryLogin | undefined> | undefined;

  constructor(docker: Docker, { kind }: Engine, reference: Reference, limitMs = Infinity) {
    this.#docker = docker;
    this.#kind = kind;
    this.#reference = reference;
    this.#name = nameOf(reference);
    this.#limitMs = Math.min(limitMs, ANSWER_LIMIT_MS);
  }

  /** What the name stands for now. Throws a HarnessError with the cause and the fix. */
  manifest(): Promise<Manifest> {
    return this.#manifestOf(this.#reference).catch((error: unknown) => this.#explain(error));
  }

  /** False also when the registry cannot be asked. */
  async holdsOneOf(digests: string[]): Promise<boolean> {
    return (await Promise.all(digests.map((digest) => this.#manifestAt(digest)))).some(Boolean);
  }

  /** Which of an image's digests is that of `manifest`. */
  async digestAmong(digests: string[], manifest: Manifest): Promise<string | undefined> {
    const known = manifest.digest ?? this.#reference.digest;
    if (known) return digests.find((digest) => digest === known);
    const theirs = await Promise.all(digests.map((digest) => this.#manifestAt(digest)));
    return digests.find((_, index) => theirs[index] && theirs[index].members === manifest.members);
  }

  /** Gives the digest that was pulled, if the engine tells. It differs from `manifest`'s if the tag has just moved. */
  async pull(platform: string | undefined, log: (line: string) => void): Promise<string | undefined> {
    log(`Pulling ${this.#name}${platform ? ` for ${platform}` : ''}`);
    const stop = new AbortController();
    const silence = deadline(SILENCE_LIMIT_MS, () => stop.abort());
    try {
      const options = { ...(platform && { platform }), authconfig: await this.#loginFor(), abortSignal: stop.signal };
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

  #manifestAt(digest: string): Promise<Manifest | undefined> {
    return this.#manifestOf({ ...this.#reference, digest }).catch(() => undefined);
  }

  async #manifestOf(reference: Reference): Promise<Manifest> {
    const login = await this.#loginFor();
    // Podman's own route reads a login only from a table of them.
    const authconfig = login && this.#kind === 'podman' ? { [login.serveraddress]: login } : login;
    const get = <T>(path: string): Promise<T> => ask<T>(this.#docker, path, this.#limitMs, { authconfig });
    if (this.#kind === 'docker') {
      const { Descriptor, Platforms } = await get<{ Descriptor: { digest: string }; Platforms?: Platform[] }>(
        `/distribution/${nameOf(reference)}/json`,
      );
      return { digest: Descriptor.digest, isExact: true, platforms: platformsOf(Platforms ?? []) };
    }
    // Podman has no /distribution. Its own route takes only a name with a registry.
    const { manifests } = await get<{ manifests?: { digest: string; platform?: Platform }[] }>(
      `/v4.0.0/libpod/manifests/${reference.registry ? '' : 'docker.io/'}${nameOf(reference)}/json`,
    ).catch((error: unknown) => {
      // That is its answer for a single OCI manifest, which it did find.
      if (/single images as manifest lists/i.test(reasonOf(error))) return { manifests: undefined };
      throw error;
    });
    const members = manifests?.map(({ digest }) => digest).join();
    const platforms = platformsOf(manifests?.map(({ platform = {} }) => platform) ?? []);
    return { members, isExact: Boolean(members || reference.digest), platforms };
  }

  #loginFor(): Promise<RegistryLogin | undefined> {
    this.#login ??= findRegistryLogin(this.#kind, this.#reference.registry, process.env, this.#limitMs);
    return this.#login;
  }

  async #explain(error: unknown): Promise<never> {
    if (error instanceof HarnessError) throw error;
    const { registry, tag, digest } = this.#reference;
    const reason = reasonOf(error).replace(/\s+/g, ' ');
    const login = `\`${this.#kind} login${registry ? ` ${registry}` : ''}\``;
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

function nameOf({ repository, tag = 'latest', digest }: Reference): string {
  return digest ? `${repository}@${digest}` : `${repository}:${tag}`;
}

function platformsOf(listed: Platform[]): string[] {
  // BuildKit lists its attestations as images for the platform unknown/unknown.
  const images = listed.filter(({ os }) => os && os !== 'unknown');
  return [
    ...new Set(
      images.map(({ os, architecture, variant = '' }) => normalisePlatform(`${os}/${architecture}/${variant}`)),
    ),
  ];
}
