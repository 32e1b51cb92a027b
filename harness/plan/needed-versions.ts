import { COMPONENTS, type Component, rangesOf } from '../base/versions.ts';
import type { Adapter } from '../config/adapter.ts';
import type { Target } from '../config/target.ts';

/** The components whose version decides something for this target. Reading one costs a start, so no others are read. */
export function neededVersions(target: Target, adapter: Adapter): Component[] {
  const { knownFailures = [], releases = [] } = adapter;
  const entries = [...target.knownFailures, ...(target.gateway?.knownFailures ?? []), ...knownFailures, ...releases];
  const ranges = entries.map(({ versions }) => rangesOf(versions));
  if (target.gateway?.hasVersionedFeatures) ranges.push({ gateway: '*' });
  return COMPONENTS.filter((component) => ranges.some((each) => each[component]));
}
