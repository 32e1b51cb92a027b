import { accessSync, closeSync, constants, openSync, readSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { isFile, statOf, upwardsFrom } from '../../base/user-paths.ts';
import { type CommandContext, refuse, runTool } from './context.ts';

const VERSION_MANAGERS = /asdf|mise|volta|nodenv|pyenv|rbenv/;

/** The folders of programs that the project has installed, nearest first, as npm puts them on PATH. */
export function projectBins(root: string): string[] {
  return upwardsFrom(root)
    .map((folder) => join(folder, 'node_modules/.bin'))
    .filter((folder) => statOf(folder));
}

/** The project's programs, then the user's PATH, then the Node that runs us. Every entry is absolute. */
export function searchPath({ root, env }: CommandContext): string[] {
  const own = (env.PATH ?? '/usr/local/bin:/usr/bin:/bin').split(delimiter).filter(Boolean);
  return [...new Set([...projectBins(root), ...own.map((folder) => resolve(root, folder)), dirname(process.execPath)])];
}

export function findOnPath(name: string, path: string[]): string | undefined {
  return path.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return isFile(file);
  } catch {
    return false;
  }
}

/** The real program that a word names, and a PATH on which it and its interpreter work without the user's home. */
export async function findProgram(word: string, context: CommandContext): Promise<{ program: string; path: string[] }> {
  const path = searchPath(context);
  const unshim = async (file: string): Promise<string> => {
    const real = await behindShim(file, path, context);
    if (real !== file) path.splice(Math.max(0, path.indexOf(dirname(file))), 0, dirname(real));
    return real;
  };

  const program = await unshim(locate(word, path, context));
  const interpreter = interpreterOf(program, context);
  if (interpreter) {
    const found = interpreter.includes('/') ? isExecutable(interpreter) && interpreter : findOnPath(interpreter, path);
    if (!found)
      refuse(
        context,
        `${program} is a script for "${interpreter}", which was not found. Install it, or change the script's first line.`,
      );
    await unshim(found);
  }
  // Launchers and tools start Node themselves. A target that needs none is not held up by a shim with no version.
  const node = findOnPath('node', path);
  if (node) await unshim(node).catch(() => {});
  return { program, path: [...new Set(path)] };
}

function locate(word: string, path: string[], context: CommandContext): string {
  const isPath = word.includes('/');
  const candidates = isPath ? [resolve(context.root, word)] : path.map((folder) => join(folder, word));
  const found = candidates.find(isExecutable);
  if (found) return found;

  const plain = candidates.find(isFile);
  if (plain) refuse(context, `${plain} is not executable. Run chmod +x on it, or put its interpreter first.`);
  const local = resolve(context.root, word);
  if (isPath && statOf(local)) refuse(context, `${local} is a folder. Name the program in it.`);
  if (!isPath && isFile(local))
    refuse(context, `"${word}" is not on PATH. For the file in the project, write ./${word}.`);

  const problem = isPath ? `${local} does not exist.` : `"${word}" was not found on PATH or in node_modules/.bin.`;
  const fix = context.install ? `Install it with: ${context.install}` : 'Install or build it, or correct the command.';
  return refuse(context, `${problem} ${fix}`);
}

/** A shim picks a version from the user's home and working folder. The target has neither, so ask its manager now. */
async function behindShim(file: string, path: string[], context: CommandContext): Promise<string> {
  const folder = dirname(file);
  const linked = realpathSync(file);
  const isShim = basename(folder) === 'shims' || basename(linked) === 'volta-shim';
  if (!isShim) return file;
  const clues = [basename(linked), basename(dirname(folder)), firstBytes(file)];
  const manager = clues.map((clue) => VERSION_MANAGERS.exec(clue)?.[0]).find(Boolean);
  if (!manager) return file;

  const name = basename(file);
  const tool = findOnPath(manager, [...path, join(folder, '../bin'), join(folder, '../libexec'), dirname(linked)]);
  const advice = "Select a version for this project, or give the real program's path.";
  if (!tool)
    refuse(context, `${file} is a shim of ${manager}, which is not on PATH. Add it, or give the real program's path.`);
  const answer = await runTool(tool, ['which', name], context, `${manager} has no "${name}" here. ${advice}`);
  const real = answer.split('\n').at(-1) ?? '';
  return isExecutable(real)
    ? real
    : refuse(context, `"${manager} which ${name}" gave "${real}", which is no program. ${advice}`);
}

/** The program that a script's `#!` line asks for. */
function interpreterOf(file: string, context: CommandContext): string | undefined {
  const line = /^#!([^\n]*)/.exec(firstBytes(file))?.[1];
  if (line === undefined) return undefined;
  if (line.endsWith('\r'))
    refuse(context, `the #! line of ${file} ends in CRLF, so it cannot start. Save it with LF line endings.`);
  const [first = '', ...rest] = line.trim().split(/\s+/);
  return basename(first) === 'env' ? rest.find((word) => !/^-|=/.test(word)) : first;
}

function firstBytes(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const buffer = Buffer.alloc(512);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } catch {
    // A program may be executable without being readable.
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
