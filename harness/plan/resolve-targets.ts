import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { FAULTS as BRIDGE_FAULTS } from '../../fixtures/control-bridge/faults.mjs';
import { UsageError } from '../base/errors.ts';
import { joinWords } from '../base/shell-words.ts';
import { pick, suggest } from '../base/suggest.ts';
import { userPath } from '../base/user-paths.ts';
import { ACCEPTED_FILE, isForTarget, toKnownFailure } from '../config/accepted-failures.ts';
import { checkKnownFailures } from '../config/known-failures.ts';
import type { Target, Timeouts } from '../config/target.ts';
import type { TargetBaseline } from '../config/target-baseline.ts';
import type { Variables } from '../config/variables.ts';
import { whereTyped } from '../config/variables.ts';
import { resolveCommand } from '../runtime/command/resolve-command.ts';
import { maskSecrets } from '../runtime/command/words.ts';
import { findLogin } from '../runtime/login/login-volume.ts';
import { resolveCredentials } from './credentials.ts';
import { type FoundGateway, resolveGateway } from './gateway/resolve-gateway.ts';
import { commandIn, describeCommand, recogniseAdapter } from './image/agent-command.ts';
import { resolveExpectations } from './image/resolve-expectations.ts';
import { ImageResolver } from './image/resolve-image.ts';
import type { LayerSections } from './layer-sections.ts';
import type { AdapterContext, LoadedAdapter } from './load-adapter.ts';
import { builtInAdapters, loadAdapter } from './load-adapter.ts';
import type { LoadedConfig } from './load-config.ts';
import { resolveOpenclaw } from './openclaw.ts';
import { PullRequests } from './pull-requests.ts';
import { type SelectedBaseline, selectBaseline } from './select-baseline.ts';
import { type Selected, selectTargets } from './select-targets.ts';

export interface ResolvedTargets {
  targets: Target[];
  /** Files and folders whose change reruns `--watch`. */
  watched: string[];
}

const DAY_MS = 86_400_000;
/** Not `grace` and `retry`: many agents use those up in a run that passes, which would then never end. */
const DEBUG_TIMEOUTS: Partial<Timeouts> = { startup: DAY_MS, session: DAY_MS, control: DAY_MS, turn: DAY_MS };

type Candidate = Selected & LoadedAdapter & { image?: Target['image']; imageCommand?: string[]; found?: FoundGateway };

/** Applies the variables, the adapters and the defaults to the config. */
export async function resolveTargets(
  config: LoadedConfig,
  variables: Variables,
  context: AdapterContext,
  layerSections?: LayerSections,
): Promise<ResolvedTargets> {
  const { file } = config;
  const shared = {
    ...config,
    knownFailures: checkKnownFailures(config.knownFailures, context.checkIds, `${file}: knownFailures`),
    accepted: checkKnownFailures(config.accepted, context.checkIds, `${ACCEPTED_FILE}: knownFailures`),
  };

  const { CANARY_BASELINE, CANARY_BASELINE_COMMAND, CANARY_BACKEND } = variables.typed;
  const from = (isTyped: unknown): AdapterContext => whereTyped(context, variables, isTyped);

  const images = new ImageResolver({ ...context, limitMs: variables.timeout });
  const pullRequests = new PullRequests(config, variables, context);

  const find = async (chosen: Selected, given: Variables): Promise<Candidate> => {
    const selected = await pullRequests.withImage(chosen);
    const load = (adapter?: string): Promise<LoadedAdapter> =>
      loadAdapter(adapter, selected.where('adapter'), from(adapter === variables.agent));
    // Before the image, so that a mistyped name does not wait for a pull.
    const named = selected.settings.adapter === undefined ? undefined : await load(selected.settings.adapter);
    const image = await images.resolveFor(selected);
    const imageCommand = image && commandIn(image, selected, context.root);
    const loaded = named ?? (await load(imageCommand && (await recogniseAdapter(imageCommand, context))));
    const found = await resolveGateway({ ...selected, image }, config, given, context);
    const isLive = (given.model ?? selected.settings.model) === 'live';
    const login = isLive && image?.resolved && (await findLogin(selected.name ?? loaded.adapter.name, image.resolved));
    return { ...selected, ...loaded, found, image: image && { ...image, ...login }, imageCommand };
  };

  const resolveTarget = async (
    candidate: Candidate,
    given: Variables,
    launchedFrom: AdapterContext,
  ): Promise<{ target: Target; files: string[] }> => {
    const openclaw = resolveOpenclaw(candidate, config, given, from(CANARY_BACKEND));
    const attached = openclaw?.attach ? launchOfAttached(openclaw.attach) : undefined;
    const { files, ...launch } =
      attached ?? (candidate.image ? launchInImage(candidate) : await launchOf(candidate, launchedFrom));
    const target = { ...settingsOf(candidate, shared, given, context), ...launch };
    const expect = { ...target.expect, ...(await resolveExpectations(candidate, target.image)) };
    const layers = layerSections?.resolve(target.name, candidate.settings.layers);
    return { target: { ...target, openclaw, layers, expect }, files: files.concat(openclaw?.backend ?? []) };
  };

  const resolveBaseline = async (chosen: SelectedBaseline, of: Target): Promise<TargetBaseline> => {
    if ('report' in chosen) return chosen;
    // The faults are the candidate's, and so is the one live bot.
    const given = { ...variables, faults: [], discord: undefined };
    const { target } = await resolveTarget(await find(chosen.selected, given), given, from(CANARY_BASELINE_COMMAND));
    return {
      target: { ...target, name: `${of.name}@baseline`, baselineOf: of.name },
      notCompared: chosen.compare ? sameness(target, of) : 'The config sets `compare: false`.',
    };
  };

  const preview = await pullRequests.oneOffPreview();
  const chosen = preview ? [preview] : selectTargets(config, variables, builtInAdapters(context.adapters));
  const candidates: Candidate[] = [];
  for (const selected of chosen) candidates.push(await find(selected, variables));
  // Several targets share the variable, and each takes the faults that its adapter has.
  const faults = checkFaults(variables.faults, candidates, 'CANARY_FAULT');

  const resolved: ResolvedTargets = { targets: [], watched: [] };
  for (const candidate of candidates) {
    const { target, files } = await resolveTarget(
      candidate,
      { ...variables, faults },
      from(variables.command ?? variables.agent),
    );
    const baseline = selectBaseline(candidate, candidates.length, config, variables, from(CANARY_BASELINE));
    const described = { ...target, pullRequest: await pullRequests.describe(candidate, target) };
    resolved.targets.push({
      ...described,
      ...(await pullRequests.changesOf(candidate, described)),
      baseline: baseline && (await resolveBaseline(baseline, target)),
    });
    resolved.watched.push(...(watchedBy(candidate, context) ?? files));
  }
  return resolved;
}

