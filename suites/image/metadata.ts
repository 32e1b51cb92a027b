// The first scenario. Every check waits for it, so that a baked-in credential is known, and masked, before any output.

import type { ResolvedImage } from '../../harness/config/image.ts';
import { resolvedImageOf } from '../../harness/config/target-image.ts';
import { defineScenario } from '../../harness/engine/scenario.ts';
import { type BakedCredential, findBakedCredentials } from '../../harness/evidence/baked-credentials.ts';
import { notApplicable, VerdictError } from '../../harness/evidence/verdict.ts';
import { historyOf } from '../../harness/layers/image/history.ts';

interface Metadata {
  credentials: { found: Omit<BakedCredential, 'value'>[]; steps: number };
  image: ResolvedImage;
}

export const metadata = defineScenario<Metadata>('metadata', 'image.digest', async (context, record) => {
  if (!context.target.image)
    throw new VerdictError(
      notApplicable('The target is a process, not an image. Name one in `image` or CANARY_IMAGE.'),
    );
  const image = resolvedImageOf(context.target);
  const history = await historyOf(image);
  const baked = findBakedCredentials({ ...image.config, history });
  for (const { value } of baked) context.redactor.add(value);
  context.notes.basis.push('the image as it is, with no volumes and no network');
  context.notes.facts['Image platform'] = image.platform;
  record('credentials', { found: baked.map(({ where, doubtful }) => ({ where, doubtful })), steps: history.length });
  record('image', image);
});
