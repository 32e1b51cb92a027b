import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isFile, upwardsFrom } from '../base/user-paths.ts';
import { ACCEPTED_FILE } from '../config/accepted-failures.ts';
import { CONFIG_FILES } from './load-config.ts';

const EXTENSIONS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'];
/** In the order in which Vitest looks for them. */
export const VITEST_CONFIGS = ['vitest', 'vite'].flatMap((tool) => EXTENSIONS.map((end) => `${tool}.config.${end}`));

const OWN_FOLDER = resolve(fileURLToPath(new URL('../..', import.meta.url)));

/**
 * The folder whose canary.config.ts applies to a run in `start`, or `start` if none does. Vitest looks for its config
 * in the folders above, so ours is looked for as far up. `vitestConfig` is the one in use.
 */
export function findProjectRoot(start: string, vitestConfig: string | undefined = nearestVitestConfig(start)): string {
  const above = upwardsFrom(start);
  const upTo = (last: string | undefined): string[] => above.slice(0, above.indexOf(last ?? start) + 1);
  const holding = (...files: string[]): string | undefined =>
    above.find((folder) => files.some((file) => isFile(join(folder, file))));
  // A worktree's `.git` is a file. An empty folder of that name, as Codex's sandbox leaves in /tmp, is no repository.
  const top = holding('.git/HEAD', '.git') ?? holding('package.json');
  const beside = vitestConfig && dirname(vitestConfig);
  // A clone's Vitest config can be borrowed from another project, to which the clone's targets do not belong.
  const elsewhere = beside && beside !== OWN_FOLDER ? [beside] : [];
  const folders = beside && above.includes(beside) ? upTo(beside) : [start, ...elsewhere, ...upTo(top)];
  const having = (names: string[]): string | undefined =>
    folders.find((folder) => names.some((name) => existsSync(join(folder, name))));
  // A project that tests only one-off targets may have known failures and no config.
  return having(CONFIG_FILES) ?? having([ACCEPTED_FILE]) ?? start;
}

function nearestVitestConfig(start: string): string | undefined {
  return upwardsFrom(start)
    .flatMap((folder) => VITEST_CONFIGS.map((name) => join(folder, name)))
    .find(isFile);
}
