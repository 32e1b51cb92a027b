import type { Traits } from '../../harness/evidence/records.ts';
import type { BaselineReport, TargetReport } from '../schema.ts';

type Change = BaselineReport['changes'][number];
type Side = Pick<TargetReport, 'facts' | 'rows'>;

const VERSIONS = ['Agent', 'Adapter version', 'CLI', 'CLI version', 'Gateway version', 'OpenClaw gateway', 'Digest'];
const NOTHING = '(none)';

/** What differs in versions, and in the traits of the rows that both sides recorded them for. */
export function changesBetween(baseline: Side, candidate: Side): Change[] {
  const versions = VERSIONS.flatMap((what) => {
    const [before, after] = [baseline.facts[what], candidate.facts[what]];
    return before && after && before !== after ? { what, before, after } : [];
  });
  const traits = candidate.rows.flatMap(({ id, traits: after = {} }) => {
    const before = baseline.rows.find((row) => row.id === id)?.traits ?? {};
    return Object.keys(after).flatMap((what) => changeIn(what, before[what], after[what]) ?? []);
  });
  return [...versions, ...traits];
}

/** A trait that only one side has was not seen on the other, which is not a change. */
function changeIn(
  what: string,
  before: Traits[string] | undefined,
  after: Traits[string] | undefined,
): Change | undefined {
  if (before === undefined || after === undefined) return undefined;
  if (typeof before === 'number' && typeof after === 'number') {
    const ratio = before > 0 ? ` (${(after / before).toFixed(1)} times)` : '';
    return { what, before: `${before} ms`, after: `${after} ms${ratio}`, timing: true };
  }
  if (!Array.isArray(before) || !Array.isArray(after)) {
    return before === after ? undefined : { what, before: String(before), after: String(after) };
  }
  const [lost, gained] = [without(before, after), without(after, before)];
  if (lost.length + gained.length === 0) return undefined;
  return { what: `${what}, on one side only`, before: lost.join('; ') || NOTHING, after: gained.join('; ') || NOTHING };
}

function without(items: string[], others: string[]): string[] {
  const excluded = new Set(others);
  return items.filter((item) => !excluded.has(item));
}
