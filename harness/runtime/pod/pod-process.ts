import { type Duplex, PassThrough, Readable, Writable } from 'node:stream';
import type Docker from 'dockerode';
import { HarnessError } from '../../base/errors.ts';
import { unlessStatus } from '../docker/connection.mjs';
import { engineCall } from '../docker/deadline.ts';
import { execExit, exitOf, KILLED } from '../docker/output.ts';
import { ended, textOf } from '../output.ts';
import type { TerminalProcess, TerminalSize } from '../runtime.ts';
import type { Plan } from './relay/launch.mjs';
import type { RelayClient } from './relay-client.ts';

/** Starts a command in the target's container, so that it has the image's user, files and confinement. */
export async function startProcess(
  { relay, environment, container }: { relay: RelayClient; environment: string; container: Docker.Container },
  plan: Omit<Plan, 'terminal'>,
  size?: TerminalSize,
): Promise<TerminalProcess> {
  const what = `start ${plan.command[0]}`;
  const terminal = size !== undefined;
  const call = <T>(doing: string, name: string, ...args: unknown[]): Promise<T> =>
    relay.call(doing, { environment, call: name, args });

  const { spawn, script } = await call<{ spawn: number; script: string }>(what, 'prepare', { ...plan, terminal });
  const exec = await engineCall(
    what,
    container.exec({
      Cmd: ['/bin/sh', script],
      Tty: terminal,
      AttachStdin: terminal,
      AttachStdout: true,
      AttachStderr: true,
    }),
  );
  const stream = await engineCall(what, exec.start({ Tty: terminal, hijack: terminal, stdin: terminal }));
  const resize = ({ columns, rows }: TerminalSize): Promise<void> =>
    // Podman answers 201, which Dockerode takes for a failure.
    engineCall('resize a terminal', exec.resize({ w: columns, h: rows }).catch(unlessStatus(201))).then(() => {});

  // Until the shell is released, only the engine can write here, to say why it did not start.
  let complaint = '';
  const listen = (bytes: Buffer): void => {
    complaint += bytes.subarray(terminal ? 0 : 8);
  };
  stream.on('data', listen);
  // The engine can lose the exit of a process whose container is removed, and then never ends its stream.
  void relay.stopped.then(() => stream.destroy());
  const engineSawExit = ended(stream).then(() =>
    relay.lost ? KILLED : execExit(exec, () => relay.lost !== undefined),
  );
  const screen = terminal ? screenOf(stream) : undefined;
  if (size) await resize(size);
  const releasing = call<number[]>(what, 'release', spawn);
  // A quick command can be over before the relay's answer arrives, but then the engine has had no complaint.
  const refused = engineSawExit.then(() =>
    complaint && !terminal ? Promise.reject(refusal(what, complaint)) : releasing,
  );
  const pipes = await Promise.race([releasing, refused]);
  stream.off('data', listen).resume();

  const [stdin, stdout, stderr, status] = pipes.map((number) => relay.take(number)) as [Duplex, Duplex, Duplex, Duplex];
  const told = textOf(status.end(), 8).then((code) => (/^\d+\n$/.test(code) ? exitOf(Number(code)) : engineSawExit));
  const exited = Promise.race([told, engineSawExit]);
  const input = forgiving(terminal ? stream : stdin.resume());
  let over = false;
  void exited.then(() => {
    over = true;
    // As Node does for a child of its own. The agent behind a wrapper that was signalled then sees its input end.
    if (!terminal) input.destroy();
  });
  /** Once the environment or the pod is gone, so are its processes. */
  const unlessGone = (error: Error): void => {
    if (!relay.lost && !error.message.endsWith('the environment is closed')) throw error;
  };
  return {
    stdin: input,
    stdout: screen ?? stdout.end(),
    stderr: terminal ? Readable.from([]) : stderr.end(),
    exited,
    resize,
    signal: async (signal) => {
      if (!over) await call(`signal ${plan.command[0]}`, 'signal', spawn, signal).catch(unlessGone);
    },
    killTree: async () => {
      await call(`kill ${plan.command[0]}`, 'kill', spawn).catch(unlessGone);
      await exited;
    },
  };
}

function refusal(what: string, complaint: string): HarnessError {
  return new HarnessError(`The container engine could not ${what}: ${complaint.trim()}`);
}

/** It takes all that comes, so that the exit is seen even if nobody reads. */
function screenOf(stream: Duplex): Readable {
  const screen = new PassThrough();
  stream.on('data', (bytes) => screen.write(bytes));
  void ended(stream).then(() => screen.end());
  return screen;
}

/** Drops what is written once the other end is gone. */
function forgiving(destination: Duplex): Writable {
  return new Writable({
    write: (chunk, _encoding, done) => void (destination.writable ? destination.write(chunk, () => done()) : done()),
    // It also runs after `end`, once all has been written.
    destroy: (_error, done) => {
      if (destination.writable) destination.end();
      done(null);
    },
  }).on('error', () => {});
}
