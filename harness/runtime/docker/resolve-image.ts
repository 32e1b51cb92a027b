import type Docker from 'dockerode';
import { HarnessError, messageOf } from '../../base/errors.ts';
import {
  isImageId,
  normalisePlatform,
  parseReference,
  type Reference,
  satisfiesPlatform,
} from '../../base/image-reference.ts';
import type { Engine, ImageConfig, ResolvedImage } from '../../config/image.ts';
import { dockerAt, statusOf } from './connection.mjs';
import { ask, ENGINE_LIMIT_MS, engineCall } from './deadline.ts';
import { RemoteImage } from './registry.ts';

type Inspected = Docker.ImageInspectInfo & { Variant?: string; Metadata?: { LastTagTime?: string } };

export interface ResolveOptions {
  /** Normalised. The default is the engine's own, or whatever a local image is for. */
  platform?: string;
  /** Takes the lines that tell of a pull. */
  log?: (line: string) => void;
  /** For an image whose exact version does not matter: the registry is asked only if the engine has none. */
  preferLocal?: boolean;
  /** Lowers the time limit for a registry's answer. */
  limitMs?: number;
}

/** Settles what a name stands for, and pulls it if needed. Throws a HarnessError with the cause and the fix. */
export async function resolveImage(
  engine: Engine,
  reference: string,
  options: ResolveOptions = {},
): Promise<ResolvedImage> {
  const { platform: chosen, log = () => {} } = options;
  const docker = await dockerAt(engine.address);
  const inspect = (name: string): Promise<Inspected | undefined> => inspectImage(docker, name, chosen);
  const settle = (image: Inspected, remote?: { digest: string; platforms?: string[] }): ResolvedImage => {
    const platform = platformOf(image);
    if (chosen && !satisfiesPlatform(platform, chosen)) throw wrongPlatform(reference, [platform], chosen);
    return { reference, id: image.Id, ...remote, platform, config: configOf(image), engine };
  };

  const here = await inspect(reference);
  const parts = isImageId(reference) ? undefined : parseReference(reference);
  if (!parts) {
    if (here) return settle(here);
    throw new HarnessError(
      `The engine has no image with the id ${reference}. \`docker images\` lists those that it has.`,
    );
  }
  if (here && (options.preferLocal || !(await wasPulled(docker, here, parts)))) return settle(here);

  const remote = new RemoteImage(docker, parts, options.limitMs);
  let found: Awaited<ReturnType<RemoteImage['describe']>>;
  try {
    found = await remote.describe();
  } catch (error) {
    if (!here) throw error;
    if (parts.digest) return settle(here, { digest: parts.digest });
    // The containerd image store gives a digest even to an image that was built on it.
    const [digest] = digestsOf(here, parts);
    if (!parts.registry && digest === here.Id) return settle(here);
    const copy = digest ? `${parts.repository}@${digest}` : here.Id;
    throw new HarnessError(
      `${messageOf(error)} The engine has a copy, which may be out of date. To test that, name it ${copy}.`,
    );
  }

  // With no choice made, an image for a single platform is tried as it is: the engine may be able to emulate it.
  const wanted = chosen ?? (found.platforms.length === 1 ? found.platforms[0] : undefined) ?? engine.platform;
  if (found.platforms.length > 0 && !found.platforms.some((platform) => satisfiesPlatform(platform, wanted))) {
    throw wrongPlatform(reference, found.platforms, wanted);
  }
  if (here && digestsOf(here, parts).includes(found.digest) && satisfiesPlatform(platformOf(here), wanted)) {
    return settle(here, found);
  }
  const digest = (await remote.pull(wanted, log)) ?? found.digest;
  const pulled = await inspect(reference);
  if (!pulled || digest !== found.digest) {
    throw new HarnessError(`${reference} changed while it was being pulled. Run again, or name it by its digest.`);
  }
  return settle(pulled, found);
}

function inspectImage(docker: Docker, name: string, platform: string | undefined): Promise<Inspected | undefined> {
  // An engine that keeps several platforms under one name needs to be told which. The others ignore this.
  const [os, architecture, variant] = platform?.split('/') ?? [];
  const query = platform ? `?${new URLSearchParams({ platform: JSON.stringify({ os, architecture, variant }) })}` : '';
  const inspecting = ask<Inspected>(docker, `/images/${name}/json${query}`, ENGINE_LIMIT_MS);
  const unlessMissing = (error: unknown): undefined => {
    if (statusOf(error) !== 404) throw error;
  };
  return engineCall(`look up ${name}`, inspecting.catch(unlessMissing));
}

/** A pull must never replace an image that the user built or loaded under the same name. */
async function wasPulled(docker: Docker, image: Inspected, reference: Reference): Promise<boolean> {
  if (digestsOf(image, reference).length > 0) return true;
  if (Date.parse(image.Metadata?.LastTagTime ?? '') > 0) return false;
  // Of the platforms of one manifest, the classic image store notes the digest only on the first that was pulled.
  const siblings = docker.listImages({ filters: { reference: [reference.repository] } });
  return (await engineCall('list its images', siblings)).some((sibling) => digestsOf(sibling, reference).length > 0);
}

function digestsOf({ RepoDigests }: { RepoDigests?: string[] }, { repository }: Reference): string[] {
  const own = (RepoDigests ?? []).map(parseReference).filter((name) => name?.repository === repository);
  return own.flatMap((name) => name?.digest ?? []);
}

function platformOf({ Os, Architecture, Variant = '' }: Inspected): string {
  return normalisePlatform(`${Os}/${Architecture}/${Variant}`);
}

function wrongPlatform(reference: string, platforms: string[], wanted: string): HarnessError {
  return new HarnessError(
    `${reference} is for ${platforms.join(' and ')}, not ${wanted}. Set the target's platform (or CANARY_PLATFORM) to ${platforms.length > 1 ? 'one of those' : 'that'}, or build the image for ${wanted}.`,
  );
}

function configOf({ Config }: Inspected): ImageConfig {
  const variables = (Config?.Env ?? []).map((entry) => /^([^=]*)=?(.*)$/s.exec(entry)?.slice(1) ?? []);
  return {
    env: Object.fromEntries(variables),
    entrypoint: [Config?.Entrypoint ?? []].flat(),
    cmd: Config?.Cmd ?? [],
    user: Config?.User ?? '',
    workingDir: Config?.WorkingDir ?? '',
    labels: Config?.Labels ?? {},
    healthcheck: (Config as { Healthcheck?: Docker.HealthConfig } | undefined)?.Healthcheck?.Test ?? [],
  };
}
