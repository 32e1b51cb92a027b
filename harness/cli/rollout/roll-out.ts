import { HarnessError, messageOf, UsageError } from '../../base/errors.ts';
import { originOf, standingBaseline } from './baseline.ts';
import type { Snapshot } from './deployment.ts';
import { newRecord, type RolloutRecord } from './record.ts';
import { conclude, rollBack } from './roll-back.ts';
import { isGood, type Job } from './verifier.ts';
import { rehearse, verify } from './verify.ts';
import { restartsOf } from './watch.ts';

export interface Plan {
  record: RolloutRecord;
  now: Snapshot;
  /** The baseline is an earlier run's, and not the image in service. */
  resumed: boolean;
  /** The image in service is an unverified release, which may be in no state to try the flow on. */
  interrupted: boolean;
}

/** Only reads. Throws a UsageError where a rollout would be unsafe. */
export async function planRollout({ deployment, store }: Job, release: string): Promise<Plan> {
  const now = await deployment.look();
  if (now.paused) throw new UsageError('The deployment is paused, so no new image would start. Resume it first.');
  if (now.replicas === 0)
    throw new UsageError('The deployment has no replicas, so no new image would start. Scale it up first.');
  const saved = await store.read();
  const own = saved?.uid === deployment.uid ? saved : undefined;
  const standing = standingBaseline(now, own, release);
  const baseline = standing ?? {
    image: now.image,
    imageId: deployment.imageIdIn(now.pods[0]),
    failing: [],
    restarts: restartsOf(now.pods),
  };
  const resumed = standing !== undefined;
  const interrupted = resumed && (originOf(now, own)?.state !== 'kept' || !now.rolledOut);
  return { record: newRecord(deployment, baseline, release), now, resumed, interrupted };
}

/** Sets the release, and keeps it only if every check holds. `changing` is called just before the cluster changes. */
export async function rollOut(job: Job, plan: Plan, changing: () => void): Promise<RolloutRecord> {
  const { record, now } = plan;
  const { deployment, say } = job;
  const { baseline, release } = record;
  if (!plan.interrupted) {
    say(`Trying the flow on ${now.image}, before any change`);
    const checks = await rehearse(job, now);
    record.checks.before = checks;
    if (!plan.resumed) baseline.failing = checks.filter((check) => !isGood(check)).map(({ id }) => id);
    // What merely fails on the baseline may be what the release fixes.
    const turnFailed = checks.some(({ id, result }) => id === 'turn' && result === 'fail');
    if (checks.some(({ id, result }) => result === 'not-verified' && !(id === 'session' && turnFailed)))
      throw new HarnessError(
        'The flow cannot be run in this deployment, so no release could be verified. Nothing was changed.',
      );
  }

  await job.store.write(record);
  say(`Saved ${job.store.file}`);
  changing();
  await deployment.change(now.image, release, JSON.stringify({ baseline, release }));
  say(`Set ${release}`);
  // The pods of a resumed run get no credit for their age: all their restarts and their whole log count.
  record.checks.release = await verify(job, 'release', { image: release, restarts: {} });
  if (!record.checks.release.every(isGood)) return rollBack(job, record);

  await deployment
    .change(release, release, undefined)
    .catch((error: unknown) => say(`warning: The deployment still calls the release unverified. ${messageOf(error)}`));
  return conclude(job, record, 'kept');
}