/** Running every layer twice on one thing would double the time, and compare nothing. */
function sameness(baseline: Target, candidate: Target): string | undefined {
  const essence = ({ image, command, env, faults, gateway, adapterPath }: Target): unknown[] => [
    [image && (image.resolved?.id ?? image.reference), image?.resolved?.platform, command, env, adapterPath],
    [faults, gateway?.faults, gateway?.process, gateway?.settings],
  ];
  return isDeepStrictEqual(essence(baseline), essence(candidate)) ? 'It is the same as the candidate.' : undefined;
}

type Launch = Pick<Target, 'command' | 'commandLine' | 'secrets' | 'env' | 'image'>;

/** The adapter's command applies only to an image that has none, because the image's own is part of what is tested. */
function launchInImage({ settings, adapter, image, imageCommand }: Candidate): Launch & { files: string[] } {
  const command = imageCommand ?? (adapter.program ? [adapter.program] : adapter.command) ?? [];
  const described = describeCommand(command, settings, image?.resolved?.config.env);
  return { image, command, ...described, env: settings.env ?? {}, files: [] };
}

function launchOfAttached(container: string): Launch & { files: string[] } {
  return { command: [], commandLine: `(the running container ${container})`, env: {}, files: [] };
}

/** How a target that is a process starts. */
async function launchOf(
  { settings, adapter, onlyLayer, where }: Candidate,
  { root, env }: AdapterContext,
): Promise<Launch & { files: string[] }> {
  if (onlyLayer) return { command: [], commandLine: '', env: {}, files: [] };
  const written = settings.command ?? adapter.command;
  if (!written) {
    throw new UsageError(
      `${where('command')} is missing, and the ${adapter.name} adapter has no command of its own. Set it to the command that speaks ACP.`,
    );
  }
  const resolved = await resolveCommand(written, {
    root,
    env: { ...env, ...settings.env },
    where: settings.command ? where('command') : `The ${adapter.name} adapter's command`,
    install: adapter.install,
  });
  // The report is read on other machines, where the paths that an adapter computed mean nothing.
  const portable = (word: string): string => (word === process.execPath ? 'node' : word.replace(root + sep, './'));
  return {
    command: resolved.command,
    commandLine: maskSecrets(typeof written === 'string' ? written.trim() : joinWords(written.map(portable))),
    secrets: resolved.secrets,
    // The resolved PATH is built on the config's, if that has one.
    env: { ...resolved.env, ...settings.env, PATH: resolved.env.PATH },
    files: resolved.files,
  };
}

