import { PRESETS } from '../../presets/index.ts';
import { HarnessError, UsageError } from '../base/errors.ts';
import { pick } from '../base/suggest.ts';
import { suggestChanges } from '../config/change-types.ts';
import type { Repository } from '../config/preset.ts';
import type { Target } from '../config/target.ts';
import type { TargetPullRequest } from '../config/target-pull-request.ts';
import type { Variables } from '../config/variables.ts';
import { GitHub } from '../github/client.ts';
import { checkVariant, DEFAULT_VARIANT, previewImage } from '../github/preview-image.ts';
import {
  choosePullRequest,
  isCurrent,
  listChangedFiles,
  type PullRequest,
  parsePullNumber,
} from '../github/pull-request.ts';
import { type AdapterContext, builtInAdapters, type LoadedAdapter, loadAdapter } from './load-adapter.ts';
import type { LoadedConfig } from './load-config.ts';
import { repositoryOf } from './repository.ts';
import type { Selected } from './select-targets.ts';

/** Ties a run's targets to a pull request. GitHub is asked only for CANARY_PR, or for a target with a `variant`. */
export class PullRequests {
  readonly #config: LoadedConfig;
  readonly #variables: Variables;
  readonly #context: AdapterContext;
  #found: Promise<{ github: GitHub; pull: PullRequest }> | undefined;
  #files: Promise<string[]> | undefined;

  constructor(config: LoadedConfig, variables: Variables, context: AdapterContext) {
    this.#config = config;
    this.#variables = variables;
    this.#context = context;
  }

  /** CANARY_PR names a preview image when nothing else says what to test, or only CANARY_AGENT does. */
  async oneOffPreview(): Promise<Selected | undefined> {
    const { pr, agent, command, image, targets } = this.#variables;
    if (!pr || command || image || targets.length > 0) return undefined;
    const repository = this.#repository('CANARY_PR');
    const { targets: configured = {}, default: defaults = Object.keys(configured) } = this.#config;
    const isPreview = (name: string): boolean =>
      Boolean(configured[pick(name, Object.keys(configured)) ?? '']?.variant);
    if (!repository.image || (!agent && [defaults].flat().some(isPreview))) return undefined;

    // A variant such as the default one has no adapter of its name. Its image says which agent it holds.
    const isOnlyVariant =
      !agent ||
      (pick(agent, repository.variants ?? [DEFAULT_VARIANT]) && !pick(agent, builtInAdapters(this.#context.adapters)));
    const variant = isOnlyVariant
      ? (agent ?? DEFAULT_VARIANT)
      : (await loadAdapter(agent, 'CANARY_AGENT', this.#context)).adapter.name;
    const { credentials = 'adapter', security, file } = this.#config;
    const { platform } = this.#variables;
    const sources: Record<string, string> = {
      adapter: 'CANARY_AGENT',
      variant: 'CANARY_PR',
      platform: 'CANARY_PLATFORM',
    };
    return {
      settings: { adapter: isOnlyVariant ? undefined : agent, variant, credentials, security, platform },
      where: (key) => sources[key] ?? `${file}: ${key}`,
    };
  }

  /** Gives a target that has a `variant` its preview image. CANARY_IMAGE replaces that like any other. */
  async withImage(selected: Selected): Promise<Selected> {
    const { settings, where } = selected;
    if (!settings.variant || this.#variables.image) return selected;
    if (settings.image || settings.dockerfile) {
      throw new UsageError(
        `${where('variant')} names a preview image, but the target has an image too. Keep one of them.`,
      );
    }
    const repository = this.#repository(where('variant'));
    const variant = checkVariant(repository, settings.variant);
    const image = previewImage(repository, await this.#number(repository), variant);
    return { ...selected, settings: { ...settings, image }, where: (key) => where(key === 'image' ? 'variant' : key) };
  }

  /** Trouble with GitHub leaves the head Not verified. The rest of the run can do without it. */
  async describe(
    { settings }: Selected,
    { image, selfTest }: Pick<Target, 'image' | 'selfTest'>,
  ): Promise<TargetPullRequest | undefined> {
    const isPreview = settings.variant && !this.#variables.image;
    if (selfTest || !(this.#variables.pr || isPreview)) return undefined;
    const repository = this.#repository('CANARY_PR');
    const name = `${repository.name}#${await this.#number(repository)}`;
    let head: string | undefined;
    try {
      const { github, pull } = await this.#find(repository);
      head = pull.head;
      if (!image?.resolved) return { name, head, provenance: { state: 'unknown', message: 'There is no image.' } };
      const { traceImage } = await import('../github/provenance.ts');
      const variant = isPreview ? checkVariant(repository, settings.variant as string) : undefined;
      return { name, head, provenance: await traceImage(github, repository, pull, image.resolved, variant) };
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      return {
        name,
        head,
        provenance: { state: 'unknown', message: error.message, advice: 'Fix that, and run again.' },
      };
    }
  }

  /** The change types that the user named, or else those that the pull request's files suggest. */
  async changesOf(
    { settings, adapter }: Selected & LoadedAdapter,
    target: Target,
  ): Promise<Pick<Target, 'changes' | 'changesUnknown'>> {
    const named = this.#variables.changeTypes ?? settings.changeTypes ?? this.#config.changeTypes;
    if (named) return { changes: named.map((id) => ({ id, selected: 'named' })) };
    if (!target.pullRequest) return {};
    const repository = this.#repository('CANARY_PR');
    try {
      this.#files ??= this.#find(repository).then(({ github, pull }) => listChangedFiles(github, pull));
      return { changes: await suggestChanges(await this.#files, repository, target, adapter) };
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      return { changesUnknown: `No change type could be suggested, so name them in CANARY_CHANGE. ${error.message}` };
    }
  }

  #repository(neededBy: string): Repository {
    return repositoryOf(this.#config, PRESETS, neededBy);
  }

  async #number(repository: Repository): Promise<number> {
    const { pr = '' } = this.#variables;
    return isCurrent(pr)
      ? (await this.#find(repository)).pull.number
      : parsePullNumber(pr, repository.name, 'CANARY_PR');
  }

  #find({ name }: Repository): Promise<{ github: GitHub; pull: PullRequest }> {
    const { root: cwd, env } = this.#context;
    this.#found ??= GitHub.connect({ env }).then(async (github) => ({
      github,
      pull: await choosePullRequest(github, name, { text: this.#variables.pr, source: 'CANARY_PR' }, { cwd, env }),
    }));
    return this.#found;
  }
}
