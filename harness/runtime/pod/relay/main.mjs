// The sidecar's program. It serves the host over its stdin and stdout, and stops the pod when the host is gone.
import { chmodSync, chownSync, existsSync, readFileSync } from 'node:fs';
import { systemTable } from '../../process/process-table.mjs';
import { Channels, splice } from './channels.mjs';
import { onSilence } from './heartbeat.mjs';
import { Names } from './names.mjs';
import { lookAfter, SidecarEnvironment } from './sidecar-environment.mjs';

const [volume = '', idlePid = '', engineBeatFile = ''] = process.argv.slice(2);
const names = new Names();
/** @type {Map<string, SidecarEnvironment>} */
const environments = new Map();
/** @type {Map<number, import('node:stream').Duplex>} */
const held = new Map();
let lastHeld = 0;
/** @type {import('./sidecar-environment.mjs').Surroundings} */
let surroundings;

/** The calls that concern the whole pod. */
const pod = {
  beat() {},

  /** @param {number} pid */
  runs: (pid) => systemTable.get(pid)?.zombie === false,

  seal: () => names.seal(),
  refusedHosts: () => names.refused(),

  /**
   * Learns the image's user and files from its first process, and again when another image takes its place.
   * @param {number} pid @param {string | null} home
   */
  async meet(pid, home) {
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    const [uid = 0, gid = 0] = [/^Uid:\s+(\d+)/m, /^Gid:\s+(\d+)/m].map((line) => Number(line.exec(status)?.[1]));
    const root = `/proc/${pid}/root`;
    if (!existsSync(`${root}${volume}`)) throw new Error("this engine hides the target's files from the sidecar");
    // Podman gives a new volume to the user of its first container.
    chownSync(volume, 0, 0);
    chmodSync(volume, 0o755);
    /** @type {import('./sidecar-environment.mjs').Surroundings} */
    const met = {
      volume,
      image: { root, home: home ?? undefined },
      owner: { uid, gid },
      names,
      callFake: (port) => channels.open({ port }),
      hold(stream) {
        held.set(++lastHeld, stream);
        return lastHeld;
      },
    };
    surroundings = Object.assign(surroundings ?? {}, met);
    for (const environment of environments.values()) await environment.refurnish();
  },

  /** @param {string} name */
  open(name) {
    const environment = new SidecarEnvironment(name, surroundings);
    environments.set(name, environment);
    return environment.paths;
  },
};

/** @param {{ environment?: string, call: string, args: unknown[] }} request @returns {Promise<object>} */
async function answer({ environment, call, args }) {
  try {
    const receiver = /** @type {any} */ (environment === undefined ? pod : environments.get(environment));
    if (!receiver) throw new Error('the environment is closed');
    if (environment !== undefined && call === 'close') environments.delete(environment);
    return { value: await receiver[call](...args) };
  } catch (error) {
    return { error: /** @type {Error} */ (error).message };
  }
}

const channels = new Channels(
  'sidecar',
  (bytes) => process.stdout.write(bytes),
  async (channel, header) => {
    const stream = held.get(header.take);
    held.delete(header.take);
    if (stream) splice(channel, stream);
    else channel.resume().end(JSON.stringify(await answer(header)));
  },
);

// Descent shows only while the parent lives, and no event tells of a grandchild.
setInterval(() => lookAfter([...environments.values()]), systemTable.sampleMs);

process.stdin.on('data', (bytes) => channels.receive(bytes)).on('end', () => process.exit());
onSilence(process.stdin, engineBeatFile, (reason) => {
  console.error(reason);
  process.exit();
});
// The target's first process waits for that one. It owns the pod's pid namespace, so all else ends with it.
process.on('exit', () => process.kill(Number(idlePid), 'SIGKILL'));
