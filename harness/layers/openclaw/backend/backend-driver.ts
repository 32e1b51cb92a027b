import { randomUUID } from 'node:crypto';
import { at, isObject } from '../../../base/json.ts';
import { marker } from '../../../base/marker.ts';
import { duration, pollUntil, quietPeriod, settlesWithin } from '../../../base/wait.ts';
import type { Step } from '../../../config/model-script.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import { fail, type Verdict, VerdictError } from '../../../evidence/verdict.ts';
import { OPENAI_COMPAT, type Part, type Task } from '../a2a.ts';
import { GatewayClient } from '../client.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { verdictIfExited } from '../gateway/readiness.ts';
import type { RecordingProxy } from '../recording-proxy.ts';
import type { BackendProcess } from './backend-process.ts';
import { TaskRun } from './task-run.ts';

export interface TaskPlan {
  /** In words that a live model can follow. */
  prompt: string;
  /** What the scripted model does instead. */
  steps: Step[];
  /** The agent that it goes to may have no tools. */
  toolless?: boolean;
  /** The default is a new one. */
  contextId?: string;
  parts?: Part[];
  /** The payload of the openai-compat extension. */
  openaiCompat?: object;
  /** Its signal has aborted before `handle` is called. */
  canceled?: boolean;
}

/** Gives tasks to one backend. A wait that is not met ends the scenario with a failure. */
export class BackendDriver {
  readonly proxy: RecordingProxy;
  readonly #context: ScenarioContext;
  readonly #gateway: Gateway;
  readonly #process: BackendProcess;
  /** Settles when `handle` has, with what it threw. */
  readonly #handled = new Map<TaskRun, Promise<string | undefined>>();

  constructor(context: ScenarioContext, gateway: Gateway, proxy: RecordingProxy, process: BackendProcess) {
    this.#context = context;
    this.#gateway = gateway;
    this.proxy = proxy;
    this.#process = process;
  }

  /** Starts a task and waits for its ending. */
  run(plan: TaskPlan): Promise<TaskRun> {
    return this.finish(this.start(plan));
  }

