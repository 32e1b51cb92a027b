import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import { isObject } from '../base/json.ts';
import { readText } from '../base/read-text.ts';
import { validate } from '../base/validate.ts';
import { ACCEPTED_FILE, type AcceptedFailure, acceptedSchema } from '../config/accepted-failures.ts';

/** The entries of the project's file of known failures, as written. With no file, or an empty one, there are none. */
export function loadAccepted(root: string): AcceptedFailure[] {
  const path = join(root, ACCEPTED_FILE);
  if (!existsSync(path)) return [];
  let json: unknown;
  try {
    const text = readText(path);
    if (!text.trim()) return [];
    json = JSON.parse(text);
  } catch (cause) {
    const fix =
      cause instanceof SyntaxError ? ' It must be plain JSON, with no comment, trailing comma or merge conflict.' : '';
    throw new UsageError(`Cannot read ${ACCEPTED_FILE}: ${messageOf(cause)}.${fix}`, { cause });
  }
  if (!isObject(json))
    throw new UsageError(`${ACCEPTED_FILE} must hold { "schemaVersion": 1, "knownFailures": [...] }.`);
  validate(acceptedSchema, json, ACCEPTED_FILE);
  // Not the parsed copy, whose keys are in the schema's order: `accept` writes these back.
  return json.knownFailures as AcceptedFailure[];
}
