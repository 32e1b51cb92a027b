import { type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';

export function homeOf(env: Environment): string {
  return env.HOME || homedir();
}

/** The absolute form of a path that the user typed, which may start with `~`. */
export function userPath(path: string, base: string, env: Environment): string {
  return resolve(
    base,
    path.replace(/^~(?=\/|$)/, () => homeOf(env)),
  );
}

/** Undefined for whatever cannot be reached, such as an argument that is too long to be a path. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

/** A folder and each one above it, nearest first. */
export function upwardsFrom(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...upwardsFrom(parent)];
}

export type Environment = Record<string, string | undefined>;
