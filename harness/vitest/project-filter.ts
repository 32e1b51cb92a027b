import { pick, suggest } from '../base/suggest.ts';
import type { Layer } from '../engine/layer.ts';
import { startupError } from './quiet-errors.ts';

interface Options {
  project?: string | string[];
  projects?: unknown[];
}

/** The part of Vite's config that is needed. In Vitest 4, only `_vitest` has the command line's options this early. */
interface EarlyConfig {
  _vitest?: Options;
  test?: Options;
}

/** For a `--project` that matches nothing, Vitest prints a stack and names no choices. */
export function checkProjectFilter(config: EarlyConfig, layers: Layer[]): void {
  const options = config._vitest ?? config.test;
  const ids = layers.map(({ id }) => id);
  const filters = [options?.project ?? []].flat().map(String);
  const [first] = filters;
  const hasOtherProjects = options?.projects?.length !== layers.length;
  if (first === undefined || hasOtherProjects || filters.some((filter) => /[*!]/.test(filter) || pick(filter, ids)))
    return;
  throw startupError(`--project ${first} matches no layer. ${suggest(first, ids)}`);
}
