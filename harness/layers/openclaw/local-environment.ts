import type { ScenarioContext } from '../../engine/scenario.ts';
import { ProcessRuntime } from '../../runtime/process/process-runtime.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';

/** An environment on this machine, also when the target is in a pod. */
export async function openLocalEnvironment(context: ScenarioContext, name: string): Promise<TargetEnvironment> {
  const runtime = await ProcessRuntime.start({
    scratch: context.plan.scratch,
    model: context.target.model,
    label: name,
  });
  context.defer(() => runtime.close());
  return runtime.open(name);
}
