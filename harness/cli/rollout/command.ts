import type { Command } from 'commander';
import { checkReference } from '../../plan/image/resolve-image.ts';
import {
  adviseOnExit,
  announce,
  type ClusterOptions,
  confirm,
  exclusively,
  openJob,
  withClusterOptions,
} from '../cluster-job.ts';
import { planRollout, rollOut } from './roll-out.ts';

export function define(command: Command): void {
  withClusterOptions(command.requiredOption('--image <name>', 'the released image'))
    .addHelpText(
      'after',
      '\nExit codes: 0 kept; 1 rolled back, or not begun; 2 refused; 3 the rollback is not verified.',
    )
    .action(rollout);
}

async function rollout(options: ClusterOptions & { image: string }): Promise<void> {
  const release = checkReference(options.image, '--image');
  const job = await openJob(options);
  // A mistake in the config should show now, and not as a release that cannot be verified.
  await job.project();
  await exclusively(job, async () => {
    const plan = await planRollout(job, release);
    confirm(job, plan.record, options);
    let withdraw = (): void => {};
    const record = await rollOut(job, plan, () => {
      withdraw = adviseOnExit(job, options);
    });
    withdraw();
    announce(job, record, 'kept');
  });
}
