import { isObject, type JsonObject } from '../base/json.ts';
import type { GatewayWorld } from './gateway-adapter.ts';

/** Lays the user's settings over a generated config. Objects are merged, and anything else is replaced. */
export function overlay(generated: JsonObject, settings: JsonObject): JsonObject {
  const merged = Object.entries(settings).map(([key, value]) => {
    const under = generated[key];
    return [key, isObject(under) && isObject(value) ? overlay(under, value) : value];
  });
  return { ...generated, ...Object.fromEntries(merged) };
}

export function namesAgentCommand({ agent }: JsonObject): boolean {
  return isObject(agent) && ('command' in agent || 'args' in agent);
}

/**
 * The `command` and `args` of a config's `agent` table. A user who sets either wants to see what the gateway makes of
 * exactly that, so neither is generated then, nor where the gateway finds the command by itself.
 */
export function agentCommandKeys({ agent, settings }: GatewayWorld): JsonObject {
  if (agent.isDefault || namesAgentCommand(settings)) return {};
  return { command: agent.command[0], args: agent.command.slice(1) };
}
