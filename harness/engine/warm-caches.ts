// Some agents unpack themselves into the home at their first start. Later homes get a copy of the adapter's `caches`.
import { posix } from 'node:path';
import { HarnessError } from '../base/errors.ts';
import { runToEnd } from '../runtime/run-to-end.ts';
import type { Runtime, TargetEnvironment } from '../runtime/runtime.ts';
import type { ScenarioContext } from './scenario.ts';

/** A home in which no agent runs, and which lasts as long as its runtime. Undefined if the folders could not be kept. */
const kept = new WeakMap<Runtime, Promise<TargetEnvironment | undefined>>();

/** Call it when an agent has started in this environment. Only a runtime's first start counts, and that one is cold. */
export async function keepCaches(context: ScenarioContext, from: TargetEnvironment): Promise<void> {
  const { caches } = context.adapter;
  if (!caches || context.plan.debug) return;
  const runtime = await context.runtime();
  if (kept.has(runtime)) return;
  const keeping = runtime.open('caches').then(async (to) => {
    // Another release may fill other folders, and an image may lack `cp`. Every start is then cold.
    const failure = await copy(caches, from, to);
    if (failure)
      context.notes.facts.Warmed = `Nothing, because ${failure.folder} could not be copied from the first home`;
    return failure ? undefined : to;
  });
  kept.set(runtime, keeping);
  await keeping;
}

export async function warmCaches(context: ScenarioContext, to: TargetEnvironment): Promise<void> {
  const { caches } = context.adapter;
  const from = caches && (await kept.get(await context.runtime()));
  if (!from) return;
  const failure = await copy(caches, from, to);
  if (failure) throw new HarnessError(`Could not copy ${failure.folder} into a new home: ${failure.output}`);
  context.transcript.add('canary', `the home has a copy of ${caches.join(', ')}`);
  context.notes.facts.Warmed = `Later homes got a copy of ${caches.join(', ')} from the first`;
}

async function copy(
  folders: string[],
  from: TargetEnvironment,
  to: TargetEnvironment,
): Promise<{ folder: string; output: string } | undefined> {
  for (const folder of folders) {
    const target = posix.join(to.paths.home, folder);
    await to.files.mkdir(target);
    const { code, merged } = await runToEnd(to, ['cp', '-a', `${posix.join(from.paths.home, folder)}/.`, target]);
    if (code !== 0) return { folder, output: `${merged}`.trim() };
  }
  return undefined;
}
