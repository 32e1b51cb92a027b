import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { resolve, sep } from 'node:path';
import { HarnessError, messageOf } from '../../base/errors.ts';
import { readFileStart, snapshotFolder, writeWholeFile } from '../file-access.mjs';
import type { EnvironmentFiles } from '../runtime.ts';

/** The files of an environment whose folders are `roots`. */
export function localFiles(roots: string[]): EnvironmentFiles {
  /** A path can come from the target, and a late write must not bring a removed folder back. */
  const own = (path: string): string => {
    const absolute = resolve(path);
    const root = roots.find((folder) => absolute.startsWith(folder + sep));
    if (!root) throw new Error('it is not in the environment');
    if (!existsSync(root)) throw new Error('the environment is closed');
    return absolute;
  };
  return {
    read: (path) => attempt(`read ${path}`, () => readFileStart(path)),
    write: (path, content, options) =>
      attempt(`write ${path}`, () => writeWholeFile(own(path), content, options?.mode)),
    mkdir: (path) => attempt(`make ${path}`, async () => void (await mkdir(own(path), { recursive: true }))),
    snapshot: (folder) => attempt(`list ${folder}`, () => snapshotFolder(folder)),
  };
}

async function attempt<T>(what: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw new HarnessError(`Could not ${what}: ${messageOf(error)}`, { cause: error });
  }
}
