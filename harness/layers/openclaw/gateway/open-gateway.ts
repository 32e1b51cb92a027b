import type { ScenarioContext } from '../../../engine/scenario.ts';
import { notApplicable, type Verdict } from '../../../evidence/verdict.ts';
import type { Gateway } from './gateway.ts';

/** The target's gateway: the running container that it names, or else one that is started. Only that half is loaded. */
export async function openGateway(
  context: ScenarioContext,
  onRegistration: (verdict: Verdict) => void,
): Promise<Gateway> {
  const container = context.target.openclaw?.attach;
  if (!container) return (await import('./start-gateway.ts')).startGateway(context, onRegistration);
  onRegistration(notApplicable('The canary does not change the config of a gateway that it attaches to.'));
  return (await import('./attach-gateway.ts')).attachGateway(context, container);
}
