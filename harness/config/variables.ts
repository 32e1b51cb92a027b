import { distance } from 'fastest-levenshtein';
import { UsageError } from '../base/errors.ts';
import { pick, suggest } from '../base/suggest.ts';
import { type Environment, userPath } from '../base/user-paths.ts';
import { type ChangeType, readChangeTypes } from './change-types.ts';
import { requireLink } from './report-link.ts';

export const MODELS = ['scripted', 'live'] as const;
export const BLOCK_ON = ['any', 'new'] as const;
const DISCORDS = ['fake', 'live'] as const;
const ON = ['1', 'true', 'yes', 'on'];
const OFF = ['0', 'false', 'no', 'off'];
/** Node's timers fire at once above this. */
export const LONGEST_TIMEOUT = 2 ** 31 - 1;

const NAMES = [
  'TARGET',
  'AGENT',
  'COMMAND',
  'IMAGE',
  'BASELINE',
  'BASELINE_COMMAND',
  'BLOCK_ON',
  'PLATFORM',
  'TAG',
  'PR',
  'CHANGE',
  'GATEWAY',
  'DISCORD',
  'BACKEND',
  'ATTACH',
  'MODEL',
  'FAULT',
  'CANOPY_FAULT',
  'TIMEOUT',
  'DEBUG',
  'OUT',
  'LINK',
].map((name) => `CANARY_${name}`);

/** The `CANARY_*` variables, which override the config. */
export interface Variables {
  targets: string[];
  agent?: string;
  command?: string;
  image?: string;
  platform?: string;
  tag?: string;
  pr?: string;
  changeTypes?: ChangeType[];
  gateway?: string;
  discord?: (typeof DISCORDS)[number];
  model?: (typeof MODELS)[number];
  blockOn?: (typeof BLOCK_ON)[number];
  faults: string[];
  timeout?: number;
  debug?: boolean;
  /** Those that are set and decide what is tested, as typed. */
  typed: Record<string, string>;
  /** The folder in which they were typed. The default is the project's. */
  typedIn?: string;
}

/** A path in a variable is taken from where it was typed, and one in the config from the project's folder. */
export function whereTyped<T extends { root: string }>(context: T, { typedIn }: Variables, isTyped: unknown): T {
  return isTyped && typedIn ? { ...context, root: typedIn } : context;
}

/** Known without the config, so that an old report is replaced even when the config is broken. */
export function outputFolder(env: Environment, root: string): string {
  return userPath(env.CANARY_OUT?.trim() || 'canary-report', root, env);
}

/** Known before the other variables are checked, because Vitest's config depends on it. */
export function isDebugging(env: Environment): boolean {
  return pick(env.CANARY_DEBUG?.trim() ?? '', ON) !== undefined;
}

export function readVariables(env: Environment, typedIn?: string): Variables {
  const typed: Record<string, string> = {};
  for (const [name, raw] of Object.entries(env)) {
    const value = raw?.trim();
    if (!value || !/^CANARY_/i.test(name)) continue;
    if (!NAMES.includes(name)) refuseStray(name);
    else if (name !== 'CANARY_OUT' && name !== 'CANARY_LINK') typed[name] = value;
  }
  requireLink(env);

  const targets = list(typed.CANARY_TARGET);
  const oneOff = ['CANARY_AGENT', 'CANARY_COMMAND'].find((name) => name in typed);
  if (targets.length > 0 && oneOff) {
    throw new UsageError(
      `CANARY_TARGET picks targets from the config, and ${oneOff} makes a one-off target instead. Unset one of them.`,
    );
  }
  return {
    targets,
    agent: typed.CANARY_AGENT,
    command: typed.CANARY_COMMAND,
    image: typed.CANARY_IMAGE,
    platform: typed.CANARY_PLATFORM,
    tag: typed.CANARY_TAG,
    pr: typed.CANARY_PR,
    changeTypes: typed.CANARY_CHANGE ? readChangeTypes(typed.CANARY_CHANGE, 'CANARY_CHANGE') : undefined,
    gateway: typed.CANARY_GATEWAY,
    discord: readChoice('CANARY_DISCORD', typed, DISCORDS),
    blockOn: readChoice('CANARY_BLOCK_ON', typed, BLOCK_ON),
    model: readModel(typed.CANARY_MODEL),
    faults: list(typed.CANARY_FAULT),
    timeout: readTimeout(typed.CANARY_TIMEOUT),
    debug: readDebug(typed),
    typed,
    typedIn,
  };
}

/** Other tools use the prefix too, so only a near miss counts as a mistake. */
function refuseStray(name: string): void {
  const meant = NAMES.find(
    (known) => distance(name.toUpperCase(), known) <= (known.length > 'CANARY_OUT'.length ? 2 : 1),
  );
  if (meant) throw new UsageError(`${name} is set, but there is no such variable. Did you mean ${meant}?`);
}

function list(value = ''): string[] {
  return [...new Set(value.split(/[\s,]+/).filter(Boolean))];
}

function readModel(value?: string): Variables['model'] {
  if (value === undefined) return undefined;
  const model = pick(value, MODELS);
  if (model) return model;
  throw new UsageError(
    `CANARY_MODEL is "${value}". ${suggest(value, MODELS)} To choose a model by name, set a target's selectModel.`,
  );
}

function readChoice<Choice extends string>(
  name: string,
  typed: Variables['typed'],
  choices: readonly Choice[],
): Choice | undefined {
  const value = typed[name];
  const choice = value && pick(value, choices);
  if (choice || !value) return choice || undefined;
  throw new UsageError(`${name} is "${value}". ${suggest(value, choices)}`);
}

function readDebug(typed: Variables['typed']): boolean {
  const value = typed.CANARY_DEBUG;
  if (value === undefined || pick(value, [...ON, ...OFF])) return isDebugging(typed);
  throw new UsageError(`CANARY_DEBUG is "${value}". Set it to 1, or to 0.`);
}

function readTimeout(value?: string): number | undefined {
  if (value === undefined) return undefined;
  const milliseconds = Number(/^(\d+)\s*(?:ms)?$/i.exec(value)?.[1]);
  if (milliseconds > 0) return milliseconds;
  throw new UsageError(`CANARY_TIMEOUT is "${value}". Give a whole number of milliseconds above 0, such as 30000.`);
}
