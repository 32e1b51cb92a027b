// The sidecar's program. It serves the host over its stdin and stdout, and stops the pod when the host is gone.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { systemTable } from '../../process/process-table.mjs';
import { Channels, splice } from './channels.mjs';
import { onSilence } from './heartbeat.mjs';
import { Names } from './names.mjs';
import { lookAfter, SidecarPlace } from './place.mjs';

const [volume = '', holderPidFile = '', engineBeatFile = ''] = process.argv.slice(2);
const names = new Names();
/** @type {Map<string, SidecarPlace>} */
const places = new Map();
/** @type {Map<number, import('node:stream').Duplex>} */
const held = new Map();
let lastHeld = 0;
/** @type {import('./place.mjs').Surroundings} */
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
    chmodSync(volume, 0o755);
    /** @type {import('./place.mjs').Surroundings} */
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
    for (const place of places.values()) await place.refurnish();
  },

  /** @param {string} name */
  open(name) {
    const place = new SidecarPlace(name, surroundings);
    places.set(name, place);
    return place.paths;
  },
};

/** @param {{ place?: string, call: string, args: unknown[] }} request @returns {Promise<object>} */
async function answer({ place, call, args }) {
  try {
    const receiver = /** @type {any} */ (place === undefined ? pod : places.get(place));
    if (!receiver) throw new Error('the place is closed');
    if (place !== undefined && call === 'close') places.delete(place);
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
setInterval(() => lookAfter([...places.values()]), systemTable.sampleMs);

process.stdin.on('data', (bytes) => channels.receive(bytes)).on('end', () => process.exit());
onSilence(process.stdin, engineBeatFile, (reason) => {
  console.error(reason);
  process.exit();
});
// The sidecar's first process owns the pod's pid namespace, so the target ends with it.
process.on('exit', () => process.kill(Number(readFileSync(holderPidFile, 'utf8')), 'SIGKILL'));
