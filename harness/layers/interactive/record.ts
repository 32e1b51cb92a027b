// What `agent-canary interactive` leaves for the next report.
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { HarnessError, messageOf } from '../../base/errors.ts';
import { at, show } from '../../base/json.ts';
import { describeSecurity } from '../../config/image.ts';
import type { Target } from '../../config/target.ts';
import { OPERATION_IDS } from './operations.ts';

export const RECORD_VERSION = 1;

const outcome = z.object({
  state: z.enum(['worked', 'failed', 'unknown', 'not-applicable']),
  text: z.string(),
  choices: z.array(z.enum(['allow', 'deny'])),
  /** Such as `added notes.txt`. */
  changes: z.array(z.string()),
  evidence: z.array(z.object({ label: z.string(), text: z.string() })),
  advice: z.optional(z.string()),
  gap: z.optional(z.enum(['model', 'login'])),
  cause: z.optional(
    z.object({
      key: z.optional(z.string()),
      explainedBy: z.optional(z.array(z.string())),
      side: z.optional(z.enum(['agent', 'gateway', 'image', 'runtime'])),
      summary: z.optional(z.string()),
      advice: z.optional(z.string()),
    }),
  ),
  /** It was not tried, because this operation had failed. */
  blockedBy: z.optional(z.enum(OPERATION_IDS)),
});

const recordSchema = z.object({
  recordVersion: z.literal(RECORD_VERSION),
  recordedAt: z.iso.datetime(),
  /** What it was made on. It counts only for a run in which every one of these is the same. */
  subject: z.record(z.string(), z.string()),
  command: z.string(),
  mode: z.string(),
  operations: z.partialRecord(z.enum(OPERATION_IDS), outcome),
});

export type RecordedOutcome = z.output<typeof outcome>;
export type PersonRecord = z.output<typeof recordSchema>;
export type Subject = PersonRecord['subject'];

/** Undefined for a process whose CLI states no version: nothing would tell it from its next release. */
export function subjectOf(
  { image, commandLine, model, faults }: Target,
  version: string | undefined,
): Subject | undefined {
  const common = { command: commandLine, model, faults: faults.toSorted().join(',') || 'none' };
  if (!image?.resolved) return version === undefined ? undefined : { version, ...common };
  const { digest, id, platform } = image.resolved;
  return { digest: digest ?? id, platform, confinement: describeSecurity(image.security), ...common };
}

/** How the record's subject differs from this one, in words. Undefined when it is the same. */
export function mismatch({ subject }: PersonRecord, now: Subject | undefined): string | undefined {
  if (!now) return 'its version cannot be compared, because the CLI states none';
  const key = Object.keys({ ...now, ...subject }).find((each) => subject[each] !== now[each]);
  return key && `its ${key} is ${show(subject[key])}, and this run's is ${show(now[key])}`;
}

export function recordPath(out: string, target: Target): string {
  return join(out, 'interactive', `${target.name}.json`);
}

/** Undefined when there is none. Throws a HarnessError for one that cannot be used. */
export async function readRecord(path: string): Promise<PersonRecord | undefined> {
  const unusable = (why: string): HarnessError =>
    new HarnessError(`The record ${path} ${why}. Delete it, or run \`agent-canary interactive\` again.`);
  let json: unknown;
  try {
    json = JSON.parse((await readFile(path, 'utf8')).replace(/^\uFEFF/, ''));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(at(error, 'code') as string)) return undefined;
    throw unusable(`cannot be read (${messageOf(error)})`);
  }
  const version = at(json, 'recordVersion');
  if (version !== RECORD_VERSION)
    throw unusable(`has the format ${show(version)}, and this version reads ${RECORD_VERSION}`);
  const parsed = recordSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  throw unusable(`is damaged at ${parsed.error.issues[0]?.path.join('.')}`);
}

/** Whole or not at all. */
export async function writeRecord(path: string, record: PersonRecord): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, `${JSON.stringify(recordSchema.parse(record), null, 2)}\n`);
    await rename(draft, path);
  } catch (cause) {
    const advice = 'Set CANARY_OUT to a folder that you can write to.';
    throw new HarnessError(`Cannot write the record ${path}: ${messageOf(cause)}. ${advice}`, { cause });
  }
}
