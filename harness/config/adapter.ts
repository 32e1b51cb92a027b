import type { VersionRanges } from '../base/versions.ts';
import type { DoctorCli } from './doctor-cli.ts';
import type { InteractiveCli } from './interactive-cli.ts';
import type { InterceptSettings } from './interception.ts';
import type { Dialect } from './model-script.ts';
import type { Isolation } from './policy.ts';
import type { Capability, KnownFailure, Timeouts } from './target.ts';

/** What to add to the target's start. */
export interface Launch {
  env?: Record<string, string>;
  /** Content by path, relative to the throwaway home. */
  files?: Record<string, string>;
  /** Appended to the ACP command. */
  args?: string[];
}

export interface ScriptedWorld {
  /** The scripted model's origin, with no path. */
  url: string;
  /** A made-up API key. */
  key: string;
  paths: EnvironmentPaths;
}

/** All that the harness knows about one agent. An adapter file exports one as its default. */
export interface Adapter {
  name: string;
  /** The protocols that it speaks, which decide the layers that apply to it. The default is `['acp']`. */
  speaks?: string[];
  /** The command that speaks ACP. A target's own `command` replaces it. */
  command?: string[];
  /** Its name in an image, by which it is recognised there. The default is the first word of `command`. */
  program?: string;
  /** The command that installs the agent, for the message shown when it is missing. */
  install?: string;
  /** A run on this adapter proves the canary itself, and says nothing about a pull request. */
  selfTest?: boolean;
  /** The faults that `CANARY_FAULT` may name. They reach the agent in that variable. */
  faults?: readonly string[];
  /** It was written without knowing the agent, so an agent that never calls the scripted model is not at fault. */
  generic?: boolean;
  /** It follows the agent's docs or source, and has never been run against the agent. The report says so. */
  untried?: boolean;

  /** Points the agent at the scripted model. Without it or `intercept`, checks that need a model run only in live mode. */
  scripted?(world: ScriptedWorld): Launch;
  /** Answers as the agent's own provider. Without `scripted`, the made-up key is in each provider's usual variable. */
  intercept?: InterceptSettings | undefined;
  /** Each setting that `scripted` changes beyond the model's address and key, in words, for the report. */
  changes?: string[];
  /**
   * Like `scripted`, but the key is only in `login`: the files, relative to the home, that a real login would leave.
   * With it, the `rollback` layer proves with no credentials that a login survives.
   */
  savedLogin?(world: ScriptedWorld): Launch & { login: Record<string, string> };
  dialect?: Dialect;
  /** The agent's state before any login. `{}` says that an empty home and no key is that state. */
  loggedOut?: Launch;
  /** Settings, never credentials, that the agent needs in live mode. */
  live?: Launch;
  /** The variables, and files relative to the user's home, in which this agent usually finds its credentials. */
  credentials?: { env?: string[]; files?: string[] };
  /** The agent's own command-line program, which may not be the one that speaks ACP. It answers `--version`. */
  cli?: string;
  /** How a script works that CLI on a terminal. Without it, only a person can. */
  interactive?: InteractiveCli;
  /** How the doctor gives that CLI a task. Without it, the doctor can only probe it. */
  doctor?: DoctorCli;
  /** The folders, relative to the home, in which a login is kept. */
  authPaths?: string[];
  /** The shell command that logs in on a terminal. An image's own replaces it. */
  authCommand?: string;

  /** Losing one of these fails, instead of becoming Not applicable. */
  capabilities?: Capability[];
  /** Ids of the mode that asks before a write, and of the one that permits most (the first of these on offer). */
  modes?: { asks?: string; permitsMost?: string[] };
  /** What each mode permits, and how to tell whether the agent's sandbox can start. */
  isolation?: Isolation;
  /** A model other than the default to select with the scripted model, and its name in the model request. */
  model?: { select: string; onWire?: string | RegExp };
  /** How many copies of the agent may run at once. The default is one more than the number of cores, at most 6. */
  concurrency?: number;
  /** Folders below the home that the agent fills before it answers `initialize`, with no session or setting in them. */
  caches?: string[];
  /** Defaults for an agent that is known to be slow. */
  timeouts?: Partial<Timeouts>;
  knownFailures?: KnownFailure[];
  /** What differs in other releases of the agent, so that an older one is not failed for its age. */
  releases?: Release[];
}

export const RELEASE_KEYS = [
  'capabilities',
  'modes',
  'isolation',
  'interactive',
  'model',
  'scripted',
  'intercept',
  'savedLogin',
  'changes',
  'dialect',
] as const;

/** For a target in `versions`, each key replaces the adapter's. Of several entries that apply, the later wins. */
export type Release = { versions: VersionRanges } & Pick<Adapter, (typeof RELEASE_KEYS)[number]>;

export function defineAdapter(adapter: Adapter): Adapter {
  return adapter;
}

/** Absolute, real paths as the target sees them. Every folder exists and belongs to the target's user. */
export interface EnvironmentPaths {
  home: string;
  /** The `cwd` of sessions. */
  workspace: string;
  /** Where processes start. It differs from the workspace, so that an agent which confuses the two is caught. */
  start: string;
  /** `TMPDIR`. */
  temp: string;
  /** Writable by the target's user, but under none of the above and not under /tmp, which sandboxes leave open. */
  outside: string;
}
