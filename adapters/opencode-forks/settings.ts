import type { ScriptedWorld } from '../../harness/config/adapter.ts';
import opencode from '../opencode.ts';

/** opencode's config for the scripted model, as JSON. Its forks read the same under another name. */
export function opencodeSettings(world: ScriptedWorld): string {
  return opencode.scripted?.(world).env?.OPENCODE_CONFIG_CONTENT ?? '';
}
