import { UsageError } from '../base/errors.ts';
import { nearest, pick, suggest } from '../base/suggest.ts';
import type { TargetConfig } from '../config/schema.ts';
import type { Variables } from '../config/variables.ts';
import type { LoadedConfig } from './load-config.ts';
import { matrixTargets } from './matrix.ts';

/** A target as the user described it, in the config or in variables. */
export interface Selected {
  /** A one-off target has none, and takes its adapter's. */
  name?: string;
  onlyLayer?: string;
  inMatrix?: boolean;
  settings: TargetConfig;
  /** Where the user set a key, for messages. */
  where(key: keyof TargetConfig): string;
}

const ONE_OFF_SOURCES: Partial<Record<keyof TargetConfig, string>> = {
  adapter: 'CANARY_AGENT',
  command: 'CANARY_COMMAND',
};

export function selectTargets(config: LoadedConfig, variables: Variables, builtIn: string[]): Selected[] {
  const selected = pickTargets(config, variables, builtIn);
  if (variables.image && selected.length > 1) {
    throw new UsageError('CANARY_IMAGE is one image, but CANARY_TARGET names several targets. Name one, or unset it.');
  }
  if (variables.tag && !selected.some(({ inMatrix }) => inMatrix)) {
    throw new UsageError(
      'CANARY_TAG is for the targets of the matrix, and this run has none. Name one in CANARY_TARGET, or unset it.',
    );
  }
  return selected.map((target) => withImageSettings(target, config, variables));
}

/** The names that a word picks, in any letter case. A `*` in it stands for any text. */
export function namesMatching(word: string, names: string[]): string[] {
  const parts = word
    .trim()
    .split(/\*+/)
    .map((part) => part.replace(/\W/g, '\\$&'));
  const pattern = new RegExp(`^${parts.join('.*')}$`, 'i');
  return names.filter((name) => pattern.test(name));
}

/** CANARY_IMAGE and CANARY_PLATFORM replace a target's own, and the config's `security` is for every image. */
function withImageSettings(target: Selected, config: LoadedConfig, { image, platform }: Variables): Selected {
  const settings = {
    ...target.settings,
    ...(image && { image, dockerfile: undefined }),
    ...(platform && { platform }),
  };
  const shared = (settings.image || settings.dockerfile) && !settings.security;
  const sources: Partial<Record<keyof TargetConfig, string>> = {
    ...(image && { image: 'CANARY_IMAGE' }),
    ...(platform && { platform: 'CANARY_PLATFORM' }),
    ...(shared && { security: `${config.file}: security` }),
  };
  return {
    ...target,
    settings: shared ? { ...settings, security: config.security } : settings,
    where: (key) => sources[key] ?? target.where(key),
  };
}

function pickTargets(config: LoadedConfig, variables: Variables, builtIn: string[]): Selected[] {
  const { file, targets = {} } = config;
  const names = Object.keys(targets);
  const matrix = new Map(matrixTargets(config, variables.tag, builtIn).map(({ name, settings }) => [name, settings]));
  const everyName = [...names, ...matrix.keys()];
  const twin = names.find((name) => pick(name, names) !== name);
  if (twin) {
    throw new UsageError(`${file}: the targets "${pick(twin, names)}" and "${twin}" differ only in case. Rename one.`);
  }

  const find = (word: string, source: string): string[] => {
    const found = namesMatching(word, everyName);
    if (found.length > 0) return found;
    const offered = names.length === 0 || matrix.has(nearest(word, everyName) ?? '') ? everyName : names;
    const agent = pick(word, builtIn);
    const fixes = [
      offered.length > 0 ? suggest(word, offered) : `Add it under "targets" in ${file}.`,
      ...(agent ? [`For the built-in adapter of that name, set CANARY_AGENT=${agent} instead.`] : []),
    ];
    throw new UsageError(`${source} names "${word}", but there is no such target. ${fixes.join(' ')}`);
  };
  const defaults = [
    config.default ?? (names.length > 0 ? names : everyName).filter((name) => !isBaseline(name, config, variables)),
  ]
    .flat()
    .flatMap((word) => find(word, `${file}: default`));

  const { agent, command } = variables;
  if (agent || command || (variables.image && variables.targets.length === 0)) {
    const hasAdapter = agent || variables.image;
    const credentials = config.credentials ?? (hasAdapter ? 'adapter' : undefined);
    return [
      {
        name: hasAdapter ? undefined : 'command',
        settings: { adapter: agent, command, credentials },
        where: (key) => ONE_OFF_SOURCES[key] ?? `${file}: ${key}`,
      },
    ];
  }

  const chosen =
    variables.targets.length > 0 ? variables.targets.flatMap((word) => find(word, 'CANARY_TARGET')) : defaults;
  if (chosen.length === 0 && config.canopy) {
    return [{ name: 'canopy', onlyLayer: 'canopy', settings: {}, where: (key) => `${file}: ${key}` }];
  }
  if (chosen.length === 0) {
    throw new UsageError(
      `There is nothing to test. Set CANARY_AGENT (${builtIn.join(', ')}) or CANARY_COMMAND, or list "targets" in ${file}.`,
    );
  }
  return [...new Set(chosen)].map((name) => {
    const own = matrix.get(name) ?? targets[name] ?? {};
    const path = (key: string): string => (matrix.has(name) ? `matrix (${key} of ${name})` : `targets.${name}.${key}`);
    return {
      name,
      inMatrix: matrix.has(name),
      settings: { ...own, credentials: own.credentials ?? config.credentials },
      where: (key) => (key === 'credentials' && !own[key] ? `${file}: ${key}` : `${file}: ${path(key)}`),
    };
  });
}

/** A target that is another's baseline runs as that, so its failures do not block. */
function isBaseline(name: string, { targets = {}, baseline: shared }: LoadedConfig, { typed }: Variables): boolean {
  return Object.entries(targets).some(([other, { baseline = shared }]) => {
    const written = [typed.CANARY_BASELINE, typeof baseline === 'object' ? baseline.target : baseline];
    return other !== name && written.some((word) => word && pick(word, [name]));
  });
}
