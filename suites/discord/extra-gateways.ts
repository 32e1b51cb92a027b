// Gateways besides the layer's main one. Each has a fake Discord and an environment of its own, so they run side by side.
import pLimit from 'p-limit';
import { type DeployOptions, deploy, type GatewayDriver } from '../../experimental/discord.ts';
import { notApplicable, type ScenarioContext } from '../../layer.ts';
import { stop } from './layer.ts';

/** Starting is most of what a gateway costs, and a crowd of starts would make the others miss their time limits. */
const starts = pLimit(2);

/** Deploys a gateway and starts it. It ends with the scenario. */
export function startExtraGateway(
  context: ScenarioContext,
  name: string,
  options: DeployOptions,
): Promise<GatewayDriver> {
  if (context.target.gateway?.live) throw stop(notApplicable('It needs control of Discord, which is live.'));
  // It takes none of the layer's slots: a gateway that lasts would keep one from the others for good.
  const environment: ScenarioContext['environment'] = async () => {
    const opened = await (await context.runtime()).open(name);
    context.defer(() => opened.close());
    return opened;
  };
  return starts(async () => {
    const driver = await deploy({ ...context, environment }, { ...options, isExtra: true });
    await driver.start();
    return driver;
  });
}