/** All that does not depend on where the target runs. */
export function settingsOf(
  candidate: Candidate,
  config: LoadedConfig,
  variables: Variables,
  { env, checkIds }: AdapterContext,
): Omit<Target, keyof Launch> {
  const { settings, adapter, adapterPath, where } = candidate;
  const model = variables.model ?? settings.model ?? 'scripted';
  const { selectModel, expect } = settings;
  const { found } = candidate;
  const lifted = variables.debug ? DEBUG_TIMEOUTS : undefined;
  const faults =
    variables.faults.length > 0 ? variables.faults : checkFaults(settings.faults ?? [], [candidate], where('faults'));
  const name = candidate.name ?? (candidate.image && adapter.generic && !adapter.untried ? 'image' : adapter.name);
  return {
    name,
    adapterPath,
    selfTest: adapter.selfTest ?? false,
    speaks: settings.speaks ?? adapter.speaks,
    onlyLayer: candidate.onlyLayer,
    doctor: settings.doctor,
    faults: faults.filter((fault) => adapter.faults?.includes(fault)),
    gateway: found && { ...found.gateway, faults: faults.filter((fault) => found.knownFaults.includes(fault)) },
    model,
    selectModel: typeof selectModel === 'string' ? { select: selectModel } : selectModel,
    // A saved login takes the place of the adapter's usual credentials, which are the user's own.
    credentials:
      model === 'live' && !(candidate.image?.login && settings.credentials === 'adapter')
        ? resolveCredentials(settings.credentials, adapter, env, where('credentials'))
        : { env: [], files: [] },
    authenticate: settings.authenticate,
    modes: settings.modes ?? {},
    isolation: settings.isolation ?? {},
    optionIds: settings.optionIds ?? {},
    expect: {
      capabilities: expect?.capabilities ?? [],
      configOptions: expect?.configOptions ?? {},
    },
    cannotCover: settings.cannotCover ?? [],
    knownFailures: [
      ...(config.knownFailures ?? []),
      ...checkKnownFailures(settings.knownFailures, checkIds, where('knownFailures')),
      ...(config.accepted ?? []).filter((entry) => isForTarget(entry, name)).map(toKnownFailure),
    ],
    blockOn: (variables.blockOn ?? settings.blockOn ?? config.blockOn) === 'new' ? 'new' : undefined,
    timeouts: timeoutsOf(model, [lifted, settings.timeouts, config.timeouts, adapter.timeouts], variables.timeout),
    // A debugger's port fits one copy of the agent.
    concurrency: variables.debug ? 1 : settings.concurrency,
  };
}

function timeoutsOf(model: Target['model'], chosen: (Partial<Timeouts> | undefined)[], cap = Infinity): Timeouts {
  const limit = (key: keyof Timeouts, seconds: number): number =>
    Math.min(cap, chosen.find((timeouts) => timeouts?.[key])?.[key] ?? seconds * 1000);
  return {
    startup: limit('startup', 60),
    session: limit('session', 120),
    control: limit('control', 30),
    turn: limit('turn', model === 'live' ? 300 : 60),
    retry: limit('retry', 15),
    grace: limit('grace', 10),
  };
}

function checkFaults(words: string[], candidates: Candidate[], where: string): string[] {
  const known = [
    ...new Set(candidates.flatMap(({ adapter, found }) => [...(adapter.faults ?? []), ...(found?.knownFaults ?? [])])),
  ];
  const faults = words.map((word) => {
    const fault = pick(word, known);
    if (fault) return fault;
    if (pick(word, Object.keys(BRIDGE_FAULTS)))
      throw new UsageError(`${where} names "${word}", a fault of the control bridge. Set CANARY_GATEWAY=control too.`);
    if (known.length > 0)
      throw new UsageError(`${where} names "${word}", but there is no such fault. ${suggest(word, known)}`);
    const adapters = candidates.map(({ adapter }) => adapter.name).join(', ');
    throw new UsageError(
      `${where} names "${word}", but this adapter has no faults: ${adapters}. Remove it, or test a self-test target.`,
    );
  });
  return [...new Set(faults)];
}

function watchedBy({ settings, where }: Candidate, { root, env }: AdapterContext): string[] | undefined {
  if (settings.watch === undefined) return undefined;
  return [settings.watch].flat().map((entry) => {
    const path = userPath(entry, root, env);
    if (existsSync(path) || !/[*?{]/.test(entry)) return path;
    throw new UsageError(`${where('watch')} has the pattern "${entry}". Name a file or a whole folder instead.`);
  });
}
