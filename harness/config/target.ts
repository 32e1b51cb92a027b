import type {} from 'vitest';
import type { VersionRanges, Versions } from '../base/versions.ts';
import type { Gap } from '../evidence/records.ts';
import type { CanopyConfig } from './canopy-schema.ts';
import type { Change } from './change-types.ts';
import type { ImageExpectations } from './image-expectations.ts';
import type { TargetIsolation } from './policy.ts';
import type { GatewayNeeds } from './preset.ts';
import type { OpenclawSettings } from './schema.ts';
import type { TargetBaseline } from './target-baseline.ts';
import type { TargetGateway } from './target-gateway.ts';
import type { TargetImage } from './target-image.ts';
import type { TargetPullRequest } from './target-pull-request.ts';

export const CAPABILITIES = [
  'loadSession',
  'resume',
  'list',
  'close',
  'delete',
  'image',
  'audio',
  'embeddedContext',
  'modes',
  'configOptions',
] as const;
export type Capability = (typeof CAPABILITIES)[number];

/** A true defect that should not block. It matches by symptom, so it cannot hide another bug in the same check. */
export interface KnownFailure {
  check: string;
  /** Text that the finding contains, or a pattern that it matches. */
  symptom: string | RegExp;
  /** Why it is accepted, or a link to the bug. */
  reason: string;
  /** The versions that have the defect. On any other, the entry excuses nothing. */
  versions?: VersionRanges;
  /** The version on which it was seen. Shown, never matched. */
  version?: string;
}

/** Milliseconds, already capped by `CANARY_TIMEOUT`. */
export interface Timeouts {
  /** From spawn to the answer to `initialize`. */
  startup: number;
  /** `session/new`, `session/load` and `session/resume`. */
  session: number;
  /** Every other request that is not a prompt. */
  control: number;
  turn: number;
  /** How long an agent may retry a failing provider before that is reported. */
  retry: number;
  /** How long "soon" is: for a cancel to take effect, a process to exit, its children to follow. */
  grace: number;
}

/** One thing to test, with config, environment and defaults applied. It survives `structuredClone`. */
export interface Target {
  name: string;
  /** The absolute path of the module whose default export is the adapter. */
  adapterPath: string;
  selfTest: boolean;
  /** Those that a known failure or the adapter's `releases` name, read once before the layers start. */
  versions?: Versions;
  /** The adapter's protocols. Absent means ACP. */
  speaks?: string[];
  /** Set on the stand-in, with no command, for a project that has no agent and configures only this layer. */
  onlyLayer?: string;
  /** Absent for a target that runs as a process. */
  image?: TargetImage;
  pullRequest?: TargetPullRequest;
  /** The rows of the acceptance checklist that apply. */
  changes?: Change[];
  /** Why none could be suggested. */
  changesUnknown?: string;
  baseline?: TargetBaseline;
  /** Set when only what is new against the baseline blocks. */
  blockOn?: 'new';
  /** Set on a baseline: the name of its candidate. Its results serve only for the comparison. */
  baselineOf?: string;
  /** Present when the OpenClaw layer is configured for it. `backend` is an absolute path. */
  openclaw?: OpenclawSettings;
  /** By layer id: the checked section of each layer that has `settings`. */
  layers?: Record<string, Record<string, unknown>>;
  /** Whether the doctor layer runs without being named. */
  doctor?: boolean;
  /** The ACP command, resolved so that it starts from any folder and with a throwaway home. */
  command: string[];
  /** The same command as the user wrote it, for the report. */
  commandLine: string;
  /** Values that its command took from variables with a secret's name. */
  secrets?: string[];
  /** Variables for the target: what its command needs (PATH), then the config's `env`. */
  env: Record<string, string>;
  /** The chat gateway in front of the agent, if it has one. */
  gateway?: TargetGateway;
  faults: string[];
  model: 'scripted' | 'live';
  /** The model to select. It replaces the adapter's choice. */
  selectModel?: { select: string; onWire?: string | RegExp };
  /** Live mode passes on only these: variables, and files relative to the user's home. */
  credentials: { env: string[]; files: string[] };
  /** Opts in to `auth.authenticate`, with the method to use and what the logged-out agent needs for it. */
  authenticate?: { methodId: string; env?: Record<string, string> };
  /** Replaces the adapter's choice of modes. */
  modes: { asks?: string; permitsMost?: string };
  /** Laid over the adapter's. */
  isolation: TargetIsolation;
  /** Ids of the model and mode options, for an agent that gives them no category. */
  optionIds: { model?: string; mode?: string };
  expect: {
    /** The config's. The adapter has its own. */
    capabilities: Capability[];
    /** By option id: values that must be on offer, and the one that must be the default. */
    configOptions: Record<string, { values?: string[]; default?: string }>;
    image?: ImageExpectations;
    /** Those of the gateway in front of the agent. The default is that of the image's preset. */
    gatewayNeeds?: GatewayNeeds & { name: string };
  };
  cannotCover: Gap[];
  /** The user's own. The adapter's are read from the adapter. */
  knownFailures: KnownFailure[];
  timeouts: Timeouts;
  concurrency?: number;
}

/** Settled once, in the global setup, and provided to the workers and the reporter as `canary`. */
export interface RunPlan {
  /** Random. Everything that the run makes carries it, so that cleanup touches nothing else. */
  id: string;
  /** The user's project. */
  root: string;
  /** Where the run was started, from which a path in a variable is taken. The default is `root`. */
  typedIn?: string;
  /** The output folder. */
  out: string;
  /** Folders that are removed when the run ends, however it ends. `outside` is not under /tmp. */
  scratch: { inside: string; outside: string };
  /** The user's targets, then the baselines that they are compared with. */
  targets: Target[];
  /** The config's `canopy` key, as written. */
  canopy?: CanopyConfig | undefined;
  /** The folder of the adapters that ship with agent-canary. */
  builtInAdapters?: string;
  /** The projects that `--project` asked for. */
  named?: string[];
  /** `CANARY_DEBUG`: transcripts are shown live and saved whole. The homes of processes stay in `scratch.inside`. */
  debug?: { keepsHomes: boolean };
  /** The one shell command that repeats this run. */
  reproduce: string;
}

declare module 'vitest' {
  interface ProvidedContext {
    canary: RunPlan;
  }
}
