import { join } from 'node:path';
import * as z from 'zod/mini';
import { UsageError } from '../../base/errors.ts';
import { pick, suggest } from '../../base/suggest.ts';
import { isFile, userPath } from '../../base/user-paths.ts';
import { validate } from '../../base/validate.ts';
import type { GatewayAdapter } from '../../config/gateway-adapter.ts';
import { checkKnownFailures } from '../../config/known-failures.ts';
import { knownFailures, text, texts } from '../../config/schema-parts.ts';
import { type AdapterContext, builtInFiles, isModulePath } from '../load-adapter.ts';
import { importDefault } from '../user-module.ts';

export interface LoadedGateway {
  adapter: GatewayAdapter;
  adapterPath: string;
}

const callback = z.custom((value) => typeof value === 'function', 'It must be a function.');
const regExp = z.custom((value) => value instanceof RegExp, 'Give a regular expression.');

// `satisfies` makes a key that is added to the interface, and not here, a type error.
const adapterSchema = z.strictObject({
  name: text,
  program: text,
  command: z.optional(texts),
  args: callback,
  configPath: text,
  configure: callback,
  changes: z.optional(texts),
  compiledIn: z.optional(z.boolean()),
  readLog: z.optional(callback),
  harmless: z.optional(z.array(regExp)),
  errorReply: z.optional(regExp),
  commands: z.optional(z.partial(z.strictObject({ models: text, cancel: text }))),
  features: z.optional(z.record(z.string(), z.looseObject({ versions: z.optional(text) }))),
  faults: z.optional(texts),
  knownFailures: z.optional(knownFailures),
} satisfies Record<keyof GatewayAdapter, z.ZodMiniType>);

function builtIn({ adapters }: AdapterContext): Map<string, string> {
  return builtInFiles({ ...adapters, folder: join(adapters.folder, 'gateways') });
}

async function loadBuiltIn(adapterPath: string, context: AdapterContext): Promise<LoadedGateway> {
  return { adapter: (await context.importModule(adapterPath)).default as GatewayAdapter, adapterPath };
}

/** Loads a built-in gateway adapter by its name, or the user's own by its path. `where` says who named it. */
export async function loadGateway(word: string, where: string, context: AdapterContext): Promise<LoadedGateway> {
  if (!isModulePath(word)) {
    const files = builtIn(context);
    const names = [...files.keys()];
    const path = files.get(pick(word, names) ?? '');
    if (path) return loadBuiltIn(path, context);
    throw new UsageError(
      `${where} is "${word}", but there is no such gateway. ${suggest(word, names)} For another, give the path of your own adapter.`,
    );
  }
  const path = userPath(word, context.root, context.env);
  if (!isFile(path)) {
    throw new UsageError(
      `${where} is "${word}", but ${path} is not a file. Give the adapter's path from the project's folder, with its extension.`,
    );
  }
  const exported = await importDefault(context.importModule, { path, label: word, define: 'defineGateway' });
  const adapter = validate(adapterSchema, exported, word) as GatewayAdapter;
  checkKnownFailures(adapter.knownFailures, context.checkIds, `${word}: knownFailures`);
  return { adapter, adapterPath: path };
}

/** The built-in gateway whose program an image's stock command runs, also from inside `sh -c`. */
export async function recogniseGateway(stock: string[], context: AdapterContext): Promise<LoadedGateway | undefined> {
  const programs = stock.flatMap((word) => word.split(/\s+/)).map((word) => word.replace(/.*\//, ''));
  for (const path of builtIn(context).values()) {
    const loaded = await loadBuiltIn(path, context);
    if (programs.includes(loaded.adapter.program)) return loaded;
  }
  return undefined;
}
