import { isDeepStrictEqual } from 'node:util';
import type { Target } from '../../config/target.ts';
import type { Features } from './features.ts';

/**
 * The variables with which the gateway finds this command though its config names none. They are empty where the image
 * has that very command. Undefined if only the config can name it.
 */
export function defaultCommandVariables(
  { image }: Target,
  features: Features,
  command: readonly string[],
): Record<string, string> | undefined {
  const name = features.present.agentCommand?.variable;
  if (!name || command.some((word) => !/^\S+$/.test(word))) return undefined;
  const own = image?.resolved?.config.env[name];
  if (image && own === undefined) return undefined;
  return isDeepStrictEqual(own?.trim().split(/\s+/), command) ? {} : { [name]: command.join(' ') };
}
