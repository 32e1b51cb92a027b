import { importModule } from '../base/import-module.mjs';
import { type LoadedConfig, loadConfig } from '../plan/load-config.ts';
import { findProjectRoot } from '../plan/project-root.ts';

/** The config of the project that the current folder belongs to. */
export function loadProjectConfig(): Promise<LoadedConfig> {
  return loadConfig(findProjectRoot(process.cwd()), importModule);
}
