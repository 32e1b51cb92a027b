import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { ImageContainer } from '../../../runtime/docker/container.ts';
import type { Exit, TargetEnvironment } from '../../../runtime/runtime.ts';

/** What the gateway is given before its first start. */
export interface Installation {
  config: string;
  env: Record<string, string>;
  /** A changed copy that runs in place of the program at `path`. */
  program?: { path: string; content: Buffer };
}

export interface GatewayRun {
  stdout: Readable;
  stderr: Readable;
  exited: Promise<Exit>;
}

/** Where the gateway runs: in a container of its image, or as a process. Its files outlast a stop. */
export interface Host {
  /** Absent for a process. */
  container?: ImageContainer;
  start(): Promise<GatewayRun>;
  /** Asks it to stop, and does not wait. */
  terminate(): Promise<void>;
  /** SIGKILL for the gateway and its agents. Resolves when they are gone. */
  kill(): Promise<void>;
  /** The ids of the gateway's process and of all that it started. */
  processIds(): Promise<number[]>;
  /** Runs a shell script where those ids are valid, and gives its output. */
  shell(script: string, args: readonly string[]): Promise<string>;
}

/** What a command of the environment prints. */
export async function outputOf(environment: TargetEnvironment, command: readonly string[]): Promise<Buffer> {
  const child = await environment.spawn(command);
  child.stdin.end();
  child.stderr.resume();
  return buffer(child.stdout);
}
