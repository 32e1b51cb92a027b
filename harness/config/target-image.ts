import { HarnessError } from '../base/errors.ts';
import type { ResolvedImage, Security } from './image.ts';
import type { Preset } from './preset.ts';
import type { Target } from './target.ts';

/** The image that a target is. It is settled once, so every layer runs the same one. */
export interface TargetImage {
  /** As the user wrote it. */
  reference: string;
  security: Security;
  /** The one that the user asked for. */
  platform?: string;
  /** Absent when there is a `problem`. */
  resolved?: ResolvedImage;
  /** Why the image cannot be run, and the fix. It leaves this target Not verified, and the others run. */
  problem?: string;
  /** The id of the sidecar's image. */
  sidecar?: string;
  /** The family of images that it was recognised as one of. */
  preset?: Preset;
  /** Volumes that outlive the run, such as a login: names by mount path. */
  volumes?: Record<string, string>;
  /** The one of them that holds the saved login. Only live mode has it. */
  login?: string;
}

/** Throws a HarnessError with the cause and the fix when the image could not be had. */
export function resolvedImageOf({ name, image }: Target): ResolvedImage {
  if (image?.resolved) return image.resolved;
  throw new HarnessError(image?.problem ?? `The target ${name} is a process, and has no image.`);
}

/** The report's lines about the target's image. */
export function imageFacts({ image }: Target): Record<string, string> {
  if (!image) return {};
  const { digest, id } = image.resolved ?? {};
  const local = id && `${id} (the id of a local image, which has no registry digest)`;
  return { Image: image.reference, Digest: digest ?? local ?? 'Not resolved' };
}
