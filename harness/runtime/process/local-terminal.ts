import { Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { HarnessError } from '../../base/errors.ts';
import type { SpawnOptions, TargetEnvironment, TerminalProcess, TerminalSize } from '../runtime.ts';
import type { Order } from './terminal-host.mjs';

const HOST = fileURLToPath(new URL('terminal-host.mjs', import.meta.url));

export async function startTerminal(
  environment: TargetEnvironment,
  command: readonly string[],
  { env = {}, cwd = environment.paths.start, columns, rows }: SpawnOptions & TerminalSize,
): Promise<TerminalProcess> {
  if (process.platform === 'win32') throw new HarnessError('Terminals cannot be opened on Windows. Use WSL.');
  if (command.length === 0) throw new HarnessError('Cannot start an empty command.');
  // The target's variables go in the order, because some of them, such as NODE_OPTIONS, would change the host.
  const host = await environment.spawn([process.execPath, HOST]);
  const send = async (order: Order): Promise<void> => void host.stdin.write(`${JSON.stringify(order)}\n`);
  await send({ start: { command, env, cwd, columns, rows } });

  let said = '';
  const opened = await new Promise<boolean>((resolve) => {
    host.stderr.on('end', () => resolve(false));
    host.stderr.on('data', (bytes) => {
      said += bytes;
      if (/^open$/m.test(said)) resolve(true);
    });
  });
  if (!opened) {
    const fix = 'Install the dependencies with the optional ones, on Linux with glibc or on macOS, or test an image.';
    throw new HarnessError(`Could not open a terminal: ${said.trim() || 'its host was ended'}. ${fix}`);
  }
  return {
    stdin: new Writable({
      write: (keys: Buffer, _encoding, done) => void send({ keys: keys.toString('base64') }).then(() => done()),
    }).on('error', () => {}),
    stdout: host.stdout,
    stderr: host.stderr,
    exited: host.exited,
    signal: (signal) => send({ signal }),
    killTree: () => host.killTree(),
    resize: (resize) => send({ resize }),
  };
}
