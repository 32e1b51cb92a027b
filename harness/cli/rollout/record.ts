import { mkdir, open, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { HarnessError, messageOf, UsageError } from '../../base/errors.ts';
import { parseReference } from '../../base/image-reference.ts';
import { at } from '../../base/json.ts';
import { validate } from '../../base/validate.ts';
import type { Deployment } from './deployment.ts';

const RECORD_VERSION = 1;

const image = z.string().check(z.refine((text) => parseReference(text) !== undefined, 'It must name an image.'));

const baseline = z.object({
  image,
  /** What the node ran under that name. A tag can move. */
  imageId: z.optional(z.string()),
  /** The checks that it failed before any change. Going back is not expected to fix them. */
  failing: z.array(z.string()),
  /** Restarts before any change, by pod uid and container. A rolling update can leave those pods in place. */
  restarts: z.record(z.string(), z.record(z.string(), z.number())),
});

const check = z.object({
  id: z.string(),
  result: z.enum(['pass', 'fail', 'warn', 'not-verified', 'not-applicable']),
  reason: z.string(),
  advice: z.optional(z.string()),
  evidence: z.array(
    z.object({ label: z.string(), text: z.string(), transcript: z.optional(z.string()), line: z.optional(z.number()) }),
  ),
});

/** What the deployment itself carries while its image is unverified. */
export const noteSchema = z.object({ baseline, release: image });

export const recordSchema = z.object({
  schemaVersion: z.literal(RECORD_VERSION),
  state: z.enum(['unverified', 'kept', 'rolled-back', 'rollback-failed']),
  context: z.string(),
  namespace: z.string(),
  deployment: z.string(),
  container: z.string(),
  uid: z.string(),
  startedAt: z.string(),
  ...noteSchema.shape,
  rollbackCommand: z.string(),
  checks: z.partial(z.object({ before: z.array(check), release: z.array(check), rollback: z.array(check) })),
});

export type Baseline = z.infer<typeof baseline>;
export type RolloutCheck = z.infer<typeof check>;
export type RolloutRecord = z.infer<typeof recordSchema>;
export type Phase = keyof RolloutRecord['checks'];

export function newRecord(deployment: Deployment, from: Baseline, release: string): RolloutRecord {
  return {
    schemaVersion: RECORD_VERSION,
    state: 'unverified',
    ...deployment.address,
    uid: deployment.uid,
    startedAt: new Date().toISOString(),
    baseline: from,
    release,
    rollbackCommand: deployment.setImageCommand(from.image),
    checks: {},
  };
}

/** The folder of one deployment's record and transcripts. */
export class RecordStore {
  readonly folder: string;
  readonly file: string;

  constructor(root: string, { context, namespace, deployment, container }: Deployment['address']) {
    // A context's name may hold slashes and colons.
    this.folder = join(root, [context, namespace, deployment, container].map(encodeURIComponent).join('+'));
    this.file = join(this.folder, 'record.json');
  }

  async read(): Promise<RolloutRecord | undefined> {
    let json: unknown;
    try {
      json = JSON.parse((await readFile(this.file, 'utf8')).trim());
    } catch (error) {
      if (at(error, 'code') === 'ENOENT') return undefined;
      throw new UsageError(`Cannot read the record ${this.file}: ${messageOf(error)}. Fix it, or move it away.`);
    }
    const version = at(json, 'schemaVersion');
    if (typeof version === 'number' && version > RECORD_VERSION) {
      throw new UsageError(
        `${this.file} is from a newer agent-canary. Update this one, or run the record's rollbackCommand.`,
      );
    }
    return validate(recordSchema, json, this.file);
  }

  /** Resolves once the record is on the disk. A crash leaves the old one or the new, never a part. */
  async write(record: RolloutRecord): Promise<void> {
    const draft = `${this.file}.new`;
    try {
      await mkdir(this.folder, { recursive: true });
      const file = await open(draft, 'w');
      await file
        .writeFile(`${JSON.stringify(record, null, 2)}\n`)
        .then(() => file.sync())
        .finally(() => file.close());
      await rename(draft, this.file);
    } catch (error) {
      throw new HarnessError(
        `Cannot write the record ${this.file}: ${messageOf(error)}. Name another folder with --records.`,
      );
    }
  }
}
