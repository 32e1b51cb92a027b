import { showsSymptom } from '../../harness/config/known-failures.ts';
import type { KnownFailure } from '../../harness/config/target.ts';
import { howOften } from '../check-text.mjs';
import type { Difference } from '../schema.ts';
import { type Evaluated, isKnownFailure, passed } from '../verdict.ts';

const ACCEPT = "If that is meant, accept it in your config's `knownFailures`.";

/** These hold a target to what is expected of the candidate's version, which an older one need not meet. */
const OF_ONE_VERSION = /^(init\.capabilities|image\.digest|image\.\w+-version)$/;

export function differenceFrom(
  { result, reason, evidence }: Evaluated,
  kind: Difference['kind'],
  note?: string,
): Difference {
  return { kind, result, reason, evidence, note };
}

/** Marks how a check differs from the same check on the baseline. `accepted` are the user's own known failures. */
export function markDifference(check: Evaluated, before: Evaluated, accepted: KnownFailure[]): Evaluated {
  const mark = (kind: Difference['kind'], note?: string, changed: Partial<Evaluated> = {}): Evaluated => ({
    ...check,
    ...changed,
    baseline: differenceFrom(before, kind, note),
  });

  const failsDifferently = check.result === 'fail' && check.reason !== before.reason;
  if (OF_ONE_VERSION.test(check.id) && before.result === 'fail' && (passed(check) || failsDifferently)) {
    return mark('changed', `The baseline is not the version that is expected: ${before.reason}`);
  }
  if (check.result === 'fail') {
    if (before.result === 'fail') {
      const notes = [howElse(check, before), before.intermittent && `On the baseline it ${howOften(before)}.`];
      const difference = differenceFrom(before, 'already-broken', notes.filter(Boolean).join(' ') || undefined);
      return { ...check, baseline: { ...difference, keys: before.causeKeys?.map(({ key = '' }) => key) } };
    }
    if (!passed(before)) return mark('changed', 'The baseline has no result, so this may be new or old.');
    const listed = isKnownFailure(check) && check.known?.find(({ source }) => source === 'adapter');
    if (!listed) return mark('regression');
    const note = `The adapter lists it as known (${listed.reason}), but that does not excuse a regression. ${ACCEPT}`;
    return mark('regression', note, { known: undefined });
  }
  if (check.notOffered && passed(before)) return mark('regression', undefined, lostFeature(check, accepted));
  if (check.result === before.result) return check;
  if (passed(check)) {
    if (before.result === 'fail' || before.result === 'warn') return mark('fix');
    if (before.result === 'pass') return mark('changed', 'The warning is new.');
    return before.notOffered ? mark('changed', 'The baseline did not offer this.') : check;
  }
  return check.result === 'not-applicable' && before.result !== 'not-verified' ? mark('changed') : check;
}

/** One lost feature is one failure: the other checks that needed it point at the first that blocks. */
export function withOneFailureEach(checks: Evaluated[]): Evaluated[] {
  const first = new Map<string, Evaluated>();
  const isLoss = ({ notOffered, result }: Evaluated): boolean => Boolean(notOffered) && result === 'fail';
  const keyOf = ({ layer, reason }: Evaluated): string => `${layer} ${reason}`;
  const losses = checks.filter(isLoss);
  // Accepting the loss in any one of its checks accepts it in all.
  for (const check of [...losses.filter(isKnownFailure), ...losses]) {
    if (!first.has(keyOf(check))) first.set(keyOf(check), check);
  }
  return checks.map((check) => {
    const root = isLoss(check) && first.get(keyOf(check));
    if (!root || root === check) return check;
    const { id, layer, rule, ground } = check;
    const reason = `It depends on ${root.id}, which failed.`;
    return { id, layer, rule, ground, result: 'not-verified', reason, blockedBy: root.id, evidence: [] };
  });
}

/** On its own, a feature that is not offered is Not applicable. After a baseline that had it, it is a loss. */
function lostFeature({ id, reason }: Evaluated, accepted: KnownFailure[]): Partial<Evaluated> {
  const finding = `${reason} The baseline passed this check.`;
  const known = accepted
    .filter((entry) => entry.check === id && showsSymptom(finding, entry))
    .map(({ reason: why, version }) => ({ source: 'config' as const, reason: why, version }));
  return {
    result: 'fail',
    reason: finding,
    findings: [finding],
    advice: `Bring the feature back. ${ACCEPT}`,
    known: known.length > 0 ? known : undefined,
  };
}

/** How two failures differ, apart from what differs in every run. */
function howElse(check: Evaluated, before: Evaluated): string | undefined {
  const gists = ({ findings, reason }: Evaluated): string[] =>
    (findings ?? [reason]).map((text) => text.replace(/"[^"]*"|\S+/g, (word) => (/^"|[\d/]/.test(word) ? '' : word)));
  const [now, old] = [gists(check), gists(before)];
  if (now.some((gist) => !old.includes(gist))) return 'The baseline fails it in another way.';
  const gone = before.findings?.[old.findIndex((gist) => !now.includes(gist))];
  return gone && `In part it is fixed. Only the baseline has this: ${gone}`;
}
