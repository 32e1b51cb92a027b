import { once } from 'node:events';
import { chownSync, lchownSync, mkdirSync, mkdtempSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, resolve } from 'node:path';
import { readFileStart, snapshotFolder, writeWholeFile } from '../../file-access.mjs';
import { listenOnPipes } from '../../named-pipes.mjs';
import { ownOrigin, ProcessFamily, signalProcess, TREE_VARIABLE } from '../../process/process-family.mjs';
import { systemTable } from '../../process/process-table.mjs';
import { removeFolder } from '../../process/remove-folder.mjs';
import { splice } from './channels.mjs';
import { copyImageHome } from './image-home.mjs';
import { Launch } from './launch.mjs';
import { heldBy } from './socket-owner.mjs';

/**
 * @typedef {import('node:stream').Duplex} Duplex
 * @typedef {object} Surroundings
 * @property {string} volume Where the pod's volume is, in every container.
 * @property {{ root: string, home: string | undefined }} image
 * @property {import('./image-home.mjs').Owner} owner
 * @property {import('./names.mjs').Names} names
 * @property {(port: number) => Duplex} callFake Opens a connection to a port of the host.
 * @property {(stream: Duplex) => number} hold Keeps a stream until the host takes it by the number given.
 */

const origin = ownOrigin();

/**
 * The parent of a process that the engine started is outside the pod, which makes it look like an orphan. Reading the
 * variables of each one, for each environment and at each look, would take much of a core.
 * @type {import('../../process/process-table.mjs').ProcessTable}
 */
const table = {
  ...systemTable,
  surroundings: (row) => (row.parent === 0 ? { environment: [], cwd: '' } : systemTable.surroundings(row)),
};

/** One scan serves every environment. @param {SidecarEnvironment[]} environments */
export function lookAfter(environments) {
  const rows = environments.length > 0 ? table.list(origin.start) : [];
  for (const environment of environments) environment.look(rows);
}

/** The environments that intercept, each with what takes its connections. @type {Map<SidecarEnvironment, (socket: import('node:net').Socket) => void>} */
const intercepting = new Map();

/** Environments share the pod's names, but each has its own model, so a connection goes by whose process made it. @param {import('node:net').Socket} socket */
function dispatch(socket) {
  const isHolder = heldBy(socket);
  const rows = table.list(origin.start);
  for (const [environment, take] of intercepting) {
    if (environment.look(rows).some(({ pid }) => isHolder(pid))) return take(socket);
  }
  socket.destroy();
}

/** The sidecar's half of an environment. The host calls these methods by name, with arguments and results in JSON. */
export class SidecarEnvironment {
  /** @type {import('../../../config/adapter.ts').EnvironmentPaths} */
  paths;
  #folder;
  #pod;
  #family;
  /** @type {{ launch: Launch, row?: import('../../process/process-table.mjs').Row }[]} */
  #spawns = [];
  /** @type {Set<() => void>} */
  #releases = new Set();
  /** @type {(() => void) | undefined} */
  #removeImageHome;

  /** @param {string} name @param {Surroundings} pod */
  constructor(name, pod) {
    const folder = `${pod.volume}/${name}`;
    this.#folder = folder;
    this.#pod = pod;
    this.#family = new ProcessFamily([folder], origin, table);
    this.paths = {
      home: `${folder}/home`,
      workspace: `${folder}/workspace`,
      start: `${folder}/start`,
      temp: `${folder}/tmp`,
      outside: `${folder}/outside`,
    };
    this.#furnish();
  }

  /** For another image. The workspace stays, and so does all that was written in the home. @returns {Promise<void>} */
  async refurnish() {
    this.#removeImageHome?.();
    const { start, temp, outside } = this.paths;
    await Promise.all([start, temp, outside].map((folder) => removeFolder(folder)));
    this.#furnish();
  }

