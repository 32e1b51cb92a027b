import type { Command } from 'commander';
import { UsageError } from '../base/errors.ts';
import { suggest } from '../base/suggest.ts';
import { readVariables, type Variables } from '../config/variables.ts';
import { ADAPTER_CATALOG, builtInAdapters } from '../plan/load-adapter.ts';
import type { LoadedConfig } from '../plan/load-config.ts';
import { matrixTargets, runnerFor } from '../plan/matrix.ts';
import { namesMatching } from '../plan/select-targets.ts';
import { loadProjectConfig } from './project-config.ts';

/** GitHub's limit for one matrix. */
const MAX_JOBS = 256;

export interface Job {
  target: string;
  variant: string;
  platform: string;
  image: string;
  runner: string;
}

export function define(command: Command): void {
  command
    .description(
      'Prints `{ "include": [...] }` for `strategy.matrix`. CANARY_TAG replaces the tag, and CANARY_TARGET picks jobs.',
    )
    .action(async () => {
      console.log(JSON.stringify({ include: jobsOf(await loadProjectConfig(), readVariables(process.env)) }));
    });
}

export function jobsOf(config: LoadedConfig, { tag, targets: words }: Variables): Job[] {
  if (!config.matrix) {
    throw new UsageError(`${config.file} has no matrix. Add one, such as \`matrix: { tag: 'beta' }\` (docs/ci.md).`);
  }
  const all = matrixTargets(config, tag, builtInAdapters(ADAPTER_CATALOG));
  const names = all.map(({ name }) => name);
  const picked = words.flatMap((word) => {
    const found = namesMatching(word, names);
    if (found.length) return found;
    throw new UsageError(`CANARY_TARGET names "${word}", but the matrix has no such target. ${suggest(word, names)}`);
  });
  const chosen = all.filter(({ name }) => !words.length || picked.includes(name));
  if (chosen.length > MAX_JOBS) {
    throw new UsageError(
      `The matrix has ${chosen.length} jobs, and GitHub runs at most ${MAX_JOBS}. Split it with CANARY_TARGET, such as '*-amd64'.`,
    );
  }
  return chosen.map(({ name, variant, settings: { platform, image } }) => ({
    target: name,
    variant,
    platform,
    image,
    runner: runnerFor(config, platform),
  }));
}
