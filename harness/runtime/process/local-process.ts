import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { PassThrough, Readable, Writable } from 'node:stream';
import { HarnessError } from '../../base/errors.ts';
import type { Exit, TargetProcess } from '../runtime.ts';

/** A child of this process. */
export class LocalProcess implements TargetProcess {
  readonly stdin: Writable;
  // Node discards the output of a child that exits before anyone reads it. These keep it.
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly exited: Promise<Exit>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #killFamily: () => Promise<void>;

  constructor(child: ChildProcessWithoutNullStreams, killFamily: () => Promise<void>) {
    this.#child = child;
    this.#killFamily = killFamily;
    this.stdin = child.stdin.on('error', () => {});
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].on('error', () => {}).on('close', () => this[name].end());
      child[name].pipe(this[name], { end: false });
    }
    child.on('error', () => {});
    this.exited = new Promise((settle) => child.once('exit', (code, signal) => settle({ code, signal })));
  }

  get running(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  async signal(signal: 'SIGTERM' | 'SIGINT' | 'SIGKILL'): Promise<void> {
    this.#child.kill(signal);
  }

  async killTree(): Promise<void> {
    await this.#killFamily();
    await this.kill();
  }

  /** What the handle alone can end: this process, and on Windows its tree. */
  async kill(): Promise<void> {
    if (process.platform === 'win32' && this.running) {
      const { execa } = await import('execa');
      await execa('taskkill', ['/T', '/F', '/PID', `${this.#child.pid}`], { reject: false });
    }
    this.#child.kill('SIGKILL');
    await this.exited;
  }

  /** Lets go of the pipes, which unread output or a process that was never found would keep open. */
  release(): void {
    for (const stream of this.#child.stdio) stream?.destroy();
  }
}

const OUR_SIDE = ['EMFILE', 'ENFILE', 'ENOMEM', 'EAGAIN', 'ENOSPC', 'EIO'];

/** A command that cannot start is the target's defect, and looks as it would in a container: exit 127 or 126. */
export function failedStart(program: string, cwd: string, error: NodeJS.ErrnoException): TargetProcess {
  if (OUR_SIDE.includes(error.code ?? '')) {
    throw new HarnessError(
      `This machine could not start ${program} (${error.code}). Free some memory, processes or open files.`,
      { cause: error },
    );
  }
  const [code, reason] = explain(program, cwd, error);
  return {
    stdin: new Writable({ write: (_chunk, _encoding, done) => done() }).on('error', () => {}),
    stdout: Readable.from([], { objectMode: false }),
    stderr: Readable.from([`${program}: ${reason}\n`], { objectMode: false }),
    exited: Promise.resolve({ code, signal: null }),
    signal: async () => {},
    killTree: async () => {},
  };
}

function explain(program: string, cwd: string, error: NodeJS.ErrnoException): [number, string] {
  if (!existsSync(cwd)) return [126, `cannot start in ${cwd}: no such folder`];
  if (error.code === 'EACCES') return [126, 'permission denied: it is not an executable file'];
  if (error.code !== 'ENOENT') return [126, `cannot execute: ${error.message}`];
  if (!program.includes('/') || !existsSync(resolve(cwd, program))) return [127, 'not found'];
  return [126, 'bad interpreter: the program in its #! line, or its loader, was not found'];
}
