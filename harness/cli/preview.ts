import { type Command, InvalidArgumentError } from 'commander';
import { PRESETS } from '../../presets/index.ts';
import { printable } from '../../reports/render/plain-text.ts';
import { UsageError } from '../base/errors.ts';
import { runningTime } from '../base/running-time.mjs';
import { pick, suggest } from '../base/suggest.ts';
import { readVariables, type Variables } from '../config/variables.ts';
import { GitHub } from '../github/client.ts';
import { buildPreview } from '../github/preview.ts';
import { checkVariant, DEFAULT_VARIANT } from '../github/preview-image.ts';
import { choosePullRequest } from '../github/pull-request.ts';
import type { LoadedConfig } from '../plan/load-config.ts';
import { repositoryOf } from '../plan/repository.ts';
import { loadProjectConfig } from './project-config.ts';

const MINUTE_MS = 60_000;

interface NamedRun {
  id: number;
  /** Known if the run was given as a URL. */
  repository: string | undefined;
}

interface Options {
  variant?: string;
  run?: NamedRun;
  skipRequired?: boolean;
  timeout: number;
  interval: number;
}

export function define(command: Command): void {
  command
    .argument('[pr]', "the pull request's number or URL (default: CANARY_PR, or the current branch's)")
    .option('--variant <name>', `the image variant (default: CANARY_AGENT, the target's, or "${DEFAULT_VARIANT}")`)
    .option('--run <id-or-url>', 'check a run that is already started, instead of starting one', namedRun)
    .option('--skip-required', 'do not ask for the required workflows, as for a draft that they skip')
    .option('--timeout <minutes>', 'how long to wait for the workflows', positive, 90)
    .option('--interval <seconds>', 'how often to ask GitHub', positive, 10)
    .action(preview);
}

async function preview(pr: string | undefined, options: Options): Promise<void> {
  const { env } = process;
  const config = await loadProjectConfig();
  const repository = repositoryOf(config, PRESETS, '`agent-canary preview`');
  const variant = checkVariant(repository, options.variant ?? variantUnderTest(config, readVariables(env)));
  const elsewhere = options.run?.repository;
  if (elsewhere && elsewhere.toLowerCase() !== repository.name.toLowerCase())
    throw new UsageError(`--run names a run of ${elsewhere}, but the configured repository is ${repository.name}.`);
  // A fork chooses the names of its workflows and jobs.
  const log = (text: string): void => console.log(printable(text));
  const timeoutMs = options.timeout * MINUTE_MS;
  const github = await GitHub.connect({ log, maxWaitMs: Math.min(timeoutMs, 5 * MINUTE_MS) });
  const named = pr === undefined ? { text: env.CANARY_PR, source: 'CANARY_PR' } : { text: pr, source: 'The argument' };
  const pull = await choosePullRequest(github, repository.name, named, { cwd: process.cwd(), env });

  await buildPreview(
    github,
    { repository, pull, variant, runId: options.run?.id, skipRequired: options.skipRequired },
    { log, intervalMs: options.interval * 1000, deadline: runningTime() + timeoutMs },
  );
}

/** The variant that a run with the same variables would test. */
function variantUnderTest(
  { targets = {}, default: defaults }: LoadedConfig,
  { agent, targets: named }: Variables,
): string {
  if (agent) return agent;
  const names = Object.keys(targets);
  const chosen = named.length > 0 ? named : [defaults ?? names].flat();
  const unknown = chosen.find((name) => !pick(name, names));
  if (unknown) throw new UsageError(`There is no target "${unknown}". ${suggest(unknown, names)}`);
  const [variant = DEFAULT_VARIANT, ...others] = new Set(
    chosen.flatMap((name) => targets[pick(name, names) ?? '']?.variant ?? []),
  );
  if (others.length === 0) return variant;
  throw new UsageError(
    `The targets have several variants (${[variant, ...others].join(', ')}). Choose one with --variant.`,
  );
}

function positive(text: string): number {
  const value = Number(text);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new InvalidArgumentError('Give a number above 0.');
}

function namedRun(text: string): NamedRun {
  const [, repository, id] = /(?:^|([^/]+\/[^/]+)\/actions\/runs\/)(\d+)(?:[/?#].*)?$/.exec(text.trim()) ?? [];
  if (Number.isSafeInteger(Number(id))) return { id: Number(id), repository };
  throw new InvalidArgumentError("Give the run's id, or its URL (.../actions/runs/<id>).");
}
