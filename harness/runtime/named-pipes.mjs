// A shell cannot open a socket, and an image need have no other program. So it gets a pair of named pipes for each
// connection. The sidecar runs this file too.
import { execFileSync } from 'node:child_process';
import { chownSync, constants, openSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';

const { O_RDONLY, O_RDWR, O_NONBLOCK } = constants;
/** How many pairs are made at a time. A shell that finds none free has to spin until there are more. */
const BATCH = 8;

/** With `set -C`, only one shell can create a file. @param {string} folder @returns {string} */
const connectScript = (folder) => `pipes='${folder.replaceAll("'", `'\\''`)}' pair=0
until (set -C; : >"$pipes/$pair.taken") 2>/dev/null; do
  [ -e "$pipes/$pair.taken" ] || { echo "Cannot write in $pipes" >&2; exit 125; }
  pair=$((pair + 1))
done
until [ -p "$pipes/$pair.up" ]; do [ -d "$pipes" ] || exit 125; done
exec 4<"$pipes/$pair.down" 3>"$pipes/$pair.up"
`;

/**
 * @param {string} folder An empty one that only its owner can enter.
 * @param {() => import('node:stream').Duplex} connect Called when a shell first writes.
 * @param {{ uid: number, gid: number }} [owner] The target's user, if that is not ours.
 * @returns {{ script: string, close(): void }}
 */
export function listenOnPipes(folder, connect, owner) {
  const script = `${folder}/connect.sh`;
  /** @type {import('node:stream').Duplex[]} */
  const streams = [];
  let made = 0;
  if (owner) chownSync(folder, owner.uid, owner.gid);
  writeFileSync(script, connectScript(folder), { mode: 0o444 });

  /** @param {number} pair */
  const listen = (pair) => {
    // Opened for reading too, since opening it only for writing fails while no shell has it.
    const down = new Socket({ fd: openSync(`${folder}/${pair}.down`, O_RDWR | O_NONBLOCK), readable: false });
    const up = new Socket({ fd: openSync(`${folder}/${pair}.up`, O_RDONLY | O_NONBLOCK), writable: false });
    streams.push(down, up);
    for (const pipe of [down, up]) pipe.on('error', () => {});
    down.once('finish', () => down.destroy());
    up.once('close', () => down.destroy()).once('data', (first) => {
      const connection = connect().on('error', () => {});
      streams.push(connection);
      connection.write(first);
      up.pipe(connection).pipe(down);
      connection.once('close', () => down.end());
      if (made - pair <= BATCH / 2) makeBatch();
    });
  };
  const makeBatch = () => {
    const pairs = Array.from({ length: BATCH }, () => made++);
    execFileSync('mkfifo', ['-m', '666', ...pairs.flatMap((pair) => [`${pair}.down`, `${pair}.up`])], { cwd: folder });
    for (const pair of pairs) listen(pair);
  };
  makeBatch();
  return {
    script,
    close() {
      for (const stream of streams) stream.destroy();
    },
  };
}
