import {
  copyFileSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';

/** @typedef {{ uid: number, gid: number }} Owner */

/** Installed programs are large and hold no state, so each home links to the image's own copy. */
const PACKAGE_FOLDERS = ['node_modules', 'site-packages'];
const LARGE_PROGRAM_BYTES = 1024 * 1024;

/** @param {string} path @returns {import('node:fs').Stats | undefined} */
function statsOf(path) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/**
 * Fills an environment's home with what the image ships in its own. What the home has already stays as it is.
 * @param {{ root: string, home: string }} image Where the sidecar sees the image's files, and its home in them.
 * @param {string} destination @param {Owner} owner
 * @returns {() => void} Takes out again whatever has not been changed since.
 */
export function copyImageHome({ root, home }, destination, { uid, gid }) {
  /** @type {{ path: string, made: import('node:fs').Stats }[]} */
  const copied = [];
  /** @param {string} folder */
  const copy = (folder) => {
    for (const name of readdirSync(root + home + folder)) {
      const path = `${folder}/${name}`;
      const [from, to] = [root + home + path, destination + path];
      const stats = lstatSync(from);
      const present = statsOf(to);
      if (present?.isDirectory() && stats.isDirectory()) copy(path);
      if (present) continue;
      const isProgram = stats.isFile() && stats.size > LARGE_PROGRAM_BYTES && stats.mode & 0o111;
      if (stats.isSymbolicLink()) {
        const target = readlinkSync(from);
        symlinkSync(`${target}/`.startsWith(`${home}/`) ? destination + target.slice(home.length) : target, to);
      } else if (isProgram || PACKAGE_FOLDERS.includes(name)) {
        symlinkSync(home + path, to);
      } else if (stats.isDirectory()) {
        mkdirSync(to, { mode: stats.mode });
        copy(path);
      } else if (stats.isFile()) {
        copyFileSync(from, to);
      } else continue;
      lchownSync(to, uid, gid);
      copied.push({ path: to, made: lstatSync(to) });
    }
  };
  copy('');
  return () => {
    // A folder comes after its content.
    for (const { path, made } of copied) {
      const now = statsOf(path);
      if (now?.ino !== made.ino) continue;
      if (now.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
      else if (!now.isDirectory() && now.mtimeMs === made.mtimeMs && now.size === made.size) unlinkSync(path);
    }
  };
}
