import { afterAll, inject } from 'vitest';
import { adapterOf } from '../adapter/target-adapter.ts';
import type { Target } from '../config/target.ts';
import { UsageError } from '../errors.ts';
import type { LayerMeta } from '../evidence/records.ts';
import { isWanted, type Layer } from '../suite/layer.ts';
import { LayerRun } from '../suite/layer-run.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** Set in the project of a user's own suite. */
    canarySuite: Layer;
  }
}

const plan = inject('canary');
export const layer = inject('canarySuite');
if (!plan || !layer) {
  throw new UsageError(
    'This file uses agent-canary/test, but does not run as a suite. List it in canary({ suites: [{ id, file }] }), and name it so that no other project includes it, such as rules.canary.ts.',
  );
}

/** This worker's own copies, to which tests add their known failures. */
export const targets: Target[] = structuredClone(plan.targets.filter((target) => isWanted(layer, target, plan)));

const runs = new Map<Target, LayerRun>();

export async function runFor(target: Target): Promise<LayerRun> {
  const adapter = await adapterOf(target);
  const run = runs.get(target) ?? new LayerRun(plan, target, adapter, layer.id);
  runs.set(target, run);
  return run;
}

// biome-ignore lint/correctness/noEmptyPattern: Vitest reads a hook's fixtures from this pattern.
afterAll(async ({}, { file }) => {
  const closing = [...runs].map(
    async ([{ name }, run]): Promise<LayerMeta> => ({ target: name, layer: layer.id, record: await run.close() }),
  );
  await Promise.allSettled(closing);
  file.meta.canaryLayers = await Promise.all(closing);
});
