import { UsageError } from '../base/errors.ts';
import { pick, suggest } from '../base/suggest.ts';
import type { KnownFailure } from './target.ts';

/** An entry for a check that does not exist would never match, and the user would not learn why. */
export function checkKnownFailures<Entry extends { check: string; suite?: string }>(
  listed: Entry[] | undefined,
  checkIds: string[] | undefined,
  where: string,
): Entry[] {
  if (!checkIds) return listed ?? [];
  return (listed ?? []).map((failure, index) => {
    if (failure.suite) return failure;
    const check = pick(failure.check, checkIds);
    if (check) return { ...failure, check };
    throw new UsageError(
      `${where}[${index}].check is "${failure.check}", but there is no such check. ${suggest(failure.check, checkIds)}`,
    );
  });
}

export function showsSymptom(finding: string, { symptom }: KnownFailure): boolean {
  // `search` ignores `lastIndex`, which a pattern with the g flag would carry from one finding to the next.
  return typeof symptom === 'string' ? finding.includes(symptom) : finding.search(symptom) >= 0;
}
