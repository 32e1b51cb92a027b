import type { DeclaredFeatures } from './gateway-features.ts';
import type { KnownFailure } from './target.ts';

/** The variable in which the gateway gets its bot token, and in which live mode looks for yours. */
export const TOKEN_VARIABLE = 'DISCORD_BOT_TOKEN';

export interface GatewayWorld {
  /** The name of the variable that holds the bot token. The token itself belongs in no file. */
  tokenVariable: string;
  /** What stands in for `https://discord.com/api`. Undefined for real Discord. */
  apiUrl: string | undefined;
  /** The only channel and the only user that the gateway may serve. */
  channelId: string;
  userId: string;
  /** With `isDefault`, the variable of the feature `agentCommand` holds the command, and the config should name none. */
  agent: { command: string[]; cwd: string; env: Record<string, string>; isDefault?: boolean };
  /** The target's `isolation.mode`, and the config option that selects it. Absent if the agent is not known to have options. */
  mode?: { option: string; id: string };
  /** The target's `gateway.settings`, to be laid over the generated config. */
  settings: Record<string, unknown>;
  faults: string[];
}

/** What one line of a gateway's log says. Most say none of this. */
export interface LogReading {
  /** `fatal` counts even while the canary is provoking errors. */
  level?: 'warn' | 'error' | 'fatal';
  /** It has connected to Discord. */
  ready?: boolean;
  /** It has finished with a message, well or badly. Without `thread`, that goes for whichever turn is running. */
  turnEnded?: { thread?: string };
  /** One ACP message, parsed. `client` is the gateway. */
  acp?: { from: 'client' | 'agent'; message: unknown };
  /** It sent `session/cancel`. Only for a log that says so in words, and does not show that message as `acp`. */
  cancelSent?: { sessionId?: string };
}

/** All that the harness knows about one chat gateway. An adapter file exports one as its default. */
export interface GatewayAdapter {
  name: string;
  /** The name of its executable. An image whose ENTRYPOINT or CMD has this word is recognised. */
  program: string;
  /** How it starts as a process, if not by `program`. */
  command?: string[];
  /** What follows the command when it starts as a process. */
  args(configPath: string): string[];
  /** Where an image's stock command looks for the config. */
  configPath: string;
  /** `mode` is the id of `world.mode`, if the config has the gateway select it in each new session. */
  configure(world: GatewayWorld): { config: string; env?: Record<string, string>; mode?: string };
  /** Each setting that `configure` changes from what a deployment would have, in words, for the report. */
  changes?: string[];
  /** No setting changes Discord's address, so a changed copy of the program has to run in its place. */
  compiledIn?: boolean;
  /** Without it, the checks that need the ACP exchange are Not verified. It gets lines without colour codes. */
  readLog?(line: string): LogReading;
  /** Warnings and errors in the log that mean nothing. */
  harmless?: RegExp[];
  /** What marks a message as an error, if not ⚠️, ❌ or the words "error" and "failed". */
  errorReply?: RegExp;
  /** The names of its slash commands, if not `models` and `cancel`. */
  commands?: { models?: string; cancel?: string };
  /** What it does beyond relaying messages, and in which releases. */
  features?: DeclaredFeatures;
  /** The faults that `CANARY_FAULT` may name. */
  faults?: readonly string[];
  knownFailures?: KnownFailure[];
}

export function defineGateway(adapter: GatewayAdapter): GatewayAdapter {
  return adapter;
}
