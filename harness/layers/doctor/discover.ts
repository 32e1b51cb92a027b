import { realpathSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import type { Environment } from '../../base/user-paths.ts';
import { isFile, statOf, upwardsFrom, userPath } from '../../base/user-paths.ts';
import type { Adapter } from '../../config/adapter.ts';
import { findOnPath, findProgram } from '../../runtime/command/executable.ts';
import type { Program, Refused } from './environment.ts';

export interface Search {
  root: string;
  env: Environment;
  /** Replaces the adapter's own. */
  command?: string[] | undefined;
}

/** Finds the CLI as the user's shell would, and makes it start without the user's home. */
export async function discover(adapter: Adapter, { root, env, command }: Search): Promise<Program | Refused> {
  const written = command ?? adapter.doctor?.command ?? [adapter.cli ?? adapter.name];
  const [word = '', ...args] = written;
  const windows = process.platform === 'win32' ? await import('./windows-program.ts') : undefined;
  const path = (env.PATH ?? '').split(delimiter).flatMap((folder) => (folder ? [resolve(root, folder)] : []));

  const isPath = /[/\\]/.test(word);
  const find = (name: string): string | undefined => {
    const files = isPath ? [userPath(name, root, env)] : path.map((folder) => join(folder, name));
    if (windows) return files.flatMap((file) => windows.spellings(file, env)).find(isFile);
    return isPath ? files.find(statOf) : (findOnPath(name, path) ?? files.find(isFile));
  };
  const file = find(word) ?? (command || isPath ? undefined : bundledCli(adapter, path));
  if (!file) {
    const diagnostic = isPath ? `${word} does not exist.` : `"${word}" is not on PATH.`;
    return { status: 'NOT_INSTALLED', command: written, diagnostic };
  }

  try {
    if (windows) return { command: [...windows.unwrap(file), ...args], env: {} };
    const found = await findProgram(file, { root, env, where: 'It cannot start' });
    return { command: [found.program, ...args], env: { PATH: found.path.join(delimiter) } };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { status: 'UNEXECUTABLE', command: [file, ...args], diagnostic: error.message };
  }
}

/** The copy that the agent's ACP package brings along. */
function bundledCli({ command = [], interactive }: Adapter, path: string[]): string | undefined {
  const acpProgram = interactive?.bundled && command[0] && findOnPath(command[0], path);
  if (!acpProgram) return undefined;
  return upwardsFrom(dirname(realpathSync(acpProgram)))
    .flatMap((folder) => interactive.bundled?.map((file) => join(folder, 'node_modules', file)) ?? [])
    .find(isFile);
}
