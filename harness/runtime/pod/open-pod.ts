import { DEFAULT_SECURITY } from '../../config/image.ts';
import type { RunPlan, Target } from '../../config/target.ts';
import { resolvedImageOf } from '../../config/target-image.ts';
import type { PodImage, PodOptions, PodRuntime } from './pod-runtime.ts';

/** The pod in which one layer runs an image target. Throws a HarnessError when the image could not be had. */
export async function openPod(
  plan: RunPlan,
  target: Target,
  layerId: string,
  changes: Partial<PodOptions> = {},
): Promise<PodRuntime> {
  const image = podImageOf(target);
  const { sidecar = '', security = DEFAULT_SECURITY, volumes } = target.image ?? {};
  const { PodRuntime } = await import('./pod-runtime.ts');
  return PodRuntime.start({
    run: plan,
    label: layerId,
    ...image,
    sidecar,
    security,
    network: target.model === 'live' ? 'normal' : 'sealed',
    volumes,
    ...changes,
  });
}

export function podImageOf(target: Target): PodImage {
  const image = resolvedImageOf(target);
  const gateway = target.image?.preset?.gateway;
  const { workingDir } = image.config;
  return {
    image,
    clearedEnvironment: gateway && { keep: gateway.agentEnv, defaults: gateway.agentEnvDefaults },
    // A command that the engine would start in the image's WORKDIR may well name files relative to it.
    agent: { command: target.command, workingDir: gateway || workingDir === '/' ? undefined : workingDir },
  };
}
