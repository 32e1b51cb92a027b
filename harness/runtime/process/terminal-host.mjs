// Holds one pseudo-terminal. It is a process of the environment, so that the native module never loads in a Vitest thread,
// and whatever ends the environment's processes ends this one and its command too.
// Its stdin takes one order a line. Its stdout is the screen, and its exit is the command's.
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';

/**
 * @typedef {{ columns: number, rows: number }} Size
 * @typedef {Size & { command: readonly string[], env: Record<string, string>, cwd: string }} Start
 * @typedef {{ start: Start } | { keys: string } | { resize: Size } | { signal: string }} Order `keys` is base64.
 */

const { spawn } = await import('@lydell/node-pty').catch((error) => {
  writeSync(2, `${String(error.message).split('\n')[0]}\n`);
  process.exit(1);
});

/** @param {Start} start @returns {import('@lydell/node-pty').IPty} */
function open({ command, env, cwd, columns, rows }) {
  // The shell gives a command that cannot start the usual 126 or 127, and a reason.
  const pty = spawn('/bin/sh', ['-c', 'cd "$0" || exit 126; exec "$@"', cwd, ...command], {
    env: { ...process.env, TERM: 'xterm-256color', ...env },
    cols: columns,
    rows,
  });
  // Once the command's side is closed, Node takes the first short read for the end, and the rest of the output is lost.
  const held = openSync(Reflect.get(pty, 'ptsName'), constants.O_RDWR | constants.O_NOCTTY);
  pty.onData((text) => process.stdout.write(text));
  pty.onExit(({ exitCode, signal }) => {
    closeSync(held);
    process.stdout.write('', () => {
      if (signal) process.kill(process.pid, signal);
      // Node itself survives some signals, such as SIGPIPE.
      process.exit(signal ? 128 + signal : exitCode);
    });
  });
  writeSync(2, 'open\n');
  return pty;
}

/** @type {import('@lydell/node-pty').IPty | undefined} */
let terminal;
for await (const line of createInterface({ input: process.stdin })) {
  const order = /** @type {Order} */ (JSON.parse(line));
  if ('start' in order) terminal = open(order.start);
  else if ('signal' in order) terminal?.kill(order.signal);
  else if ('keys' in order) terminal?.write(Buffer.from(order.keys, 'base64').toString('utf8'));
  else {
    try {
      terminal?.resize(order.resize.columns, order.resize.rows);
    } catch {
      // The command has just ended.
    }
  }
}
