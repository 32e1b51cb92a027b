import type { Target } from '../../config/target.ts';
import { secretsOf } from '../../engine/credentials.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { podImageOf } from '../../runtime/pod/open-pod.ts';
import type { PodRuntime } from '../../runtime/pod/pod-runtime.ts';

/** From now on, the layer's pod runs the image of this target. The files of its environments stay. */
export async function switchImage(context: ScenarioContext, target: Target): Promise<void> {
  for (const secret of secretsOf(target)) context.redactor.add(secret);
  await ((await context.runtime()) as PodRuntime).switchImage(podImageOf(target));
}
