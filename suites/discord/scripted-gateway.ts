// How a scenario gets a gateway with the scripted agent behind it.
import {
  type DeployOptions,
  type FeatureName,
  type GatewayDriver,
  gatewayOf,
  type ScriptedAgent,
} from '../../experimental/discord.ts';
import { withCause } from '../../experimental/layer.ts';
import { fromFindings, notApplicable, type Recorder, type Scenario, type ScenarioContext } from '../../layer.ts';
import { overriddenCommand } from './command-setup.ts';
import { startExtraGateway } from './extra-gateways.ts';
import { type DiscordCheck, defineScenario, stop } from './layer.ts';
import { deployed } from './start.ts';
import { onScriptedAgent } from './tested-against.ts';

/** The threads of earlier scenarios keep their agents, and must not fill the pool for a later one. */
const ROOMY_POOL = 200;

export type ScriptedGateway = GatewayDriver & { agent: ScriptedAgent };
export type SharedGateway = Scenario<{ gateway: ScriptedGateway }>;

export interface Where extends Pick<DeployOptions, 'setUp'> {
  /** Without one of these, the scenario is Not applicable and starts nothing. */
  needs?: FeatureName[];
  /** The gateway on which it takes its turn. The default is `plainGateway`. With `setUp`, it gets one of its own. */
  on?: SharedGateway;
}

export async function startScriptedGateway(
  context: ScenarioContext,
  name: string,
  options: DeployOptions = {},
): Promise<ScriptedGateway> {
  if (context.target.gateway?.scriptedAgent === false)
    throw stop(notApplicable('The config turns the scripted agent off, in `gateway.scriptedAgent`.'));
  const setUp: DeployOptions['setUp'] = async (surroundings) => {
    const { settings = [], env } = (await options.setUp?.(surroundings)) ?? {};
    return { settings: [surroundings.features.present.pool?.settings(ROOMY_POOL), ...settings], env };
  };
  return (await startExtraGateway(context, name, { ...options, setUp, agent: 'scripted' })) as ScriptedGateway;
}

/** With the gateway's defaults. Nothing else is tried on the scripted agent unless this one answers. */
export const plainGateway: SharedGateway = onScriptedAgent({
  ...defineScenario<{ gateway: ScriptedGateway }>('scripted', 'reply.exact', async (context, record) => {
    await context.observation(deployed, 'ready');
    const gateway = await startScriptedGateway(context, 'scripted', { setUp: overriddenCommand });
    await gateway.run('scripted', async () => {
      const missing = (await gateway.say()).unanswered('A mention');
      const findings = withCause({ explainedBy: ['mention.one-thread', 'mention.one-reply'] }, missing);
      if (missing.length > 0) throw stop(fromFindings(findings, 'Look at how the gateway starts the agent.'));
    });
    record('gateway', gateway);
  }),
  lasting: true,
});

/** A gateway with other settings, for several scenarios to take turns on. `owner` fails if it does not start. */
export function defineSharedGateway(name: string, owner: DiscordCheck, setUp: Where['setUp']): SharedGateway {
  const scenario = defineScenario<{ gateway: ScriptedGateway }>(name, owner, async (context, record) => {
    await context.observation(plainGateway, 'gateway');
    record('gateway', await startScriptedGateway(context, name, { setUp }));
  });
  return onScriptedAgent({ ...scenario, lasting: true });
}

/** The scenario has the gateway to itself. Afterwards, its open turns are ended and the agent behaves as usual again. */
export function defineScriptedScenario<Observations>(
  name: string,
  owner: DiscordCheck,
  { needs = [], on = plainGateway, setUp }: Where,
  run: (gateway: ScriptedGateway, record: Recorder<Observations>, context: ScenarioContext) => Promise<void>,
): Scenario<Observations> {
  const scenario = defineScenario<Observations>(name, owner, async (context, record) => {
    const { features } = await gatewayOf(context);
    for (const feature of needs) features.require(feature);
    const shared = await context.observation(on, 'gateway');
    const gateway = setUp ? await startScriptedGateway(context, name, { setUp }) : shared;
    context.keep(gateway);
    await gateway.run(name, async () => {
      try {
        await run(gateway, record, context);
      } finally {
        gateway.agent.reset();
        for (const prompt of gateway.agent.prompts) prompt.end();
      }
    });
  });
  return onScriptedAgent(scenario);
}
