import { importModule } from '../base/import-module.mjs';
import type { Target } from '../config/target.ts';
import { readVariables, type Variables } from '../config/variables.ts';
import type { AdapterContext } from '../plan/load-adapter.ts';
import { ADAPTER_CATALOG } from '../plan/load-adapter.ts';
import { findProjectRoot } from '../plan/project-root.ts';
import { resolveTargets } from '../plan/resolve-targets.ts';
import { loadProjectConfig } from './project-config.ts';

/** The targets that a run in the current folder would have, with `changes` in place of those variables. */
export async function resolveProjectTargets(changes: Partial<Variables> = {}): Promise<Target[]> {
  const variables = { ...readVariables(process.env, process.cwd()), ...changes };
  return (await resolveTargets(await loadProjectConfig(), variables, projectContext())).targets;
}

export function projectContext(): AdapterContext {
  return {
    root: findProjectRoot(process.cwd()),
    env: process.env,
    adapters: ADAPTER_CATALOG,
    importModule,
  };
}
