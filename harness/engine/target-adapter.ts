import { matchVersions, type Versions } from '../base/versions.ts';
import type { Adapter } from '../config/adapter.ts';
import type { Target } from '../config/target.ts';

/** The target's adapter, as it is for the target's versions. */
export async function adapterOf({ adapterPath, versions }: Target): Promise<Adapter> {
  return forVersions((await import(adapterPath)).default, versions);
}

/** A version that could not be read is taken for a current one, so it selects no entry of `releases`. */
export function forVersions(adapter: Adapter, versions: Versions | undefined): Adapter {
  const applying = (adapter.releases ?? []).flatMap(({ versions: ranges, ...keys }) => {
    const { outside, unread } = matchVersions(versions, ranges);
    return outside.length + unread.length === 0 ? [keys] : [];
  });
  return Object.assign({}, adapter, ...applying);
}
