import { accessSync, constants, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

/** The longest path of a Unix socket on macOS. Linux allows 4 bytes more. Some programs cut a longer one silently. */
export const MAX_SOCKET_PATH_BYTES = 103;

/** The real path of the system's temporary folder, or of /tmp if that is longer than `maxBytes`, as it is on macOS. */
export function shortTemporaryFolder(maxBytes: number): string {
  const usual = realPath(tmpdir());
  if (process.platform === 'win32' || Buffer.byteLength(usual) <= maxBytes) return usual;
  try {
    accessSync('/tmp', constants.W_OK | constants.X_OK);
    return realPath('/tmp');
  } catch {
    // Most targets make no socket, so a long folder is better than none.
    return usual;
  }
}

/** With no links, and in the letter case that the disk has. Also for a path whose last parts do not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const absolute = resolve(path);
    return dirname(absolute) === absolute ? absolute : join(realPath(dirname(absolute)), basename(absolute));
  }
}