  #furnish() {
    for (const path of Object.values(this.paths)) this.mkdir(path);
    const { root, home } = this.#pod.image;
    this.#removeImageHome = home ? copyImageHome({ root, home }, this.paths.home, this.#pod.owner) : undefined;
  }

  /** @param {string} path @returns {Promise<string | undefined>} Base64. */
  async read(path) {
    return (await readFileStart(this.#visible(path)))?.toString('base64');
  }

  /** @param {string} path @param {string} base64 @param {number | null} mode @returns {Promise<void>} */
  async write(path, base64, mode) {
    this.mkdir(dirname(this.#own(path)));
    await writeWholeFile(path, Buffer.from(base64, 'base64'), mode ?? undefined);
    chownSync(path, this.#pod.owner.uid, this.#pod.owner.gid);
  }

  /** @param {string} path */
  mkdir(path) {
    const folder = this.#own(path);
    const first = mkdirSync(folder, { recursive: true });
    for (let made = folder; first && made.length >= first.length; made = dirname(made)) {
      lchownSync(made, this.#pod.owner.uid, this.#pod.owner.gid);
    }
  }

  /** @param {string} folder @returns {Promise<Record<string, string>>} */
  snapshot(folder) {
    return snapshotFolder(this.#visible(folder));
  }

  /** @param {import('./launch.mjs').Plan} plan @returns {{ spawn: number, script: string }} */
  prepare(plan) {
    const spawn = this.#spawns.length;
    const env = { [TREE_VARIABLE]: this.#tree(spawn), ...plan.env };
    const launch = new Launch(`${this.#folder}/.launch-${spawn}`, { ...plan, env }, this.#pod.owner);
    this.#spawns.push({ launch });
    this.#releases.add(() => launch.discard());
    return { spawn, script: launch.script };
  }

  /** @param {number} spawn @returns {Promise<number[]>} The numbers of its stdin, stdout, stderr and status. */
  async release(spawn) {
    const entry = this.#spawns[spawn];
    if (!entry) throw new Error('it was not prepared');
    const pipes = await entry.launch.release((pid) => {
      entry.row = systemTable.get(pid);
      this.#family.adopt(pid, this.#tree(spawn));
    });
    return pipes.map(this.#pod.hold);
  }

  /** @param {number} spawn @param {NodeJS.Signals} signal */
  signal(spawn, signal) {
    const row = this.#spawns[spawn]?.row;
    if (row) signalProcess(row, signal);
  }

  /** @param {import('../../process/process-table.mjs').Row[]} [rows] @returns {import('../../process/process-table.mjs').Row[]} */
  look(rows) {
    return this.#spawns.length > 0 ? this.#family.find({ rows }) : [];
  }

  /** @returns {import('../../runtime.ts').ProcessInfo[]} */
  processes() {
    return this.look().map((row) => ({ pid: row.pid, parent: row.parent, command: systemTable.command(row) }));
  }

  /** @param {number} limitMs @returns {Promise<void>} */
  terminate(limitMs) {
    return this.#family.terminate(limitMs);
  }

  /** One spawn's processes, or all. @param {number | null} spawn @returns {Promise<void>} */
  async kill(spawn) {
    const survivors = await this.#family.kill(spawn === null ? undefined : this.#tree(spawn));
    if (survivors.length === 0) return;
    throw new Error(`still running after SIGKILL: ${survivors.map((row) => this.#family.describe(row)).join('; ')}`);
  }

  /** @param {number} hostPort @param {{ host?: string, port?: number }} as @returns {Promise<number>} The port in the pod. */
  async expose(hostPort, { host, port = 0 }) {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
      splice(this.#track(socket), this.#pod.callFake(hostPort)),
    );
    await once(server.listen(port, host ? this.#pod.names.addressOf(host) : '127.0.0.1'), 'listening');
    this.#releases.add(() => server.close());
    return /** @type {import('node:net').AddressInfo} */ (server.address()).port;
  }

  /** @param {number} hostPort @returns {Promise<void>} */
  async intercept(hostPort) {
    intercepting.set(this, (socket) => splice(this.#track(socket), this.#pod.callFake(hostPort)));
    this.#releases.add(() => intercepting.delete(this));
    await this.#pod.names.answerAll(dispatch);
  }

  /** @param {number} hostPort @returns {string} The script that connects a shell. */
  exposeToShell(hostPort) {
    const { callFake, owner } = this.#pod;
    const { script, close } = listenOnPipes(mkdtempSync(`${this.#folder}/.pipes-`), () => callFake(hostPort), owner);
    this.#releases.add(close);
    return script;
  }

  /** @param {number} port @returns {Promise<number>} The number of the connection. */
  async dial(port) {
    const socket = this.#track(connect({ port, host: '127.0.0.1', allowHalfOpen: true, noDelay: true }));
    await once(socket, 'connect');
    return this.#pod.hold(socket);
  }

  /** @returns {Promise<void>} */
  async close() {
    await this.kill(null);
    for (const release of this.#releases) release();
    const left = await removeFolder(this.#folder);
    if (left.length > 0) throw new Error(`could not remove ${left.join('; ')}`);
  }

  /** @param {import('node:net').Socket} socket @returns {import('node:net').Socket} */
  #track(socket) {
    const release = () => socket.destroy();
    this.#releases.add(release);
    return socket.on('error', () => {}).once('close', () => this.#releases.delete(release));
  }

  /** @param {number} spawn @returns {string} */
  #tree(spawn) {
    return `${this.#folder}/${spawn}`;
  }

  /** @param {string} path @returns {string} */
  #own(path) {
    const absolute = resolve('/', path);
    if (!absolute.startsWith(`${this.#folder}/`)) throw new Error('it is not in the environment');
    return absolute;
  }

  /** Outside the volume, the same path in the sidecar would be another file. @param {string} path @returns {string} */
  #visible(path) {
    const absolute = resolve('/', path);
    return absolute.startsWith(`${this.#pod.volume}/`) ? absolute : this.#pod.image.root + absolute;
  }
}
