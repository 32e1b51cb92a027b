// Which image is the way back. An image that was never verified is not, however it came to be running.
import { UsageError } from '../../base/errors.ts';
import type { Snapshot } from './deployment.ts';
import { type Baseline, noteSchema, type RolloutRecord } from './record.ts';

type Known = Pick<RolloutRecord, 'baseline' | 'release' | 'state'>;
type Now = Pick<Snapshot, 'image' | 'note' | 'rolledOut'>;

/** The rollout that put the current image there: by the deployment's own note, which any machine sees, or the record. */
export function originOf({ image, note }: Now, record: Known | undefined): Known | undefined {
  const noted = readNote(note);
  if (noted?.release === image) return { ...noted, state: 'unverified' };
  return record?.release === image ? record : undefined;
}

/** The baseline of an earlier run that still stands. Undefined when the current image becomes the baseline. */
export function standingBaseline(now: Now, record: Known | undefined, release: string): Baseline | undefined {
  const origin = originOf(now, record);
  const standing = origin && (origin.state !== 'kept' || now.image === release) ? origin.baseline : undefined;
  if (standing?.image === release)
    throw new UsageError(`${release} is the recorded baseline. To go back to it, run \`agent-canary rollback\`.`);
  if (standing) return standing;
  if (now.image === release) {
    throw new UsageError(
      `The deployment already has ${release}, and no record says what it had before. If that tag has moved, name the release by its digest.`,
    );
  }
  if (!now.rolledOut)
    throw new UsageError(`${now.image} is not fully rolled out and available, so it is no baseline. Fix that first.`);
  return undefined;
}

function readNote(note: string | undefined): Omit<Known, 'state'> | undefined {
  if (note === undefined) return undefined;
  try {
    return noteSchema.parse(JSON.parse(note));
  } catch {
    throw new UsageError(
      "The deployment's unverified.agent-canary annotation cannot be read. Check its image, and remove it.",
    );
  }
}
