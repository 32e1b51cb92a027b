import type { Command } from 'commander';
import {
  adviseOnExit,
  announce,
  type ClusterOptions,
  confirm,
  exclusively,
  openJob,
  withClusterOptions,
} from './cluster-job.ts';
import { planRollback, rollBack } from './rollout/roll-back.ts';

export function define(command: Command): void {
  withClusterOptions(command)
    .addHelpText(
      'after',
      '\nExit codes: 0 rolled back and verified; 1 not begun; 2 refused; 3 the rollback is not verified.',
    )
    .action(rollback);
}

async function rollback(options: ClusterOptions): Promise<void> {
  const job = await openJob(options);
  await exclusively(job, async () => {
    const planned = await planRollback(job);
    confirm(job, planned, options);
    const withdraw = adviseOnExit(job, options);
    const record = await rollBack(job, planned);
    withdraw();
    announce(job, record, 'rolled-back');
  });
}
