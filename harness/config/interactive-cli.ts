import type { EnvironmentPaths } from './adapter.ts';

/**
 * How to start an agent's own CLI and answer it. The patterns are hints, matched against the visible screen. Where none
 * matches, the script goes by what the CLI does.
 */
export interface InteractiveCli {
  /** The CLI is the target's own command, with `args` added. Otherwise it is the adapter's `cli`. */
  sameCommand?: boolean;
  /** Paths under a `node_modules` above the ACP program at which its package brings the CLI along. */
  bundled?: string[];
  /** The arguments that start it in a mode that asks before a write. */
  args?: string[];
  /** That mode and its approval policy, in words, for the report. */
  mode?: string;
  /** `false` for a CLI that has no such mode, although the agent has one over ACP. */
  asks?: boolean;
  /** By ACP mode id: the arguments that start it in the same mode. Those of the target's `isolation.mode` replace `args`. */
  argsByMode?: Record<string, string[]>;
  /** What keeps first-run questions away. `env` is what the CLI gets anyway. Files are relative to the home. */
  firstRun?(world: { paths: EnvironmentPaths; env: Record<string, string> }): {
    env?: Record<string, string>;
    files?: Record<string, string>;
    args?: string[];
  };
  /** Each setting that `firstRun` changes, in words, for the report. */
  changes?: string[];
  /** It takes a request. */
  ready?: RegExp;
  /** It is working, although `ready` may match too. */
  busy?: RegExp;
  /** It waits for a permission. This must stop matching once the dialog is answered. */
  dialog?: RegExp;
  /** The defaults are Enter to allow, and Escape to deny and to cancel. A list is pressed one key at a time. */
  keys?: Partial<Record<'allow' | 'deny' | 'cancel', string | string[]>>;
}
