import type { TestContext } from 'vitest';
import type { Target } from '../config/target.ts';
import type { Ground } from '../evidence/ground.ts';
import { groundText } from '../evidence/ground-text.mjs';
import type { CheckRecord } from '../evidence/records.ts';

/** What a layer says of one of its checks. A user's own test has neither. */
interface Demand {
  rule?: string;
  ground?: Ground;
}

/** Ends a Vitest test as its check's record says. It returns only for a pass or a warning. */
export async function announce(
  record: CheckRecord,
  { baselineOf, baseline, blockOn }: Target,
  { rule, ground }: Demand,
  { skip, annotate }: Pick<TestContext, 'skip' | 'annotate'>,
): Promise<void> {
  const why = ground ? [`Ground: ${groundText(ground)}`] : [];
  if (record.result === 'warn') await annotate(asOneLine([record.reason, ...why].join(' ')), 'warning');
  else if (record.result === 'fail' && baselineOf) skip(asOneLine(`baseline fails: ${record.reason}`));
  else if (record.result === 'fail' && !record.known && baseline && blockOn)
    // A failed test would set the exit code. Only the reporter has both sides, and it blocks on what is new.
    skip(asOneLine(`fails, and blocks unless the baseline does too: ${record.reason}`));
  else if (record.result === 'fail' && !record.known) throw failure(record, rule ? [`Rule: ${rule}`, ...why] : why);
  else if (record.result !== 'pass')
    skip(asOneLine(`${record.known ? 'known failure' : record.result}: ${record.reason}`));
}

function failure(record: CheckRecord, demand: string[]): Error {
  const evidence = record.evidence.slice(0, 3).map(({ label, text }) => `${label}: ${text}`);
  const lines = [...(record.findings ?? []), ...demand, `Next: ${record.advice}`, ...evidence];
  const error = new Error(lines.map(asOneLine).join('\n'));
  error.name = 'CheckFailed';
  // The stack would point at this line, which tells the reader nothing about their agent.
  error.stack = '';
  return error;
}

/** For a terminal, which a target's control characters must not reach. */
export function asOneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ');
}
