import { relative, sep } from 'node:path';
import { joinWords } from '../base/shell-words.ts';
import type { Variables } from '../config/variables.ts';
import { maskSecrets } from '../runtime/command/words.ts';

/** The parts of the Vitest command that decide which checks run. */
export interface Invocation {
  root: string;
  configFile?: string;
  projects: string[];
  namePattern?: string;
}

/** The one shell command that repeats a run, from the project's folder, or from the one above it in which it was started. */
export function reproduceCommand(
  { typed, typedIn }: Variables,
  { root, configFile, projects, namePattern }: Invocation,
): string {
  const start = typedIn ?? root;
  const config = configFile && relative(start, configFile);
  const move = start.startsWith(root + sep) ? [joinWords(['cd', `./${relative(root, start)}`]), '&&'] : [];
  const assignments = Object.entries(typed)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, value]) => `${name}=${joinWords([maskSecrets(value)])}`);
  const command = joinWords([
    ...['npx', 'vitest', 'run'],
    ...(config && !/^vitest\.config\.\w+$/.test(config) ? ['--config', config] : []),
    ...projects.flatMap((project) => ['--project', project]),
    ...(namePattern ? ['-t', namePattern] : []),
  ]);
  return [...move, ...assignments, command].join(' ');
}
