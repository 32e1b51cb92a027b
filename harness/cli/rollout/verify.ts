import { UsageError } from '../../base/errors.ts';
import { show } from '../../base/json.ts';
import { duration } from '../../base/wait.ts';
import { TOKEN_VARIABLE } from '../../config/gateway-adapter.ts';
import { Transcript } from '../../evidence/transcript.ts';
import { fail, notApplicable, observed, pass, type Verdict } from '../../evidence/verdict.ts';
import { quote } from './container.ts';
import type { Snapshot } from './deployment.ts';
import { reachDiscord, talkOnDiscord } from './discord-flow.ts';
import { evaluateLogs, readLog } from './logs.ts';
import type { Baseline, RolloutCheck } from './record.ts';
import { isGood, type Job, RolloutVerifier, type Subject } from './verifier.ts';
import { Watch } from './watch.ts';

/** Tries the flow on the image that is in service, to learn before any change whether it can be run here at all. */
export async function rehearse(job: Job, now: Snapshot): Promise<RolloutCheck[]> {
  const exam = new RolloutVerifier(job, 'before');
  const subject = await exam.meet(now);
  await requireProgram(subject);
  await exam.converse([], () => subject);
  await exam.take('discord', [], () => reachDiscord(subject.context));
  return exam.close();
}

/** A program that only the user's settings name is their mistake, which no release would fix. */
async function requireProgram({ container, target, hasOwnCommand }: Subject): Promise<void> {
  const [program = ''] = target.command;
  const path = target.env.PATH === undefined ? '' : `PATH=${quote(target.env.PATH)}; `;
  if (hasOwnCommand || (await container.run('look for the agent', `${path}command -v ${quote(program)} || :`))) return;
  throw new UsageError(
    `${container.pod} has no program ${show(program)}. Nothing was changed. Correct or unset CANARY_COMMAND, CANARY_AGENT or the target's command.`,
  );
}

/** The image that was just set: the release, or the baseline after it. */
export async function verify(
  job: Job,
  phase: 'release' | 'rollback',
  { image, imageId, restarts }: Omit<Baseline, 'failing'>,
): Promise<RolloutCheck[]> {
  const exam = new RolloutVerifier(job, phase);
  const watch = new Watch(job.deployment, image, restarts);
  const began = new Date().toISOString();
  /** A rolling update can leave a pod in place. Its log is old, and has lost its start. */
  const isOld = (pod: string): boolean =>
    Boolean(watch.latest?.pods.some(({ metadata }) => metadata.name === pod && metadata.uid in restarts));
  let subject: Subject;
  let live = false;

  await exam.take('rollout', [], () => rolledOut(watch, job.timeoutMs));
  await exam.take('agent', ['rollout'], async () => {
    // With no probes, a container that is about to crash counts as rolled out, and no command can run in it.
    await watch.until(async (now) => {
      subject = await exam.meet(now);
      return true;
    }, 0);
    const { target, adapter, gateway } = subject;
    live = target.gateway?.live !== undefined;
    const found = `${target.commandLine} (adapter ${adapter.name}, ${target.model} model, gateway ${gateway?.name ?? 'none'})`;
    return pass(`It runs ${found}.`, observed('pod', subject.container.pod));
  });
  await exam.take('connected', ['agent'], () => connected(watch, subject, isOld));
  const crashed = exam.checks.at(-1)?.result === 'fail';
  await exam.converse(crashed ? ['connected'] : ['agent'], () => subject);
  await exam.take('discord', [live ? 'turn' : 'agent'], () =>
    talkOnDiscord(subject.context, subject.gateway, subject.container),
  );
  await exam.leave();
  // An image that is known to be bad should not stay in service for the watch.
  await exam.take('stable', ['agent'], () => staysUp(watch, subject, exam.checks.every(isGood) ? job.watchMs : 0));
  await exam.take('logs', ['agent'], async () => {
    const reads = subject.containers.map((each) =>
      readLog(each, subject, exam.transcript, isOld(each.pod) ? began : undefined),
    );
    return evaluateLogs(await Promise.all(reads), subject);
  });
  if (imageId) await exam.take('image', ['rollout'], async () => isSameImage(job, watch, image, imageId));
  return exam.close();
}

async function rolledOut(watch: Watch, limitMs: number): Promise<Verdict> {
  const finished = await watch.until((now) => now.rolledOut, limitMs);
  const pods = watch.latest?.pods ?? [];
  if (finished)
    return pass('The rollout finished.', observed('pods', pods.map(({ metadata }) => metadata.name).join(', ')));
  const unmet = pods.flatMap(({ metadata, status }) =>
    (status.conditions ?? []).flatMap(({ message }) => (message ? observed(metadata.name, message) : [])),
  );
  return fail(
    `The rollout did not finish within ${duration(limitMs)}.`,
    "Read the pods' events, or raise --timeout.",
    ...unmet,
  );
}

async function connected(watch: Watch, subject: Subject, isOld: (pod: string) => boolean): Promise<Verdict> {
  const { gateway, hasToken, target, context } = subject;
  const fresh = subject.containers.filter(({ pod }) => !isOld(pod));
  if (!gateway?.readLog) return notApplicable('The container runs no gateway whose log is known.');
  if (!hasToken && !target.gateway?.live) return notApplicable(`The container has no ${TOKEN_VARIABLE}.`);
  if (fresh.length === 0) return notApplicable('No pod was replaced.');
  let lines: string[] = [];
  const { startup } = target.timeouts;
  const allReady = await watch.until(async () => {
    // Read again at each look, so it goes into a transcript that is not kept.
    const logs = await Promise.all(fresh.map((each) => readLog(each, subject, new Transcript('', context.redactor))));
    lines = logs.flatMap((log) => log.lines.find(({ ready }) => ready)?.text ?? []);
    return lines.length === fresh.length;
  }, startup);
  if (allReady) return pass('The gateway connected to Discord.', context.transcript.add('ready line', lines[0] ?? ''));
  const advice = 'Read its log. It must be at a level that shows the connection.';
  return fail(`The gateway did not log within ${duration(startup)} that it had connected to Discord.`, advice);
}

async function staysUp(watch: Watch, { containers }: Subject, watchMs: number): Promise<Verdict> {
  const names = containers.map(({ pod }) => pod);
  const lost = ({ pods, rolledOut }: Snapshot): boolean =>
    !rolledOut || names.some((name) => !pods.some(({ metadata }) => metadata.name === name));
  if (await watch.until(lost, watchMs))
    return fail('A pod was replaced, or is no longer available.', "Read the deployment's events.");
  return pass(
    `No container restarted, through the flow${watchMs > 0 ? ` and ${duration(watchMs)} more` : ''}.`,
    observed('pods', names.join(', ')),
  );
}

function isSameImage({ deployment }: Job, watch: Watch, image: string, imageId: string): Verdict {
  const digest = (id: string | undefined): string | undefined => id?.replace(/.*sha256:/, 'sha256:');
  const other = watch.latest?.pods
    .map((pod) => deployment.imageIdIn(pod))
    .find((id) => id && digest(id) !== digest(imageId));
  if (!other) return pass('The pods run the recorded image.', observed('image id', imageId));
  const pinned = imageId.includes('@') ? ` ${deployment.setImageCommand(imageId.replace(/^[\w-]+:\/\//, ''))}` : '';
  return fail(
    `${image} has moved: it was ${digest(imageId)}, and is ${digest(other)}.`,
    `Set the image by its digest.${pinned}`,
  );
}
