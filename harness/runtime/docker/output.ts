import type { constants } from 'node:os';
import { PassThrough, type Readable } from 'node:stream';
import type Docker from 'dockerode';
import { pollUntil } from '../../base/wait.ts';
import { ended } from '../output.ts';
import type { Exit } from '../runtime.ts';

/** Containers run Linux, whose numbers differ from this machine's on macOS and Windows. */
const LINUX_SIGNALS: Record<number, keyof typeof constants.signals> = {
  1: 'SIGHUP',
  2: 'SIGINT',
  3: 'SIGQUIT',
  4: 'SIGILL',
  5: 'SIGTRAP',
  6: 'SIGABRT',
  7: 'SIGBUS',
  8: 'SIGFPE',
  9: 'SIGKILL',
  11: 'SIGSEGV',
  13: 'SIGPIPE',
  15: 'SIGTERM',
};

export const KILLED: Exit = { code: null, signal: 'SIGKILL' };

/** An engine reports death by signal N as the code 128 + N, and cannot tell that from an exit with the same code. */
export function exitOf(code: number): Exit {
  const signal = LINUX_SIGNALS[code - 128];
  return signal ? { code: null, signal } : { code, signal: null };
}

/** Parts the engine's one stream into the two that it carries. Both end when it does, however it does. */
export function splitOutput(docker: Docker, stream: Readable): { stdout: Readable; stderr: Readable } {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  docker.modem.demuxStream(stream, stdout, stderr);
  void ended(stream).then(() => {
    stdout.end();
    stderr.end();
  });
  return { stdout, stderr };
}

/** How an exec ended, once its stream has. One that the engine has forgotten died with its container. */
export async function execExit(exec: Docker.Exec, containerIsGone = (): boolean => false): Promise<Exit> {
  const look = async (): Promise<Exit | undefined> => {
    const state = await exec.inspect().catch(() => undefined);
    if (!state || (state.Running && containerIsGone())) return KILLED;
    return state.Running ? undefined : exitOf(state.ExitCode ?? 137);
  };
  return (await pollUntil(look, Infinity, { firstMs: 2, intervalMs: 200 })) || KILLED;
}
