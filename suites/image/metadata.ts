// The first scenario. Every check waits for it, so that a baked-in credential is known, and masked, before any output.

import {
  type BakedCredential,
  findBakedCredentials,
  historyOf,
  type ResolvedImage,
  resolvedImageOf,
} from '../../experimental/image.ts';
import { notApplicable } from '../../layer.ts';
import { defineScenario, stop } from './layer.ts';

interface Metadata {
  credentials: { found: Omit<BakedCredential, 'value'>[]; steps: number };
  image: ResolvedImage;
}

export const metadata = defineScenario<Metadata>('metadata', 'image.digest', async (context, record) => {
  if (!context.target.image)
    throw stop(notApplicable('The target is a process, not an image. Name one in `image` or CANARY_IMAGE.'));
  const image = resolvedImageOf(context.target);
  const history = await historyOf(image);
  const baked = findBakedCredentials({ ...image.config, history });
  for (const { value } of baked) context.redactor.add(value);
  context.notes.basis.push('the image as it is, with no volumes and no network');
  context.notes.facts['Image platform'] = image.platform;
  record('credentials', { found: baked.map(({ where, doubtful }) => ({ where, doubtful })), steps: history.length });
  record('image', image);
});
