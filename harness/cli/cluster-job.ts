// What `rollout` and `rollback` share.
import { type Command, InvalidArgumentError } from 'commander';
import { printable } from '../../reports/render/plain-text.ts';
import { HarnessError, UsageError } from '../base/errors.ts';
import { joinWords } from '../base/shell-words.ts';
import { userPath } from '../base/user-paths.ts';
import { readVariables } from '../config/variables.ts';
import { Redactor } from '../evidence/redactor.ts';
import { claimHere } from '../layers/discord/chats/token-claim.ts';
import { loadProjectConfig } from './project-config.ts';
import { projectContext } from './project-targets.ts';
import { type Address, Deployment } from './rollout/deployment.ts';
import { RecordStore, type RolloutRecord } from './rollout/record.ts';
import { secretsInVariables } from './rollout/secrets.ts';
import type { Job } from './rollout/verifier.ts';

const EXIT_ROLLBACK_FAILED = 3;
const LONGEST_S = 86_400;

export interface ClusterOptions extends Address {
  yes?: boolean;
  records: string;
  timeout: number;
  watch: number;
}

export function withClusterOptions(command: Command): Command {
  return command
    .requiredOption('--context <name>', 'the kubeconfig context; the current one is never assumed', contextName)
    .requiredOption('--namespace <name>', "the deployment's namespace", objectName)
    .requiredOption('--deployment <name>', 'the one canary deployment', objectName)
    .option('--container <name>', "the agent's container (default: the only one)", objectName)
    .option('--yes', 'change the cluster; without it, the plan is only shown')
    .option('--records <folder>', 'where rollback records are kept', '.agent-canary/rollouts')
    .option('--timeout <seconds>', 'how long a rollout may take, such as 90 or 5m', seconds, 300)
    .option('--watch <seconds>', 'how long the pods must stay up after the flow', seconds, 30);
}

export async function openJob(options: ClusterOptions): Promise<Job> {
  const { context, namespace, container } = options;
  const redactor = new Redactor();
  // The deployment may have the same bot token or key as the user, and log it.
  for (const secret of secretsInVariables(process.env)) redactor.add(secret);
  const deployment = await Deployment.find({ context, namespace, deployment: options.deployment, container }, redactor);
  return {
    deployment,
    redactor,
    store: new RecordStore(userPath(options.records, process.cwd(), process.env), deployment.address),
    project: async () => ({
      config: await loadProjectConfig(),
      variables: readVariables(process.env, process.cwd()),
      context: projectContext(),
    }),
    timeoutMs: options.timeout * 1000,
    watchMs: options.watch * 1000,
    // Much of it comes from the cluster and the target.
    say: (line) => console.log(printable(line).replaceAll('\n', ' ')),
  };
}

/** Keeps a second canary on this machine off the deployment, from its first look to its end. */
export async function exclusively<T>({ deployment }: Job, work: () => Promise<T>): Promise<T> {
  const busy = (): HarnessError =>
    new HarnessError(
      `Another canary on this machine is at work on ${deployment.address.deployment}. Wait for it, or stop it.`,
    );
  const release = await claimHere(deployment.uid, busy);
  return work().finally(release);
}

/** Shows what would be done, and goes no further unless the user has opted in. */
export function confirm({ say }: Job, record: RolloutRecord, { yes }: ClusterOptions): void {
  say(`Deployment: ${record.deployment}, container ${record.container}, in ${record.namespace} of ${record.context}`);
  say(`Baseline: ${record.baseline.image}`);
  say(`Release: ${record.release}`);
  say(`Rollback command: ${record.rollbackCommand}`);
  if (!yes) throw new UsageError('Nothing was changed. Add --yes to change the cluster.');
}

/** From here on, a run that ends early says how to go back. Gives the function that withdraws that. */
export function adviseOnExit({ deployment }: Job, { records }: ClusterOptions): () => void {
  const flags = Object.entries({ ...deployment.address, records }).map(([name, value]) => `--${name}=${value}`);
  const command = joinWords(['agent-canary', 'rollback', ...flags, '--yes']);
  const advise = (): void =>
    console.error(`The deployment may have an image that is not verified. To go back: ${command}`);
  process.once('exit', advise);
  for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }))
    process.once(signal, () => process.exit(code));
  return () => void process.off('exit', advise);
}

/** Prints the outcome. The exit code is 0 only for the one that was `wanted`. */
export function announce({ say, store }: Job, record: RolloutRecord, wanted: RolloutRecord['state']): void {
  const { state, release, baseline, rollbackCommand } = record;
  const still =
    baseline.failing.length > 0 ? ` Before the change it already failed: ${baseline.failing.join(', ')}.` : '';
  if (state === 'kept') say(`Kept ${release}.`);
  else if (state === 'rolled-back') say(`Rolled back to ${baseline.image}, and verified it.${still}`);
  else say(`The rollback is NOT verified. Look at the deployment now. The rollback command is: ${rollbackCommand}`);
  say(`Record and transcripts: ${store.folder}`);
  if (state !== wanted) process.exitCode = state === 'rolled-back' ? 1 : EXIT_ROLLBACK_FAILED;
}

/** An empty one, as from a variable that is not set, would mean the current context to kubectl. */
function contextName(text: string): string {
  if (!/^[^\p{Cc}]+$/u.test(text.trim()))
    throw new InvalidArgumentError('Name one from `kubectl config get-contexts`.');
  return text.trim();
}

function objectName(text: string): string {
  const name = text.trim();
  if (/^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/.test(name)) return name;
  throw new InvalidArgumentError('Give the bare name: lower-case letters, digits, "-" and ".".');
}

function seconds(text: string): number {
  const [, number, unit] = /^(\d+(?:\.\d+)?)([sm]?)$/.exec(text.trim()) ?? [];
  const value = Number(number) * (unit === 'm' ? 60 : 1);
  if (!(value <= LONGEST_S))
    throw new InvalidArgumentError('Give seconds, such as 90, or minutes, such as 5m, up to a day.');
  return value;
}
