import { pollUntil, within } from '../../base/running-time.mjs';
import { EXIT_POLL, ProcessFamily, signalProcess } from '../process/process-family.mjs';
import { systemTable } from '../process/process-table.mjs';
import { removeFolder } from '../process/remove-folder.mjs';
import { readNotes } from './notes.mjs';

/**
 * @typedef {object} Run
 * @property {number} owner The process that started the reaper.
 * @property {import('../process/process-family.mjs').Origin} origin
 * @property {string} inside Holds the notes.
 * @property {string[]} folders Every folder that the run may have made, `inside` too.
 * @property {string[]} ownersFolders The owner removes these itself, unless it dies.
 * @property {boolean} [keepInside] `inside` stays, for the user to look at.
 */

const CLEANUP_LIMIT_MS = 60_000;

/** Vitest's workers outlive it, and would go on starting targets. @param {Run} run @returns {Promise<void>} */
export async function killWorkers(run) {
  const noneAlive = () => {
    const alive = readNotes(run.inside)
      .filter((note) => note.kind === 'worker')
      .filter(({ pid, start }) => {
        const row = systemTable.get(pid);
        return pid !== run.owner && row?.start === start && !row.zombie;
      });
    for (const worker of alive) signalProcess(worker, 'SIGKILL');
    return alive.length === 0;
  };
  await pollUntil(noneAlive, 5000, EXIT_POLL);
}

/** Ends the run's processes, runs its cleanups and removes its folders. @param {Run} run @returns {Promise<string[]>} What is left. */
export async function sweep(run) {
  const notes = readNotes(run.inside);
  const family = new ProcessFamily(run.folders, run.origin);
  for (const note of notes) if (note.kind === 'family') family.recall(note.memory);
  const survivors = (await family.kill()).map((row) => family.describe(row));
  const others = await Promise.all([
    ...notes.filter((note) => note.kind === 'cleanup').map(runCleanup),
    ...run.folders.filter((folder) => !run.keepInside || folder !== run.inside).map(removeFolder),
  ]);
  return [...new Set([...survivors, ...others.flat()])];
}

/** @param {import('./notes.mjs').CleanupNote} note @returns {Promise<string[]>} */
async function runCleanup({ module, data }) {
  try {
    const cleaned = import(/* @vite-ignore */ module).then((loaded) => loaded.default(data));
    return (await within(CLEANUP_LIMIT_MS, cleaned)) ?? [];
  } catch (error) {
    return [`whatever ${module} should have removed (${error instanceof Error ? error.message : error})`];
  }
}
