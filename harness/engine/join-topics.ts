import { UsageError } from '../base/errors.ts';
import { requireCheck, type Topic } from './define-layer.ts';
import type { Layer } from './layer.ts';

/** All of a layer's topics as one. Each listed check must be in exactly one of them, and no other check in any. */
export function joinTopics(layer: Layer, topics: readonly Topic<never>[]): Topic<string> {
  const joined: Topic<string> = { scenarios: [...new Set(topics.flatMap(({ scenarios }) => scenarios))], checks: {} };
  const mistake = (what: string): UsageError => new UsageError(`The ${layer.id} layer ${what}.`);
  for (const [id, check] of topics.flatMap(({ checks }) => Object.entries(checks as Topic<string>['checks']))) {
    if (Object.hasOwn(joined.checks, id)) throw mistake(`has the check ${id} in two topics`);
    joined.checks[requireCheck(layer, id)] = check;
  }
  const missing = Object.keys(layer.checks).find((id) => !joined.checks[id]);
  if (missing) throw mistake(`lists the check ${missing}, but none of its topics has it`);
  const names = joined.scenarios.map(({ name }) => name);
  const twin = names.find((name, index) => names.indexOf(name) < index);
  if (twin) throw mistake(`has two scenarios named ${twin}, which would share a transcript`);
  return joined;
}
