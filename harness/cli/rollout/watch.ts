import { HarnessError } from '../../base/errors.ts';
import { runningTime } from '../../base/running-time.mjs';
import { pollUntil } from '../../base/wait.ts';
import { fail, observed, VerdictError } from '../../evidence/verdict.ts';
import type { Deployment, Snapshot } from './deployment.ts';
import type { ContainerStatus, PodObject } from './objects.ts';
import type { Baseline } from './record.ts';

const POLL_MS = 1000;
/** How long every look may fail. An API server can restart, and a busy node is slow to report a crash. */
const OUT_OF_REACH_MS = 30_000;
const LAST_WORDS_LIMIT_MS = 15_000;
/** What kubelet gives in place of a log, with no error. */
const LOG_GONE = 'unable to retrieve container logs';
/** Reasons to wait that do not pass by themselves. */
const STUCK = /BackOff|InvalidImageName|ErrImageNeverPull|CreateContainer(Config)?Error|RunContainerError/;

type Restarts = Baseline['restarts'];

export function restartsOf(pods: PodObject[]): Restarts {
  return Object.fromEntries(
    pods.map(({ metadata, status: { containerStatuses = [] } }) => [
      metadata.uid,
      Object.fromEntries(containerStatuses.map(({ name, restartCount }) => [name, restartCount])),
    ]),
  );
}

/** What is wrong with a container, leaving out the restarts that it had before the change. */
function troubleOf({ state, lastState, restartCount }: ContainerStatus, earlier = 0): string | undefined {
  const restarted = restartCount > earlier;
  const { reason = '', message } = state.waiting ?? {};
  const exit = state.terminated ?? (restarted || reason === 'CrashLoopBackOff' ? lastState.terminated : undefined);
  if (exit) return `exited with code ${exit.exitCode}${exit.reason ? ` (${exit.reason})` : ''}`;
  if (restarted) return 'was restarted';
  return STUCK.test(reason) ? `cannot start: ${reason}${message ? ` (${message})` : ''}` : undefined;
}

/** Follows one image's pods, and halts as soon as one of them crashes or cannot start. */
export class Watch {
  latest: Snapshot | undefined;
  readonly #deployment: Deployment;
  readonly #image: string;
  readonly #before: Restarts;

  constructor(deployment: Deployment, image: string, before: Restarts) {
    this.#deployment = deployment;
    this.#image = image;
    this.#before = before;
  }

  /** Whether the condition came true within the limit. */
  async until(condition: (now: Snapshot) => boolean | Promise<boolean>, limitMs: number): Promise<boolean> {
    const end = runningTime() + limitMs;
    let failingSince: number | undefined;
    const look = async (): Promise<'met' | 'late' | undefined> => {
      try {
        if (await condition(await this.#look())) return 'met';
        if (runningTime() >= end) return 'late';
        failingSince = undefined;
      } catch (error) {
        // A request that the API server drops says nothing about the release, so only a look that worked ends the wait.
        failingSince ??= runningTime();
        if (!(error instanceof HarnessError) || runningTime() - failingSince >= OUT_OF_REACH_MS) throw error;
      }
    };
    return (await pollUntil(look, Infinity, { intervalMs: POLL_MS })) === 'met';
  }

  async #look(): Promise<Snapshot> {
    const now = await this.#deployment.look();
    this.latest = now;
    if (now.image !== this.#image) {
      const advice = 'Find what else manages this deployment, such as a GitOps controller, and pause it.';
      throw new VerdictError(fail(`Something else has set the image to ${now.image}.`, advice));
    }
    for (const { metadata, status } of now.pods) {
      for (const container of status.containerStatuses ?? []) {
        const trouble = troubleOf(container, this.#before[metadata.uid]?.[container.name]);
        if (!trouble) continue;
        const text = `The container ${container.name} of ${metadata.name} ${trouble}.`;
        const words = await this.#lastWords(metadata.name, container);
        const advice = /Image/.test(container.state.waiting?.reason ?? '')
          ? "Check the image's name and tag, and that the node may pull it."
          : 'Run the image through the `image` and `discord` layers, with the settings of this deployment.';
        throw new VerdictError(fail(text, advice, words ? observed('last lines', words) : undefined));
      }
    }
    return now;
  }

  async #lastWords(pod: string, { name, state, lastState, restartCount }: ContainerStatus): Promise<string> {
    // A container that never started has no log.
    if (!state.terminated && !lastState.terminated) return '';
    const args = ['logs', pod, `--container=${name}`, '--tail=10', '--limit-bytes=4096'];
    const read = (...more: string[]): Promise<string | undefined> =>
      this.#deployment.kubectl.run('read the log', [...args, ...more]).then(
        (log) => (log.startsWith(LOG_GONE) ? undefined : log),
        () => undefined,
      );
    let logs: (string | undefined)[] = [];
    // In a crash loop, the pod's status can still name a container that the node has already removed.
    await pollUntil(async () => {
      logs = await Promise.all([restartCount > 0 ? read('--previous') : '', read()]);
      return logs.some(Boolean) || !logs.includes(undefined);
    }, LAST_WORDS_LIMIT_MS);
    return logs.find(Boolean) ?? '';
  }
}
