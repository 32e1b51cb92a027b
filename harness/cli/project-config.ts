import { pathToFileURL } from 'node:url';
import { type LoadedConfig, loadConfig } from '../plan/load-config.ts';
import { findProjectRoot } from '../plan/project-root.ts';

export async function importModule(path: string): Promise<{ default?: unknown }> {
  // Node 20 cannot load TypeScript, and later ones only some of it.
  if (/\.[cm]?ts$/.test(path)) await import('tsx' as string);
  const module = await import(pathToFileURL(path).href);
  // In a project without "type": "module", a .ts file is compiled to CommonJS, which wraps its exports once more.
  return module.default?.__esModule ? module.default : module;
}

/** The config of the project that the current folder belongs to. */
export function loadProjectConfig(): Promise<LoadedConfig> {
  return loadConfig(findProjectRoot(process.cwd()), importModule);
}
