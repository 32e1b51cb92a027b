// The file of known failures that `agent-canary accept` writes, and that every run reads.
import * as z from 'zod/mini';
import { text, versionRanges } from './schema-parts.ts';
import { hasOnlyPlaceholders, templatePattern } from './symptom-template.ts';
import type { KnownFailure } from './target.ts';

export const ACCEPTED_FILE = 'canary.known-failures.json';
export const ACCEPTED_VERSION = 1;

const entry = z.strictObject({
  /** Without it, the entry is for every target. */
  target: z.optional(text),
  /** Set for a test in a suite of the user's own, whose id is not known before it runs. */
  suite: z.optional(text),
  check: text,
  /** The whole finding, with placeholders. */
  finding: z
    .string()
    .check(
      z.refine(
        (value) => !hasOnlyPlaceholders(value),
        'That would match other failures of the check. Keep the words that identify this defect.',
      ),
    ),
  reason: text,
  versions: z.optional(versionRanges),
});

export const acceptedSchema = z.strictObject({
  schemaVersion: z.literal(
    ACCEPTED_VERSION,
    `It must be ${ACCEPTED_VERSION}. If a newer agent-canary wrote the file, upgrade.`,
  ),
  knownFailures: z.array(entry),
});

export type AcceptedFailure = z.output<typeof entry>;

export function isForTarget({ target }: AcceptedFailure, name: string): boolean {
  return target === undefined || target.trim().toLowerCase() === name.toLowerCase();
}

export function toKnownFailure({ check, finding, reason, versions }: AcceptedFailure): KnownFailure {
  return { check, symptom: templatePattern(finding), reason, versions };
}
