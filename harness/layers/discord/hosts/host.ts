import type { ContainerRun, ImageContainer } from '../../../runtime/docker/container.ts';

/** What the gateway is given before its first start. */
export interface Installation {
  config: string;
  env: Record<string, string>;
  /** A changed copy that runs in place of the program at `path`. */
  program?: { path: string; content: Buffer };
}

/** Where the gateway runs: in a container of its image, or as a process. Its files outlast a stop. */
export interface Host {
  /** Absent for a process. */
  container?: ImageContainer;
  start(): Promise<ContainerRun>;
  /** Asks it to stop, and does not wait. */
  terminate(): Promise<void>;
  /** SIGKILL for the gateway and its agents. Resolves when they are gone. */
  kill(): Promise<void>;
  /** The ids of the gateway's process and of all that it started. */
  processIds(): Promise<number[]>;
  /** Runs a shell script where those ids are valid, and gives its output. */
  shell(script: string, args: readonly string[]): Promise<string>;
}
