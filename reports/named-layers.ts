import type { Layer } from '../harness/engine/layer.ts';
import { STANDARD_ROWS } from './rows.ts';

/**
 * Reads `--project` as Vitest does: any letter case, `*` for any text, and `!` to leave out.
 * `unknown` are the names that match nothing, which Vitest ignores as long as another one matches.
 */
export function namedLayers(
  filters: string[],
  layers: Layer[],
  projects: string[],
): { named: string[]; unknown: string[] } {
  const named = new Set<string>();
  const unknown: string[] = [];
  for (const filter of filters.filter((candidate) => !candidate.startsWith('!'))) {
    const literals = filter.split('*').map((literal) => literal.replace(/[^\w]/g, '\\$&'));
    const pattern = new RegExp(`^${literals.join('.*')}$`, 'i');
    const ids = layers.map(({ id }) => id);
    // A row with no suite can be asked for by its name, but a wildcard does not mean it.
    if (literals.length === 1) ids.push(...STANDARD_ROWS.keys());
    const matches = ids.filter((id) => pattern.test(id));
    for (const id of matches) named.add(id);
    if (!matches.length && !projects.some((project) => pattern.test(project))) unknown.push(filter);
  }
  return { named: [...named], unknown };
}
