// Workers tell the reaper what to clean up through files in the scratch folder, which outlive a SIGKILL.
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * @typedef {{ kind: 'worker', pid: number, start: number }} WorkerNote A process that starts targets.
 * @typedef {{ kind: 'family', memory: import('../process/process-family.mjs').Memory }} FamilyNote
 * @typedef {{ kind: 'cleanup', module: string, data: unknown }} CleanupNote
 * The reaper imports `module`, the file URL of plain JavaScript, and awaits its default export with `data` (JSON).
 * That resolves to a description of each thing that it could not remove.
 * @typedef {WorkerNote | FamilyNote | CleanupNote} Note
 */

const SUFFIX = '.reap.json';

/** One note for the reaper. Write it before making the thing that it describes, and withdraw it once that is gone. */
export class ReaperNote {
  #path;
  #written = '';

  /** @param {{ inside: string }} scratch */
  constructor(scratch) {
    this.#path = join(scratch.inside, `${process.pid}-${Math.random().toString(36).slice(2)}${SUFFIX}`);
  }

  /** Replaces the note. Throws once the run is over and its scratch folder is gone. @param {Note} note */
  write(note) {
    const text = JSON.stringify(note);
    if (text === this.#written) return;
    writeFileSync(`${this.#path}.new`, text);
    renameSync(`${this.#path}.new`, this.#path);
    this.#written = text;
  }

  withdraw() {
    rmSync(this.#path, { force: true });
    this.#written = '';
  }
}

/** @param {string} folder @returns {Note[]} */
export function readNotes(folder) {
  /** @template T @param {() => T[]} read @returns {T[]} */
  const unlessGone = (read) => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  return unlessGone(() => readdirSync(folder))
    .filter((name) => name.endsWith(SUFFIX))
    .flatMap((name) => unlessGone(() => [JSON.parse(readFileSync(join(folder, name), 'utf8'))]));
}
