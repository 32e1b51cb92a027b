import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { validate } from '../base/validate.ts';
import type { AcceptedFailure } from '../config/accepted-failures.ts';
import { type CanaryConfig, configSchema } from '../config/schema.ts';
import { loadAccepted } from './load-accepted.ts';
import { type ImportModule, importDefault } from './user-module.ts';

export const CONFIG_FILES = ['ts', 'mts', 'js', 'mjs'].map((extension) => `canary.config.${extension}`);

export interface LoadedConfig extends CanaryConfig {
  /** The file's name, for messages. */
  file: string;
  /** The entries of the file that `agent-canary accept` writes. */
  accepted?: AcceptedFailure[];
}

/** The project's checked config. With no file it is empty, which is enough for a one-off target. */
export async function loadConfig(root: string, importModule: ImportModule): Promise<LoadedConfig> {
  const [file, rival] = CONFIG_FILES.filter((name) => existsSync(join(root, name)));
  const accepted = loadAccepted(root);
  if (file === undefined) return { file: 'canary.config.ts', accepted };
  if (rival) throw new UsageError(`The project has both ${file} and ${rival}. Remove one of them.`);
  const exported = await importDefault(importModule, { path: join(root, file), label: file, define: 'defineCanary' });
  return { ...validate(configSchema, exported, file), file, accepted };
}
