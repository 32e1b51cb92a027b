import { posix } from 'node:path';
import type { Preset } from '../harness/config/preset.ts';
import { openab } from './openab.ts';

export const PRESETS: Record<string, Preset> = { openab };

/** Recognises an image by its gateway: it sets the gateway's variable, or its ENTRYPOINT and CMD name the program. */
export function presetOf(image: { env: Record<string, string>; cmd: readonly string[] }): Preset | undefined {
  return Object.values(PRESETS).find(
    ({ gateway }) =>
      gateway.commandVariable in image.env || image.cmd.some((word) => posix.basename(word) === gateway.program),
  );
}
