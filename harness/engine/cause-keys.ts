// Records which bugs a verdict shows, for the report to group its checks by.
import type { CauseKeyRecord } from '../evidence/records.ts';
import type { CauseKey, Finding, Verdict } from '../evidence/verdict.ts';
import { knownFailuresOf } from './known-failures.ts';
import type { LayerRun } from './layer-run.ts';

/** One entry for each key among a failure's findings. `isKnown` says that known failures cover all of them. */
export function causeKeysOf(run: LayerRun, id: string, verdict: Verdict, isKnown: boolean): CauseKeyRecord[] {
  if (verdict.result === 'not-verified') {
    const cause = (verdict.trouble && sharedTrouble(run)) || verdict.cause;
    return cause ? [{ ...cause, summary: cause.summary ?? verdict.reason }] : [];
  }
  if (verdict.result !== 'fail') return [];
  const groups = new Map<string, [Finding, ...Finding[]]>();
  for (const finding of verdict.findings?.filter(({ minor }) => !minor) ?? []) {
    const name = JSON.stringify([finding.cause?.key, finding.cause?.explainedBy]);
    const group = groups.get(name);
    if (group) group.push(finding);
    else groups.set(name, [finding]);
  }
  const keys = [...groups.values()].map((findings) => {
    const [{ cause, text }] = findings;
    const known = !isKnown && knownFailuresOf(run.context, id, { ...verdict, findings }).length > 0;
    return { ...cause, summary: cause?.summary ?? text, ...(known && { known }) };
  });
  // The record keeps only so many, and one that blocks must be among them.
  return keys.sort((a, b) => Number(a.known ?? false) - Number(b.known ?? false));
}

/** Trouble that every layer of the target runs into. */
function sharedTrouble({ context, hasNoRuntime }: LayerRun): CauseKey | undefined {
  const { image } = context.target;
  if (image?.problem) return { key: 'image.unavailable', side: 'image' };
  return hasNoRuntime ? { key: 'runtime.cannot-start', side: 'runtime' } : undefined;
}
