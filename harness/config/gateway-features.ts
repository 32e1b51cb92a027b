// What a chat gateway may do beyond relaying messages. A check of a feature is Not applicable to a gateway without it.
import { inRange } from '../base/versions.ts';
import type { PeopleFeatures } from './people-features.ts';

/** Keys of a gateway's config, in the form of `gateway.settings`. */
export type GatewaySettings = Record<string, unknown>;

/** A feature that has nothing to describe. */
export type Plain = Record<never, never>;

export interface CronJob {
  /** Five fields, as in POSIX. */
  schedule: string;
  timezone: string;
  channelId: string;
  message: string;
}

export interface GatewayFeatures extends PeopleFeatures {
  /**
   * A config that names no agent command takes it from this variable, split on white space. `override` sets the
   * program, which drops the variable's arguments, or only the arguments, which keeps its program.
   */
  agentCommand: { variable: string; override(keys: { command?: string; args?: string[] }): GatewaySettings };
  /** It passes the named variables of its own on to the agent. */
  inheritVariables: { settings(names: string[]): GatewaySettings };
  /** It sets these config options, by id, in each session. */
  defaultOptions: { settings(values: Record<string, string>): GatewaySettings };
  /** Its log has what the agent prints on stderr. */
  agentStderr: Plain;

  /** It shows a reply while the agent is still writing it. */
  streaming: Plain;
  /** Where it splits a reply inside a code block, it closes the block and opens it again. */
  codeFences: Plain;
  /** It posts a Markdown table, which Discord does not render, as an aligned code block. */
  tables: Plain;
  /** It shows each tool call on a line, with the mark of its state. `hidden` turns the titles off. */
  toolDisplay: { running: string; completed: string; failed: string; hidden: GatewaySettings };
  /** During a turn, it shows at most `maxLines` finished tool calls. Equal calls in a row are one line, with `times`. */
  toolSummary: { maxLines: number; times(count: number): string };
  /** When Discord will not edit its placeholder, it posts the answer as a new message. */
  editFallback: Plain;
  /** It reacts to a message with one of `working` while it is at work on it, and with `done` afterwards. */
  statusReactions: { working: string[]; done: string };

  /** A menu of more than 25 choices has pages. */
  pagedMenus: Plain;
  /** It reads the `models` of an agent that has no config options. */
  legacyModels: Plain;
  /** A slash command offers the config option of this category, besides the model. */
  optionMenu: { command: string; category: string };

  /** It gives up on a prompt after this long. */
  promptTimeout: { settings(seconds: number): GatewaySettings };
  /** It gives up on `session/load`: after the time that `settings` sets, or else after `fixedSeconds`. */
  loadTimeout: { settings?(seconds: number): GatewaySettings; fixedSeconds?: number };
  /** It tells a thread that has lost its session so, and no other, in words that match `notice`. */
  lostSessionNotice: { notice: RegExp };
  /** It runs at most this many agents, and ends the one that has been idle longest to make room. */
  pool: { settings(size: number): GatewaySettings };
  /** With these settings, it ends an idle agent within `withinSeconds`. */
  idleTimeout: { settings: GatewaySettings; withinSeconds: number };
  /** With these settings, the messages that came during a turn go to the agent as one prompt. */
  batching: { settings: GatewaySettings };
  /** A slash command cancels the turn and drops the waiting messages. */
  cancelAll: { command: string };

  /** Text at the start of a first message chooses a folder in the home to work in: by its path, or by an alias. */
  workspaceDirective: {
    byPath(path: string): string;
    byAlias(alias: string): string;
    settings(aliases: Record<string, string>): GatewaySettings;
  };
  /** Text at the start of a first message names the thread. */
  titleDirective: { text(title: string): string };
  /** Text at the start of the agent's answer makes it a reply to a message. `sameLine` is its form with no line break. */
  replyDirective: { text(messageId: string): string; sameLine?(messageId: string): string };
  /** It prompts the agent on a schedule, and posts the answer in the channel or, with `opensThread`, in a new thread. */
  cron: { settings(jobs: CronJob[]): GatewaySettings; opensThread?: boolean };
}

export type FeatureName = keyof GatewayFeatures;

/** What an adapter declares. `versions` is the semver range of the gateway's releases that have the feature. */
export type DeclaredFeatures = { [Name in FeatureName]?: GatewayFeatures[Name] & { versions?: string } };

/** A gateway whose version cannot be read is taken to be a current one. */
export function featuresAt(declared: DeclaredFeatures = {}, version?: string): Partial<GatewayFeatures> {
  const present = Object.entries(declared).filter(
    ([, feature]) => feature && (!feature.versions || !version || inRange(version, feature.versions)),
  );
  return Object.fromEntries(present);
}
