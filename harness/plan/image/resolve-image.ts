import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { presetOf } from '../../../presets/index.ts';
import { HarnessError, messageOf, UsageError } from '../../base/errors.ts';
import { isImageId, normalisePlatform, normaliseReference, parseReference } from '../../base/image-reference.ts';
import type { Environment } from '../../base/user-paths.ts';
import { isFile, userPath } from '../../base/user-paths.ts';
import type { ResolvedImage } from '../../config/image.ts';
import { DEFAULT_SIDECAR, type Engine } from '../../config/image.ts';
import type { TargetImage } from '../../config/target-image.ts';
import { type Build, buildImage } from '../../runtime/docker/build.ts';
import { findEngine } from '../../runtime/docker/engine.ts';
import { resolveImage } from '../../runtime/docker/resolve-image.ts';
import type { Selected } from '../select-targets.ts';
import { resolveSecurity } from './security.ts';

/** The processors for which Go, and so an engine, has a name on Linux. */
const PLATFORM = /^linux\/(386|amd64|arm|arm64|loong64|mips(64)?(le)?|ppc64(le)?|riscv64|s390x)(\/v[\d.]+)?$/;

interface Context {
  root: string;
  env: Environment;
  /** CANARY_TIMEOUT. */
  limitMs: number | undefined;
}

const log = (line: string): void => void process.stderr.write(`${line.replace(/\p{Cc}+/gu, ' ')}\n`);

/** Settles the images of one run. Targets that name the same tag get the same digest. */
export class ImageResolver {
  readonly #context: Context;
  readonly #images = new Map<string, Promise<ResolvedImage>>();
  #engine: Promise<Engine> | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Undefined for a target that is a process. A mistake in the config is thrown; any other trouble is its `problem`. */
  async resolveFor(selected: Selected): Promise<TargetImage | undefined> {
    const { settings, where } = selected;
    if (!settings.image && !settings.dockerfile) return refuseImageKeys(selected);
    if (settings.image && settings.dockerfile) {
      throw new UsageError(`${where('image')} and dockerfile are both set. Keep the one that you want tested.`);
    }
    const platform = settings.platform && checkPlatform(settings.platform, where('platform'));
    const security = resolveSecurity(settings.security, where('security'), this.#context);
    const { reference, build } = settings.image
      ? { reference: checkReference(settings.image, where('image')), build: undefined }
      : this.#buildOf(selected, platform);
    // A mistyped name is refused before any pull.
    this.#sidecarName();

    try {
      const name = build ? await buildImage(await this.findEngine(), build, log) : reference;
      const resolved = { ...(await this.resolve(name, { platform, preferLocal: build !== undefined })), reference };
      const sidecar = await this.resolveSidecar();
      const { env, entrypoint, cmd } = resolved.config;
      return {
        reference,
        security,
        resolved,
        sidecar: sidecar.id,
        preset: presetOf({ env, cmd: [...entrypoint, ...cmd] }),
      };
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      log(`agent-canary: ${error.message}`);
      return { reference, security, platform, problem: error.message };
    }
  }

  /** Throws a HarnessError with the cause and the fix. */
  resolve(name: string, options: { platform?: string; preferLocal?: boolean }): Promise<ResolvedImage> {
    const key = JSON.stringify([name, options]);
    const image =
      this.#images.get(key) ??
      this.findEngine().then((engine) =>
        resolveImage(engine, name, { ...options, log, limitMs: this.#context.limitMs }),
      );
    this.#images.set(key, image);
    return image;
  }

  /** For the engine's own platform, even if the copy that it has is for another. */
  async resolveSidecar(): Promise<ResolvedImage> {
    const [name, { platform }] = [this.#sidecarName(), await this.findEngine()];
    return this.resolve(name, { platform, preferLocal: true }).catch((error: unknown) => {
      throw new HarnessError(
        `A pod needs an image with Node for its sidecar, and CANARY_SIDECAR_IMAGE can name any that you have. ${messageOf(error)}`,
      );
    });
  }

  #sidecarName(): string {
    return checkReference(this.#context.env.CANARY_SIDECAR_IMAGE?.trim() || DEFAULT_SIDECAR, 'CANARY_SIDECAR_IMAGE');
  }

  findEngine(): Promise<Engine> {
    this.#engine ??= findEngine(this.#context.env, this.#context.limitMs);
    return this.#engine;
  }

  #buildOf({ settings, where }: Selected, platform: string | undefined): { reference: string; build: Build } {
    const { root, env } = this.#context;
    const written = settings.dockerfile ?? '';
    const {
      path,
      context,
      stage,
      args = {},
    }: Exclude<typeof written, string> = typeof written === 'string' ? { path: written } : written;
    const dockerfile = userPath(path, root, env);
    if (!isFile(dockerfile)) {
      throw new UsageError(
        `${where('dockerfile')} is "${path}", but ${dockerfile} is not a file. Give its path from the project's folder.`,
      );
    }
    const folder = context ? userPath(context, root, env) : dirname(dockerfile);
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new UsageError(`${where('dockerfile')}.context is "${context}", but ${folder} is not a folder.`);
    }
    const reference = `${path}${stage ? `, stage ${stage}` : ''} (built locally)`;
    return { reference, build: { dockerfile, context: folder, stage, args, platform } };
  }
}

/** Ignoring one of these would report on something other than what the user asked for. */
function refuseImageKeys({ settings, where }: Selected): undefined {
  const key = (['platform', 'security'] as const).find((name) => settings[name] !== undefined);
  if (key) throw new UsageError(`${where(key)} applies to an image, but the target has none. Name one, or remove it.`);
}

export function checkReference(text: string, where: string): string {
  const reference = normaliseReference(text);
  if (isImageId(reference) || parseReference(reference)) return reference;
  throw new UsageError(
    `${where} is "${text}", which is not the name of an image. Give one such as ghcr.io/acme/agent:1.2, or with @sha256:<digest>.`,
  );
}

export function checkPlatform(text: string, where: string): string {
  const platform = normalisePlatform(text);
  if (PLATFORM.test(platform)) return platform;
  throw new UsageError(`${where} is "${text}". Give one Linux platform, such as linux/amd64 or linux/arm64.`);
}
