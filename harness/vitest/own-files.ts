// This package as Vite sees it, whether it is a clone's TypeScript or an installed copy's JavaScript.
import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vitest/config';

export const OWN_FOLDER = fileURLToPath(new URL('../..', import.meta.url));

/**
 * Vitest hands JavaScript under node_modules straight to Node. Ours must go through Vite all the same, because it
 * imports the user's adapters, which are TypeScript.
 */
export const OWN_MODULES = new RegExp(`^${OWN_FOLDER.replace(/[^\w/]/g, '\\$&')}(?!(.*/)?node_modules/)`);

/** Leads `agent-canary` and its entries to the copy that is running. A clone has no build for `exports` to point at. */
export function ownEntriesPlugin(): Plugin {
  return {
    name: 'agent-canary:entries',
    enforce: 'pre',
    resolveId(source): string | undefined {
      const match = /^agent-canary(?:\/((?:experimental\/)?\w+))?$/.exec(source);
      const path = match && `${OWN_FOLDER}${match[1] ?? 'index'}${extname(import.meta.url)}`;
      return path && existsSync(path) ? path : undefined;
    },
  };
}
