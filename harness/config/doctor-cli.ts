import type { JsonObject } from '../base/json.ts';

/** One way in which a stand-in CLI can be made to fail. */
export interface Simulation {
  /** Replaces the command. */
  command?: string[];
  /** The fault is the provider's, so it is absent when a failed live run is repeated on the scripted model. */
  remote?: boolean;
  /** The doctor leaves the environment as it is, and has to notice. */
  skipsCleanup?: boolean;
}

/** How the doctor gives one task to an agent's own CLI, and what of the user's that CLI needs for it. */
export interface DoctorCli {
  displayName: string;
  /** The default is the adapter's `cli`, from PATH. */
  command?: string[];
  /** The command that installs the CLI. */
  install?: string;
  /** An older one is refused before any task. */
  minimumVersion?: string;
  /** The limit for the task. The default is two minutes. */
  timeoutMs?: number;
  /**
   * Runs the prompt with no terminal and no questions, allowed to write in the working folder.
   * `env` is what the CLI gets anyway. Files are relative to the working folder.
   */
  task(world: { prompt: string; env: Record<string, string> }): {
    args: string[];
    env?: Record<string, string>;
    files?: Record<string, string>;
  };
  /** Errors that it logs and survives, which must not be taken for the cause of a failure. */
  noise?: RegExp;
  /** For a CLI that prints lines of JSON: the words in one that could tell of a failure. The rest is not read. */
  wordsOf?(event: JsonObject): string | undefined;
  /** The messages that say that the model's request failed and is tried again. The default is "retrying" and the like. */
  retry?: RegExp;
  /** How long it may retry an error that retries do not mend, before it is ended. The default is 15 s. */
  giveUpAfterMs?: number;
  /** What a live run passes on besides the adapter's `credentials`. Files are relative to the home. */
  settings?: {
    env?: string[];
    files?: string[];
    /** Those of the files in which the CLI takes no comment and no trailing comma. */
    strictJson?: string[];
    /** Its first group is a variable that one of the files refers to, which is passed on too. */
    reference?: RegExp;
  };
  /** The user's variables that move these files, each with the folder of the home that it stands for. */
  movedBy?: Record<string, string>;
  /** By the name that `--simulate` takes. The name reaches the CLI in `CANARY_FAULT`. */
  simulations?: Record<string, Simulation>;
}
