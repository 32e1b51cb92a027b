import { createHash } from 'node:crypto';
import { parseReference } from '../../base/image-reference.ts';
import type { ResolvedImage } from '../../config/image.ts';
import type { TargetImage } from '../../config/target-image.ts';
import { dockerAt, statusOf } from '../docker/connection.mjs';
import { engineCall } from '../docker/deadline.ts';

/** Where a pod has the volume. It holds the files that the login wrote, by their paths below the home. */
export const LOGIN_PATH = '/agent-canary-login';

export interface LoginVolume {
  name: string;
  /** What it is a login for, in words. */
  purpose: string;
}

/** A login serves every tag of one repository, because each new preview is a new image. */
export function loginVolumeFor(targetName: string, { reference }: ResolvedImage): LoginVolume {
  const source = parseReference(reference)?.repository ?? reference;
  const hash = createHash('sha256').update(source).digest('hex').slice(0, 10);
  return { name: `agent-canary-login-${targetName}-${hash}`, purpose: `${targetName} in ${source}` };
}

/** What a target's image gains if `agent-canary login` has made a volume for it. */
export async function findLogin(
  targetName: string,
  image: ResolvedImage,
): Promise<Pick<TargetImage, 'login' | 'volumes'> | undefined> {
  const { name } = loginVolumeFor(targetName, image);
  const inspecting = (await dockerAt(image.engine.address)).getVolume(name).inspect();
  return engineCall(
    `look up the volume ${name}`,
    inspecting.then(
      () => ({ login: name, volumes: { [LOGIN_PATH]: name } }),
      (error: unknown) => (statusOf(error) === 404 ? undefined : Promise.reject(error)),
    ),
  );
}
