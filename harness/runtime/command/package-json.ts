import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { isFile } from '../../base/user-paths.ts';
import { type CommandContext, refuse } from './context.ts';

export interface PackageJson {
  name?: string;
  version?: string;
  bin?: string | Record<string, string>;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
}

export function readPackage(folder: string, context: CommandContext): PackageJson | undefined {
  const file = join(folder, 'package.json');
  if (!isFile(file)) return undefined;
  try {
    return JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));
  } catch (error) {
    return refuse(context, `${file} cannot be read (${messageOf(error)}). Fix that file.`);
  }
}