  start({ prompt, steps, toolless, contextId, parts = [], openaiCompat, canceled }: TaskPlan): TaskRun {
    const trigger = marker('task');
    // A prompt may quote the reply that it asks for, and then a backend that echoes it would seem to work.
    const words = this.#gateway.model && !openaiCompat ? 'Go ahead.' : prompt;
    const task: Task = {
      type: 'task.assign',
      taskId: randomUUID(),
      contextId: contextId ?? `canary-${randomUUID()}`,
      message: {
        role: 'user',
        messageId: randomUUID(),
        parts: [{ kind: 'text', text: `(Request ${trigger}) ${words}` }, ...parts],
        ...(openaiCompat && { metadata: { [OPENAI_COMPAT]: openaiCompat }, extensions: [OPENAI_COMPAT] }),
      },
    };
    const turn = this.#gateway.model?.script(trigger, steps, { toolless: toolless === true });
    const run = new TaskRun(task, trigger, turn, this.proxy, this.#context.transcript);
    this.#context.keep(run);
    this.#process.emitters.set(task.taskId, (frame) => run.receive(frame));
    this.#handled.set(run, this.#process.call('handle', task, canceled === true));
    return run;
  }

  /**
   * Gives the next task of a context. A session stays busy for a moment after `final`, and folds a message that comes
   * then into the last run. Repeating that run's `chat.send` starts nothing, and tells when it is really over.
   */
  async followUp(last: TaskRun, plan: Omit<TaskPlan, 'contextId'>): Promise<TaskRun> {
    const params = at(last.sent?.frame, 'params');
    if (isObject(params) && last.gatewayEnding?.state === 'final') {
      const { control: timeoutMs, turn } = this.#context.target.timeouts;
      const { url, token } = this.#gateway;
      // Trouble here shows in the task that follows, with a check to own it.
      const client = await GatewayClient.connect({ url, token, timeoutMs }).catch(() => undefined);
      const isOver = async (): Promise<boolean> => (await client?.request('chat.send', params))?.status !== 'in_flight';
      await pollUntil(isOver, turn).catch(() => {});
      client?.close();
    }
    return this.run({ ...plan, contextId: last.task.contextId });
  }

  /** Resolves once the task's signal has aborted. */
  async cancel(run: TaskRun): Promise<void> {
    this.#context.transcript.add('to backend', JSON.stringify({ type: 'task.cancel', taskId: run.task.taskId }));
    await this.#process.callWithin(this.#context.target.timeouts.grace, 'cancel', run.task.taskId);
  }

  /** Waits for something that has to happen while the task is still running. `what` completes "before". */
  async reach(run: TaskRun, what: string, event: Promise<unknown>): Promise<void> {
    let reached = false;
    const reaching = event.then(() => {
      reached = true;
    });
    const { turn } = this.#context.target.timeouts;
    const inTime = await settlesWithin(Promise.race([reaching, run.ended, this.#handled.get(run)]), turn);
    if (reached) return;
    const text = inTime ? `The task ${run.outcome} before ${what}.` : `${duration(turn)} passed before ${what}.`;
    throw await this.#errorFor(fail(text, 'Read the frames in the transcript.', run.proof));
  }

  /** Whether the task ended within the limit. */
  async ends(run: TaskRun, limitMs: number): Promise<boolean> {
    await settlesWithin(Promise.race([run.ended, this.#handled.get(run)?.then(quietPeriod)]), limitMs);
    const died =
      run.state !== 'completed' && (await (run.gatewayEnding ? this.#gateway.death() : this.#verdictIfExited()));
    if (died) throw new VerdictError(died, 'gateway.stays-up');
    const mismatch = !run.sent && this.proxy.protocolMismatch;
    if (mismatch) {
      const advice = "Adapt the backend to the gateway's protocol and offer it in `connect`, or use another release.";
      throw new VerdictError(fail(`The backend ${mismatch.text}.`, advice, ...mismatch.proof));
    }
    return run.endings.length > 0;
  }

  async finish(run: TaskRun): Promise<TaskRun> {
    const { turn } = this.#context.target.timeouts;
    if (await this.ends(run, turn)) return run;
    const handled = this.#handled.get(run) as Promise<string | undefined>;
    const returned = await settlesWithin(handled, 0);
    const problem = returned && (await handled);
    const how = problem ? `\`handle\` gave up (${problem})` : '`handle` returned';
    const gateway = run.gatewayEnding;
    const text = returned
      ? `${how} before the task had an ending.`
      : `The task did not end within ${duration(turn)}. The gateway ${gateway ? `ended its run as ${gateway.state}` : 'sent no ending'}.`;
    const advice = 'End every task with one `task.complete` or `task.fail`, before `handle` returns.';
    throw await this.#errorFor(
      fail(text, advice, gateway?.entry, run.breaches[0]?.proof?.[0], run.assigned, this.#process.log.lastLines()),
    );
  }

  /** Ends what a scenario left running, so that the next one finds the gateway idle. */
  async abandon(): Promise<void> {
    // A second ending has to have its chance.
    await quietPeriod();
    this.proxy.release();
    for (const run of this.#handled.keys()) {
      run.turn?.release();
      this.#process.emitters.delete(run.task.taskId);
      if (run.endings.length === 0) await this.cancel(run);
    }
  }

  #verdictIfExited(): Promise<Verdict | undefined> {
    return verdictIfExited(this.#gateway, this.#context.target.timeouts.grace);
  }

  async #errorFor(verdict: Verdict): Promise<VerdictError> {
    const died = await this.#verdictIfExited();
    return died ? new VerdictError(died, 'gateway.stays-up') : new VerdictError(verdict);
  }
}
