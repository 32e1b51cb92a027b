import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** @template T @param {() => T} read @returns {T | undefined} Undefined for what has gone meanwhile, or is hidden from us. */
function ifPresent(read) {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES'].includes(/** @type {NodeJS.ErrnoException} */ (error).code ?? ''))
      return undefined;
    throw error;
  }
}

/** @param {number} port @returns {string} As /proc/net/tcp ends an address. */
function portSuffix(port) {
  return `:${port.toString(16).toUpperCase().padStart(4, '0')}`;
}

/**
 * Tells whether a process holds the other end of a connection that we accepted.
 * @param {import('node:net').Socket} accepted @returns {(pid: number) => boolean}
 */
export function heldBy({ remotePort = 0, localPort = 0 }) {
  const links = ['tcp', 'tcp6']
    .flatMap((table) => ifPresent(() => readFileSync(`/proc/net/${table}`, 'latin1'))?.split('\n') ?? [])
    .map((line) => line.trim().split(/\s+/))
    .filter(([, from, to]) => from?.endsWith(portSuffix(remotePort)) && to?.endsWith(portSuffix(localPort)))
    .map((fields) => `socket:[${fields[9]}]`);
  return (pid) =>
    (ifPresent(() => readdirSync(`/proc/${pid}/fd`)) ?? []).some((fd) =>
      links.includes(ifPresent(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? ''),
    );
}
