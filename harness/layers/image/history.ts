import type { ResolvedImage } from '../../config/image.ts';
import { dockerAt } from '../../runtime/docker/connection.mjs';
import { engineCall } from '../../runtime/docker/deadline.ts';

/** The command of each build step, oldest first. */
export async function historyOf({ engine, id, reference }: ResolvedImage): Promise<string[]> {
  const reading = (await dockerAt(engine.address)).getImage(id).history();
  const steps: { CreatedBy?: string }[] = await engineCall(`read the history of ${reference}`, reading);
  return steps.map(({ CreatedBy = '' }) => CreatedBy).reverse();
}
