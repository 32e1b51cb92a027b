import type { ResolvedImage } from '../../config/image.ts';
import { dockerAt } from '../../runtime/docker/connection.mjs';
import { ask, ENGINE_LIMIT_MS, engineCall } from '../../runtime/docker/deadline.ts';
import { platformQuery } from '../../runtime/docker/local-image.ts';

/** The command of each build step, oldest first. */
export async function historyOf({ engine, id, platform, reference }: ResolvedImage): Promise<string[]> {
  const reading = ask<{ CreatedBy?: string }[]>(
    await dockerAt(engine.address),
    `/images/${id}/history`,
    ENGINE_LIMIT_MS,
    { query: platformQuery(platform) },
  );
  const steps = await engineCall(`read the history of ${reference}`, reading);
  return steps.map(({ CreatedBy = '' }) => CreatedBy).reverse();
}
