import { AGENT_VARIABLES, type GatewaySetup, type GatewaySurroundings } from '../../experimental/discord.ts';

export const DEFAULT_ARGUMENT = '--from-the-variable';
export const INHERITED = 'from the gateway';

/** Names the agent's program alone, over a default that has an argument, and passes one variable on. */
export function overriddenCommand({ features, agentCommand: [command] }: GatewaySurroundings): GatewaySetup {
  const { agentCommand, inheritVariables } = features.present;
  return {
    settings: [agentCommand?.override({ command }), inheritVariables?.settings([AGENT_VARIABLES.inherited])],
    env: {
      ...(agentCommand && { [agentCommand.variable]: `${command} ${DEFAULT_ARGUMENT}` }),
      [AGENT_VARIABLES.inherited]: INHERITED,
    },
  };
}
