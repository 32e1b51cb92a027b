import type { EnvironmentPaths, Launch } from './adapter.ts';

/** A server that the agent is only a front for. One is started for each environment, with the agent's variables. */
export interface AgentServer {
  /** Its command, given the agent's. */
  command(agent: string[]): string[];
  /** Written in its home and in the agent's. It has to listen on `port` of the loopback. `paths` are its own. */
  files(own: { port: number; paths: EnvironmentPaths }): Record<string, string>;
  /** An HTTP path that answers with success once it is ready. */
  readyPath: string;
}

/** What an adapter's `scripted` gives for such an agent. */
export type LaunchWithServer = Launch & { server?: AgentServer };
