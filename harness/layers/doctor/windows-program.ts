import { readFileSync } from 'node:fs';
import { win32 } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import type { Environment } from '../../base/user-paths.ts';

/** The last quoted path of a package manager's shim, which is relative to the shim and is given its arguments. */
const SHIM_TARGET = /"%~?dp0%?\\([^"]+)"\s+%\*/;

/** The files that a name can mean. npm also writes one with no extension, which only a POSIX shell can run. */
export function spellings(file: string, env: Environment): string[] {
  const extensions = (env.PATHEXT ?? '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';').filter(Boolean);
  if (extensions.includes(win32.extname(file).toLowerCase())) return [file];
  return extensions.map((extension) => file + extension);
}

/** A batch file runs only through cmd.exe, which would take the prompt's quotes apart. So its target is run instead. */
export function unwrap(file: string, read = (path: string): string => readFileSync(path, 'utf8')): string[] {
  if (!/\.(cmd|bat)$/i.test(file)) return [file];
  const relative = SHIM_TARGET.exec(read(file))?.[1];
  if (!relative) throw new UsageError(`${file} is a batch file, and no npm shim. Name the program that it starts.`);
  const target = win32.join(win32.dirname(file), relative);
  return /\.(exe|com)$/i.test(target) ? [target] : [process.execPath, target];
}
