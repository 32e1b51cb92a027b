import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { isAbsolute, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { HarnessError, messageOf } from '../../base/errors.ts';
import { realPath, shortTemporaryFolder } from '../../base/temporary-folder.ts';
import type { RunPlan } from '../../config/target.ts';
import { ownOrigin } from '../process/process-family.mjs';
import { type Run, sweep } from './sweep.mjs';

/**
 * Agents put Unix sockets in their TMPDIR and HOME, which are up to 36 bytes longer than the temporary folder. This
 * leaves 35 for a socket's name, and /tmp leaves at least the 55 that macOS's own TMPDIR does.
 */
const MAX_TEMPORARY_FOLDER_BYTES = 32;

export interface Reaper {
  scratch: RunPlan['scratch'];
  /** Cleans up now and ends the reaper. Throws a HarnessError that names whatever is left. Safe to call twice. */
  finish(): Promise<void>;
}

/**
 * Makes the run's scratch folders, guarded by an outside process that cleans up if this one dies.
 * `ownersFolders`, such as Vitest's own temporary folders, are removed only in that case. With `keepInside`, the
 * folder `scratch.inside` is never removed.
 */
export async function startReaper(runId: string, ownersFolders: string[] = [], keepInside = false): Promise<Reaper> {
  // The random part makes sure that a folder of this name can only be ours, so it can be guarded before it exists.
  const name = `agent-canary-${randomBytes(5).toString('hex')}`;
  const inside = join(shortTemporaryFolder(MAX_TEMPORARY_FOLDER_BYTES), name);
  const outsides = outsideParents().map((parent) => join(parent, `${name}-${runId.replace(/[^\w-]/g, '_')}`));
  const run: Run = {
    owner: process.pid,
    origin: ownOrigin(),
    inside,
    folders: [inside, ...outsides],
    ownersFolders,
    keepInside,
  };
  const guard = await startGuard(run);

  let finished: Promise<void> | undefined;
  const finish = (): Promise<void> => {
    finished ??= cleanUp(run, guard);
    return finished;
  };
  try {
    const scratch = {
      inside: makeFirst([inside], 'TMPDIR', ` whose real path has at most ${MAX_TEMPORARY_FOLDER_BYTES} bytes`),
      outside: makeFirst(outsides, 'XDG_CACHE_HOME'),
    };
    run.folders = [scratch.inside, scratch.outside];
    return { scratch, finish };
  } catch (error) {
    await finish().catch(() => {});
    throw error;
  }
}

async function startGuard(run: Run): Promise<ChildProcess> {
  const main = fileURLToPath(new URL('./main.mjs', import.meta.url));
  try {
    const guard = spawn(process.execPath, [main, JSON.stringify(run)], {
      // Its own session keeps it clear of a signal to the whole process group.
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      cwd: sep,
      env: { ...process.env, NODE_OPTIONS: '' },
      windowsHide: true,
    });
    await once(guard, 'spawn');
    guard.unref();
    (guard.stdin as Socket).unref();
    return guard;
  } catch (error) {
    throw new HarnessError(`Could not start the process that cleans up after the run: ${messageOf(error)}`);
  }
}

async function cleanUp(run: Run, guard: ChildProcess): Promise<void> {
  // If this throws or is cut short, the guard is still there to try again when this process ends.
  const left = await sweep(run);
  if (guard.exitCode === null && guard.signalCode === null) {
    guard.ref();
    guard.kill('SIGKILL');
    await once(guard, 'exit');
  }
  if (left.length > 0) throw new HarnessError(`The run left these behind; remove them by hand: ${left.join('; ')}`);
}

/** Agents' sandboxes leave /tmp and TMPDIR writable, so a write there would not show an escape. */
function outsideParents(): string[] {
  const { XDG_CACHE_HOME = '' } = process.env;
  const cache = isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache');
  const windows = process.platform === 'win32';
  const open = [tmpdir(), '/tmp'].map(realPath);
  return (windows ? [cache] : ['/var/tmp', cache])
    .map(realPath)
    .filter((parent) => !open.some((folder) => `${parent}${sep}`.startsWith(`${folder}${sep}`)));
}

function makeFirst(folders: string[], variable: string, condition = ''): string {
  const reasons: string[] = [];
  for (const folder of folders) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return folder;
    } catch (error) {
      reasons.push(messageOf(error));
    }
  }
  const why = reasons.join('; ') || 'every candidate is inside the temporary folder';
  throw new HarnessError(
    `Could not make a scratch folder (${why}). Set ${variable} to another writable folder${condition}.`,
  );
}
