/** Where pull requests live, and how one becomes an image. In patterns, `{pr}` and `{variant}` are filled in. */
export interface Repository {
  /** `owner/name`. */
  name: string;
  /** The preview image's pattern, such as `ghcr.io/acme/bot:pr{pr}-{variant}`. */
  image?: string;
  /** Patterns for the variants that are tagged another way. */
  imageByVariant: Record<string, string>;
  /** The variants that the workflow can build. Without a list, any name is passed on. */
  variants?: string[];
  /** The workflow that builds the preview: its file name, the branch to run it from, and patterns for its inputs. */
  preview?: {
    workflow: string;
    ref: string;
    inputs: Record<string, string>;
    /** The variable in a step's `env` that holds the variant. The log shows it, and a run does not show its inputs. */
    variantVariable?: string;
  };
  /** File names of the workflows that must have succeeded on the head commit before a preview is built. */
  requiredWorkflows: string[];
  /** By file name: a required workflow's `paths` filter. It is not required of a change that does not start it. */
  workflowPaths: Record<string, string[]>;
  /** Its released images: their pattern, with `{tag}` and `{variant}`, and what they are built for. */
  releases?: { image: string; variants: string[]; platforms: string[] };
  /** Globs of the files whose change leaves an image current. */
  docs: string[];
  /** By change type: globs of the files that suggest it, in place of the usual ones. */
  changes?: Partial<Record<string, string[]>>;
}

/** What a gateway needs of an agent beyond ACP. */
export interface GatewayNeeds {
  /** It drops a request whose id is a string. */
  numericRequestIds?: boolean;
  /** It reads only options with a string value and a list of choices without groups. */
  flatOptions?: boolean;
  /** How long it waits for an answer, in milliseconds: for each method that it calls. */
  limitsMs?: Record<string, number>;
}

/** The program in an image that connects a chat service to the agent. */
export interface Gateway {
  name: string;
  /** Its executable, which answers `--version`. */
  program: string;
  /** The image variable that holds the agent's command. It is split on white space, with no shell. */
  commandVariable: string;
  /** The image variable that holds the shell command that logs the agent in. */
  authCommandVariable: string;
  /** It clears the agent's environment, and passes on only these. */
  agentEnv: string[];
  /** What it sets those to when the image does not. */
  agentEnvDefaults?: Record<string, string>;
  /** What it prints, when started with no config, once it has accepted its command line. */
  startedWithoutConfig: RegExp;
  needs: GatewayNeeds;
}

/** All that the harness knows about one family of images. */
export interface Preset {
  name: string;
  repository: Repository;
  gateway: Gateway;
  /** What every published image's manifest lists. */
  platforms: string[];
}
