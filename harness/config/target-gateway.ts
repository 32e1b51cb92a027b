import type { KnownFailure } from './target.ts';

/** Real Discord, with the user's own test bot. The token is never part of the plan. */
export interface LiveDiscord {
  channel: string;
  /** The person who sends the messages. */
  user: string;
  /** How long that person has for each step. */
  waitMs: number;
  /** What stands in for `https://discord.com/api`. */
  api?: string;
}

/** The chat gateway in front of a target's agent. */
export interface TargetGateway {
  name: string;
  /** The absolute path of the module whose default export is its adapter. */
  adapterPath: string;
  /** How it starts as a process. An image's starts by its stock command. */
  process?: { command: string[]; env: Record<string, string>; secrets?: string[] };
  /** These replace the adapter's. */
  program?: string;
  configPath?: string;
  /** The one way to point a compiled program at the fake. Without it, each is tried. */
  swap?: Swap;
  settings: Record<string, unknown>;
  faults: string[];
  expect: { agent?: string; model?: string; mode?: string };
  /** What the log held before the change under test, and must hold no longer. */
  regression: (string | RegExp)[];
  harmless: (string | RegExp)[];
  /** Its adapter's. */
  knownFailures: KnownFailure[];
  /** Whether a feature of its adapter depends on the gateway's version. */
  hasVersionedFeatures?: boolean;
  /** With `false`, nothing runs on the scripted agent. */
  scriptedAgent?: boolean;
  live?: LiveDiscord;
}

export const SWAPS = ['trust-anchor', 'url'] as const;
export type Swap = (typeof SWAPS)[number];
