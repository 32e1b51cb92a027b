import type { RunPlan, Target } from '../config/target.ts';
import { ProcessRuntime } from './process/process-runtime.ts';
import type { Runtime } from './runtime.ts';

/** The runtime in which one layer runs one target. */
export async function openRuntime(plan: RunPlan, target: Target, layerId: string): Promise<Runtime> {
  if (target.image) return (await import('./pod/open-pod.ts')).openPod(plan, target, layerId);
  // One of the doctor's checks is that no file is left.
  const keep = plan.debug?.keepsHomes && layerId !== 'doctor';
  return ProcessRuntime.start({ scratch: plan.scratch, model: target.model, label: layerId, keep });
}
