import type Docker from 'dockerode';
import { HarnessError, messageOf } from '../../base/errors.ts';
import { isImageId, parseReference, type Reference, satisfiesPlatform } from '../../base/image-reference.ts';
import type { Engine, ResolvedImage } from '../../config/image.ts';
import { dockerAt } from './connection.mjs';
import { findLocalImage, hasPulledSibling, type LocalImage, markPulled, releaseDigest } from './local-image.ts';
import { type Manifest, RemoteImage } from './registry.ts';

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
  const settle = (
    { id, platform, config }: LocalImage,
    remote?: Pick<ResolvedImage, 'digest' | 'platforms'>,
  ): ResolvedImage => {
    if (chosen && !satisfiesPlatform(platform, chosen)) throw wrongPlatform(reference, [platform], chosen);
    return { reference, id, ...remote, platform, config, engine };
  };

  const here = await findLocalImage(engine, reference, chosen);
  const parts = isImageId(reference) ? undefined : parseReference(reference);
  if (!parts) {
    if (here) return settle(here);
    throw new HarnessError(
      `The engine has no image with the id ${reference}. \`docker images\` lists those that it has.`,
    );
  }
  if (here && options.preferLocal && (!chosen || satisfiesPlatform(here.platform, chosen))) return settle(here);
  const remote = new RemoteImage(docker, engine, parts, options.limitMs);
  if (here && !parts.digest && !(await wasPulled(docker, engine, here, parts, remote))) {
    if (parts.registry && parts.registry !== 'localhost' && givesBuildsADigest(engine, here)) {
      log(`${parts.registry} does not confirm this engine's ${reference}, so it is tested as a local build.`);
    }
    return settle(here);
  }

  let manifest: Manifest;
  try {
    manifest = await remote.manifest();
  } catch (error) {
    if (!here) throw error;
    if (parts.digest) return settle(here, { digest: parts.digest });
    const copy = here.digests[0] ? `${parts.repository}@${here.digests[0]}` : here.id;
    throw new HarnessError(
      `${messageOf(error)} The engine has a copy, which may be out of date. To test that, name it ${copy}.`,
    );
  }

  const { platforms } = manifest;
  // With no choice made, an image for a single platform is tried as it is: the engine may be able to emulate it.
  const wanted = chosen ?? (platforms.length > 1 ? engine.platform : platforms[0]);
  const fits = (platform: string): boolean => !wanted || satisfiesPlatform(platform, wanted);
  if (wanted && platforms.length > 0 && !platforms.some(fits)) throw wrongPlatform(reference, platforms, wanted);

  let image = here && (await findLocalImage(engine, reference, wanted));
  let digest = image && fits(image.platform) && manifest.isExact && (await remote.digestAmong(image.digests, manifest));
  if (!digest) {
    if (image && parts.digest && !givesBuildsADigest(engine, image)) await releaseDigest(docker, image, parts);
    const reported = await remote.pull(wanted, log);
    image = await findLocalImage(engine, reference, wanted);
    digest = await remote.digestAmong(reported ? [reported] : (image?.digests ?? []), manifest);
  }
  if (!image || !digest) {
    throw new HarnessError(`${reference} changed while it was being pulled. Run again, or name it by its digest.`);
  }
  if (platforms.length > 0 && !fits(image.platform)) {
    throw new HarnessError(
      `${engine.name} shows only the ${image.platform} image of ${reference}, although ${wanted} was pulled. Use Docker 28.1 or later, or remove the image and run again.`,
    );
  }
  if (!parts.digest && !image.isMarkedPulled && givesBuildsADigest(engine, image))
    await markPulled(docker, image, parts);
  return settle(image, { digest, platforms: platforms.length > 0 ? platforms : [image.platform] });
}

/** The containerd store, where the id is a digest, and Podman give one to images that no registry has seen. */
function givesBuildsADigest({ kind }: Engine, { id, digests }: LocalImage): boolean {
  return digests.length > 0 && (kind === 'podman' || digests.includes(id));
}

/** A pull must never replace an image that the user built or loaded under the same name. */
async function wasPulled(
  docker: Docker,
  engine: Engine,
  image: LocalImage,
  reference: Reference,
  remote: RemoteImage,
): Promise<boolean> {
  // Podman's name for what has no registry.
  if (engine.kind === 'podman' && reference.registry === 'localhost') return false;
  if (givesBuildsADigest(engine, image)) return image.isMarkedPulled || remote.holdsOneOf(image.digests);
  if (image.digests.length > 0) return true;
  return engine.kind === 'docker' && !image.wasTagged && hasPulledSibling(docker, reference);
}

function wrongPlatform(reference: string, platforms: string[], wanted: string): HarnessError {
  return new HarnessError(
    `${reference} is for ${platforms.join(' and ')}, not ${wanted}. Set the target's platform (or CANARY_PLATFORM) to ${platforms.length > 1 ? 'one of those' : 'that'}, or build the image for ${wanted}.`,
  );
}
