// Plain JavaScript, because a pod's sidecar runs it too.
import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdir, open, readdir, readlink, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';

/** The most that `EnvironmentFiles` reads of one file, in any runtime. A target can make a file of any size. */
export const MAX_FILE_BYTES = 16 * 1024 * 1024;

const { O_RDONLY, O_WRONLY, O_CREAT, O_TRUNC, O_NONBLOCK } = constants;
const MISSING = ['ENOENT', 'ENOTDIR', 'ELOOP'];

/** @param {string} path @returns {Promise<Buffer | undefined>} */
export function readFileStart(path) {
  return readStart(path).catch(ignore(MISSING));
}

/** @param {string} folder @returns {Promise<Record<string, string>>} */
export async function snapshotFolder(folder) {
  return Object.fromEntries(await hashesBelow(folder, ''));
}

/** @param {string[]} codes @returns {(error: NodeJS.ErrnoException) => undefined} */
function ignore(codes) {
  return (error) => {
    if (!codes.includes(error.code ?? '')) throw error;
  };
}

/** Undefined for anything but a regular file. @param {string} path @returns {Promise<Buffer | undefined>} */
async function readStart(path) {
  if (!(await stat(path)).isFile()) return undefined;
  // It may have become a FIFO since, and opening one waits for its other end.
  const file = await open(path, O_RDONLY | O_NONBLOCK);
  return buffer(file.createReadStream({ end: MAX_FILE_BYTES - 1 }));
}

/** @param {string} path @param {string | Uint8Array} content @param {number | undefined} mode @returns {Promise<void>} */
export async function writeWholeFile(path, content, mode) {
  await mkdir(dirname(path), { recursive: true });
  const file = await open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK, mode);
  try {
    // The mode given to `open` is cut by the umask, and ignored for a file that exists.
    if (mode !== undefined) await file.chmod(mode);
    await file.writeFile(content);
  } finally {
    await file.close();
  }
}

/** @param {string} folder @param {string} prefix @returns {Promise<[string, string][]>} */
async function hashesBelow(folder, prefix) {
  const entries = (await readdir(folder, { withFileTypes: true }).catch(ignore(MISSING))) ?? [];
  /** @type {[string, string][][]} */
  const hashes = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    const name = prefix + entry.name;
    try {
      hashes.push(entry.isDirectory() ? await hashesBelow(path, `${name}/`) : [[name, await hashOf(path, entry)]]);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code === 'EACCES') hashes.push([[name, 'unreadable']]);
      else ignore(MISSING)(/** @type {NodeJS.ErrnoException} */ (error));
    }
  }
  return hashes.flat();
}

/** @param {string} path @param {import('node:fs').Dirent} entry @returns {Promise<string>} */
async function hashOf(path, entry) {
  const hash = createHash('sha256');
  if (entry.isSymbolicLink()) return `link:${hash.update(await readlink(path)).digest('hex')}`;
  const start = await readStart(path);
  if (!start) return 'special';
  hash.update(start);
  if (start.length === MAX_FILE_BYTES) {
    // A change in the part that was not read must still show.
    const { size, mtimeMs } = await stat(path);
    hash.update(`${size} ${mtimeMs}`);
  }
  return hash.digest('hex');
}
