import { stripVTControlCharacters } from 'node:util';
import type { RunPlan } from '../harness/config/target.ts';
import { secretsOf } from '../harness/engine/credentials.ts';
import { excerpt } from '../harness/evidence/excerpt.ts';
import { Redactor } from '../harness/evidence/redactor.ts';

const MAX_ERROR_LENGTH = 2000;

/** For text that no worker redacted: Vitest's errors, and the commands in the plan. */
export function runRedactor(plan: RunPlan | undefined): Redactor {
  const redactor = new Redactor();
  for (const secret of plan?.targets.flatMap(secretsOf) ?? []) redactor.add(secret);
  return redactor;
}

/** The bounded, redacted message of anything thrown. Errors from a worker are plain objects. */
export function errorText(error: unknown, redactor: Redactor): string {
  const message = (error as { message?: unknown } | null | undefined)?.message ?? error;
  return excerpt(redactor.text(stripVTControlCharacters(String(message)).trim()), MAX_ERROR_LENGTH);
}
