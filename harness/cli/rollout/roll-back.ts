import { messageOf, UsageError } from '../../base/errors.ts';
import { originOf } from './baseline.ts';
import type { Snapshot } from './deployment.ts';
import { newRecord, type RolloutRecord } from './record.ts';
import { isGood, type Job } from './verifier.ts';
import { verify } from './verify.ts';

/** The record to go back by: the saved one, or on another machine one made from the deployment's note. Only reads. */
export async function planRollback({ deployment, store }: Job): Promise<RolloutRecord> {
  const now = await deployment.look();
  const saved = await store.read();
  const own = saved?.uid === deployment.uid ? saved : undefined;
  const origin = originOf(now, own);
  if (origin)
    return own?.release === origin.release && own.baseline.image === origin.baseline.image
      ? own
      : newRecord(deployment, origin.baseline, origin.release);
  if (!saved)
    throw new UsageError(`There is no record at ${store.file}. Run this where the rollout ran, or give its --records.`);
  if (!own)
    throw new UsageError(
      `${store.file} is about another deployment of this name, which was deleted or is in another cluster.`,
    );
  requireOurs(now, own);
  return own;
}

/** Sets the recorded image, and verifies it. */
export async function rollBack(job: Job, record: RolloutRecord): Promise<RolloutRecord> {
  const { deployment, say } = job;
  const { baseline } = record;
  say(`Rolling back to ${baseline.image}`);
  try {
    const now = await deployment.look();
    requireOurs(now, record);
    await deployment.change(now.image, baseline.image, undefined);
  } catch (error) {
    say(`error: ${messageOf(error)}`);
    return conclude(job, record, 'rollback-failed');
  }
  record.checks.rollback = await verify(job, 'rollback', baseline);
  const excused = [...baseline.failing, ...(baseline.failing.includes('turn') ? ['discord'] : [])];
  const works = record.checks.rollback.every((check) => isGood(check) || excused.includes(check.id));
  return conclude(job, record, works ? 'rolled-back' : 'rollback-failed');
}

/** The cluster is as it is by now, so a record that cannot be written must not hide the outcome. */
export async function conclude(job: Job, record: RolloutRecord, state: RolloutRecord['state']): Promise<RolloutRecord> {
  const concluded = { ...record, state };
  await job.store.write(concluded).catch((error: unknown) => job.say(`warning: ${messageOf(error)}`));
  return concluded;
}

function requireOurs({ image }: Snapshot, { baseline, release, rollbackCommand }: RolloutRecord): void {
  if (image === release || image === baseline.image) return;
  throw new UsageError(
    `Something else has since set the image to ${image}, so it was left alone. To go back anyway: ${rollbackCommand}`,
  );
}
