import type { Duplex, Readable, Writable } from 'node:stream';
import type { EnvironmentPaths } from '../config/adapter.ts';

/** Between SIGTERM and SIGKILL, by default. Real agents take up to about 2 s to stop their own children. */
export const TERMINATE_LIMIT_MS = 3000;

/** Where a target runs: as processes on this machine, or in a pod. One runtime serves one layer of one target. */
export interface Runtime {
  /** What the report says about this runtime, such as "Process on linux/x64 (repeatable isolation, ...)". */
  readonly description: string;
  /** What `close` has verified, once it has, for the report. */
  readonly cleanup?: string;
  /** Why it has ended by itself or been ended from outside, taking the target with it, if it has. */
  outage?(): Promise<string | undefined>;
  /** A fresh, empty environment. Those of one runtime share no files and can be used at the same time. */
  open(name: string): Promise<TargetEnvironment>;
  /** Host names that the target tried to reach and was refused, sorted. */
  refusedHosts(): Promise<string[]>;
  /** Closes every environment that is still open, and throws a HarnessError if anything is left behind. */
  close(): Promise<void>;
}

export interface SpawnOptions {
  /** Added to the environment's own environment (HOME, PATH, TMPDIR, proxy variables and the like). */
  env?: Record<string, string>;
  /** Defaults to `paths.start`. */
  cwd?: string;
}

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface TargetProcess {
  /** Never emits `error`: a write to a dead process is dropped. It is closed when the process exits. */
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Settles when this process has exited, even if its children still hold the pipes open. Never rejects. */
  readonly exited: Promise<Exit>;
  /** Signals this process alone, not its children. Does nothing once it has exited. */
  signal(signal: 'SIGTERM' | 'SIGINT' | 'SIGKILL'): Promise<void>;
  /** SIGKILL for this process and everything below it. Resolves when they are gone. */
  killTree(): Promise<void>;
}

export interface TerminalSize {
  columns: number;
  rows: number;
}

/** A process on a terminal. `stdin` is its keyboard and `stdout` its screen; `stderr` is not the command's. */
export interface TerminalProcess extends TargetProcess {
  resize(size: TerminalSize): Promise<void>;
}

export interface ProcessInfo {
  pid: number;
  parent: number;
  command: string;
}

export interface EnvironmentFiles {
  /** Undefined when there is no such file. */
  read(path: string): Promise<Buffer | undefined>;
  /** Makes missing parent folders. */
  write(path: string, content: string | Uint8Array, options?: { mode?: number }): Promise<void>;
  mkdir(path: string): Promise<void>;
  /** Each file and link below a folder: relative path to a hash of its content. Links are not followed. */
  snapshot(folder: string): Promise<Record<string, string>>;
}

/** A server on this machine's loopback that answers as any host, with or without TLS. */
export interface AnyHostFake {
  port: number;
  /** The hosts that it has answered as so far, which do not count as refused. */
  answeredHosts: ReadonlySet<string>;
}

/** One throwaway home for the target. Its files outlive its processes, so a restart is `endProcesses` and `spawn`. */
export interface TargetEnvironment {
  readonly paths: EnvironmentPaths;
  readonly files: EnvironmentFiles;
  /** On this machine: the variables that each of its processes starts with. */
  readonly variables?: Record<string, string>;
  /** Whether `close` leaves its home and its workspace, for the user to look at. */
  readonly isKept?: boolean;
  /** No shell is used. Rejects with a HarnessError when the runtime itself cannot start anything. */
  spawn(command: readonly string[], options?: SpawnOptions): Promise<TargetProcess>;
  /** Like `spawn`, on a terminal of the given size, with TERM set to xterm-256color. */
  spawnTerminal(command: readonly string[], options: SpawnOptions & TerminalSize): Promise<TerminalProcess>;
  /**
   * The live processes of this environment: what `spawn` started and their descendants, also those that have left their
   * process group or lost their parent. Zombies are left out. A process seen once stays attributed to the environment.
   */
  processes(): Promise<ProcessInfo[]>;
  /** Ends every process of the environment and waits until they are gone. `clean` sends SIGTERM `graceMs` before SIGKILL. */
  endProcesses(how: 'clean' | 'kill', graceMs?: number): Promise<void>;
  /** Lets the target reach a server on this machine's loopback. Gives the origin to use: `http://127.0.0.1:<port>`. */
  expose(fake: { port: number }): Promise<string>;
  /** Like `expose`, for a shell. Gives a script: sourcing it connects descriptor 3 (to write) and 4 (to read). */
  exposeToShell(fake: { port: number }): Promise<string>;
  /** Leads the target's connections to any host name to the fake. Gives the variables to start its processes with. */
  intercept(fake: AnyHostFake): Promise<Record<string, string>>;
  /** Connects to a port on the target's loopback. */
  dial(port: number): Promise<Duplex>;
  /** Kills every process and removes every file. Safe to call twice. */
  close(): Promise<void>;
}
