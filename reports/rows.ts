import type { Layer } from '../harness/engine/layer.ts';

/** The guide's rows, by id. Every report has them, in this order. */
export const STANDARD_ROWS: ReadonlyMap<string, string> = new Map([
  ['image', 'Image inspection'],
  ['acp', 'ACP protocol smoke'],
  ['isolation', 'Runtime isolation'],
  ['interactive', 'Interactive validation'],
  ['discord', 'Discord gateway E2E'],
  ['rollback', 'Rollback'],
]);

export interface RowSpec {
  id: string;
  title: string;
  /** Absent when no suite stands behind the row. */
  layer?: Layer;
}

/** The standard rows, then the other layers, then `others`: ids that results were recorded under. */
export function rowSpecs(layers: Layer[], others: string[]): RowSpec[] {
  const ids = new Set([...STANDARD_ROWS.keys(), ...layers.map((layer) => layer.id), ...others]);
  return [...ids].map((id) => {
    const layer = layers.find((candidate) => candidate.id === id);
    return { id, title: STANDARD_ROWS.get(id) ?? layer?.title ?? id, layer };
  });
}
