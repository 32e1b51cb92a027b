import { readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../base/errors.ts';
import { pick, suggest } from '../base/suggest.ts';
import type { Environment } from '../base/user-paths.ts';
import { isFile, userPath } from '../base/user-paths.ts';
import { validate } from '../base/validate.ts';
import type { Adapter } from '../config/adapter.ts';
import { adapterSchema } from '../config/adapter-schema.ts';
import { checkKnownFailures } from '../config/known-failures.ts';
import { type ImportModule, importDefault } from './user-module.ts';

/** The built-in adapters. Each module directly in the folder is one, named after its file. */
export interface AdapterCatalog {
  folder: string;
  /** The one for a target that names none. */
  fallback: string;
}

export const ADAPTER_CATALOG: AdapterCatalog = {
  folder: fileURLToPath(new URL('../../adapters', import.meta.url)),
  fallback: 'generic',
};

export interface AdapterContext {
  /** The user's project and environment. */
  root: string;
  env: Environment;
  adapters: AdapterCatalog;
  /** The ids of all layers' checks. A subcommand has none, since only the Vitest config names a project's layers. */
  checkIds?: string[];
  importModule: ImportModule;
}

export interface LoadedAdapter {
  adapter: Adapter;
  adapterPath: string;
}

const MODULE = /(?<!\.d)\.m?[jt]s$/;

export function isModulePath(word: string): boolean {
  return word.includes('/') || MODULE.test(word);
}

export function builtInFiles({ folder }: AdapterCatalog): Map<string, string> {
  const files = readdirSync(folder).filter((file) => MODULE.test(file));
  return new Map(files.sort().map((file) => [parse(file).name, join(folder, file)]));
}

export function builtInAdapters(catalog: AdapterCatalog): string[] {
  return [...builtInFiles(catalog).keys()];
}

/** Loads a built-in adapter by its name, or the user's own by its path. `where` says who named it. */
export async function loadAdapter(
  named: string | undefined,
  where: string,
  context: AdapterContext,
): Promise<LoadedAdapter> {
  const word = named?.trim() ?? context.adapters.fallback;
  if (isModulePath(word)) return loadOwnAdapter(word, where, context);

  const files = builtInFiles(context.adapters);
  const names = [...files.keys()];
  const adapterPath = files.get(pick(word, names) ?? '');
  if (!adapterPath) {
    throw new UsageError(
      `${where} is "${word}", but there is no such adapter. ${suggest(word, names)} For another agent, give only its command (CANARY_COMMAND), or the path of your own adapter.`,
    );
  }
  return { adapter: (await context.importModule(adapterPath)).default as Adapter, adapterPath };
}

async function loadOwnAdapter(label: string, where: string, context: AdapterContext): Promise<LoadedAdapter> {
  const path = userPath(label, context.root, context.env);
  if (!isFile(path)) {
    throw new UsageError(
      `${where} is "${label}", but ${path} is not a file. Give the adapter's path from the project's folder, with its extension.`,
    );
  }
  const exported = await importDefault(context.importModule, { path, label, define: 'defineAdapter' });
  const adapter = validate(adapterSchema, exported, label) as Adapter;
  checkKnownFailures(adapter.knownFailures, context.checkIds, `${label}: knownFailures`);
  return { adapter, adapterPath: path };
}
