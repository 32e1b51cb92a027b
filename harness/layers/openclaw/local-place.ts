import type { Lab } from '../../engine/scenario.ts';
import { ProcessRuntime } from '../../runtime/process/process-runtime.ts';
import type { Place } from '../../runtime/runtime.ts';

/** A place on this machine, also when the target is in a pod. */
export async function openLocalPlace(lab: Lab, name: string): Promise<Place> {
  const runtime = await ProcessRuntime.start({ scratch: lab.plan.scratch, model: lab.target.model, label: name });
  lab.defer(() => runtime.close());
  return runtime.open(name);
}
