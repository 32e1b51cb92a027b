import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { pick, suggest } from '../base/suggest.ts';
import type { Environment } from '../base/user-paths.ts';
import { isFile, statOf, userPath } from '../base/user-paths.ts';
import type { BaselineConfig, TargetConfig } from '../config/schema.ts';
import type { Variables } from '../config/variables.ts';
import type { LoadedConfig } from './load-config.ts';
import type { Selected } from './select-targets.ts';

/** A baseline as the user described it. */
export type SelectedBaseline = { report: string } | { selected: Selected; compare: boolean };

type Options = Exclude<BaselineConfig, string | false>;
interface Project {
  root: string;
  env: Environment;
}

const KINDS = ['image', 'command', 'target', 'report'] as const;
const PATH = /^(\.{0,2}\/|~\/|\.{1,2}$)|\.json$/i;

/** `among` is the number of targets in the run. */
export function selectBaseline(
  candidate: Selected,
  among: number,
  config: LoadedConfig,
  variables: Variables,
  project: Project,
): SelectedBaseline | undefined {
  const { written, source, shared } = writtenFor(candidate, config, variables);
  if (!written || candidate.onlyLayer || (typeof written === 'string' && /^none$/i.test(written))) return undefined;
  const options = typeof written === 'string' ? optionsOf(written.trim(), config, project) : written;
  const kinds = KINDS.filter((kind) => options[kind] !== undefined);
  if (kinds.length !== 1 && kinds.join() !== 'image,command') {
    throw new UsageError(`${source} needs exactly one of ${KINDS.join(', ')}. Only an image may have a command too.`);
  }
  if (options.report) return { report: findReport(options.report, source, project) };
  if (shared && among > 1) {
    throw new UsageError(
      `${source} is one baseline, but the run has several targets. Pick one with CANARY_TARGET, give each its own \`baseline\`, or name a report.`,
    );
  }
  const selected = options.target
    ? fromTarget(options.target, source, candidate, config)
    : fromCandidate(options, source, candidate, config);
  return { selected, compare: options.compare ?? true };
}

function writtenFor(
  { settings, where }: Selected,
  config: LoadedConfig,
  { typed: { CANARY_BASELINE: named, CANARY_BASELINE_COMMAND: command } }: Variables,
): { written: BaselineConfig | undefined; source: string; shared: boolean } {
  if (command) return { written: { image: named, command }, source: 'CANARY_BASELINE_COMMAND', shared: true };
  if (named) return { written: named, source: 'CANARY_BASELINE', shared: true };
  if (settings.baseline !== undefined) return { written: settings.baseline, source: where('baseline'), shared: false };
  return { written: config.baseline, source: `${config.file}: baseline`, shared: true };
}

function optionsOf(text: string, { targets = {} }: LoadedConfig, { root, env }: Project): Options {
  if (pick(text, Object.keys(targets))) return { target: text };
  return PATH.test(text) || isFile(join(userPath(text, root, env), 'report.json')) ? { report: text } : { image: text };
}

function findReport(written: string, source: string, { root, env }: Project): string {
  const path = userPath(written.trim(), root, env);
  const file = statOf(path)?.isDirectory() ? join(path, 'report.json') : path;
  if (isFile(file)) return file;
  throw new UsageError(
    `${source} is "${written}", but ${file} is not a file. Give the path of an earlier run's report.json, from the project's folder.`,
  );
}

function fromTarget(word: string, source: string, candidate: Selected, config: LoadedConfig): Selected {
  const { file, targets = {} } = config;
  const name = pick(word, Object.keys(targets));
  if (!name) {
    throw new UsageError(
      `${source} names "${word}", but there is no such target. ${suggest(word, Object.keys(targets))}`,
    );
  }
  const own = targets[name] ?? {};
  const hasImage = own.image ?? own.dockerfile ?? own.variant;
  return {
    name,
    settings: {
      ...own,
      credentials: own.credentials ?? config.credentials,
      // A difference in the model or the platform would be taken for one between the versions.
      model: candidate.settings.model,
      ...(hasImage && {
        platform: own.platform ?? candidate.settings.platform,
        security: own.security ?? config.security,
      }),
    },
    where: (key) => `${file}: targets.${name}.${key}`,
  };
}

/** The candidate's settings apply, so that only the version differs. Its faults do not. */
function fromCandidate(options: Options, source: string, candidate: Selected, config: LoadedConfig): Selected {
  const { image, command, adapter, env } = options;
  const { settings } = candidate;
  const wasImage = Boolean(settings.image ?? settings.dockerfile);
  const gateway = typeof settings.gateway === 'object' && { ...settings.gateway, command: undefined };
  const home: TargetConfig = image
    ? { security: settings.security ?? config.security, ...(gateway && { gateway }) }
    : { platform: undefined, security: undefined, expect: { ...settings.expect, image: undefined } };
  return {
    name: candidate.name,
    settings: {
      ...settings,
      ...home,
      image,
      dockerfile: undefined,
      variant: undefined,
      faults: undefined,
      command: command ?? (wasImage ? settings.command : undefined),
      adapter: adapter ?? settings.adapter,
      env: { ...settings.env, ...env },
    },
    where: (key) => (key === 'image' || options[key as keyof Options] ? source : candidate.where(key)),
  };
}
