import { duration } from '../../experimental/layer.ts';
import type { BackendDriver, TaskPlan, TaskRun } from '../../experimental/openclaw.ts';
import {
  type CauseKey,
  causedBy,
  type Entry,
  fail,
  observed,
  pass,
  type RunContext,
  type ScenarioContext,
  settlesWithin,
  type Verdict,
} from '../../layer.ts';
import { defineScenario, defineTopic, stop } from './layer.ts';
import { backendHostFor, requireScriptedModel } from './tasks.ts';

const LONG_TASK: TaskPlan = {
  prompt: 'Count from 1 to 2000 in words, one number a line.',
  steps: [{ hold: 'One. ', rest: 'Two.' }],
};
const SEND_ABORT =
  'When the signal aborts, send `chat.abort` with the session key and the run id, once the run is acknowledged.';

/** How things stood when the time for a cancel was up. The held reply is released later, which ends any run. */
interface Aftermath {
  run: TaskRun;
  state: string | undefined;
  outcome: string;
  ending: TaskRun['gatewayEnding'];
  /** The backend's `chat.abort`. */
  abort: Entry | undefined;
}

async function aftermath(context: ScenarioContext, driver: BackendDriver, run: TaskRun): Promise<Aftermath> {
  const { grace } = context.target.timeouts;
  // A backend may end the task first and stop the run afterwards.
  if ((await driver.ends(run, grace)) && run.sent)
    await settlesWithin(
      driver.proxy.next(() => run.gatewayEnding !== undefined),
      grace,
    );
  const outcome = run.state ? run.outcome : `had not ended ${duration(grace)} after the cancel`;
  const abort = driver.proxy.frames.find(({ method }) => method === 'chat.abort')?.entry;
  return { run, state: run.state, outcome, ending: run.gatewayEnding, abort };
}

const afterAck = defineScenario<{ after: Aftermath; dropped: boolean }>(
  'cancel-after-ack',
  'abort.event',
  async (context, record) => {
    const driver = await (await backendHostFor(context)).driver(context);
    const run = driver.start(LONG_TASK);
    await driver.reach(
      run,
      'it could be canceled',
      Promise.all([driver.proxy.next(() => run.answer !== undefined), run.turn?.held]),
    );
    await driver.cancel(run);
    const after = record('after', await aftermath(context, driver, run));
    requireAborted(after);
    if (run.turn) record('dropped', await settlesWithin(run.turn.dropped, context.target.timeouts.grace));
  },
);

const beforeAck = defineScenario<{ after: Aftermath }>(
  'cancel-before-ack',
  'abort.before-ack',
  async (context, record) => {
    const backendHost = await backendHostFor(context);
    await requireWorkingCancel(context);
    const driver = await backendHost.driver(context);
    driver.proxy.holdAfter('chat.send');
    const run = driver.start(LONG_TASK);
    await driver.reach(
      run,
      'the gateway acknowledged it',
      driver.proxy.next(() => run.answer !== undefined),
    );
    await driver.cancel(run);
    driver.proxy.release();
    record('after', await aftermath(context, driver, run));
  },
);

const beforeStart = defineScenario<{ after: Aftermath }>(
  'cancel-before-start',
  'abort.before-start',
  async (context, record) => {
    const driver = await (await backendHostFor(context)).driver(context);
    record('after', await aftermath(context, driver, driver.start({ ...LONG_TASK, canceled: true })));
  },
);

async function requireWorkingCancel(context: RunContext): Promise<Aftermath> {
  return requireAborted(await context.observation(afterAck, 'after'));
}

function requireAborted(after: Aftermath): Aftermath {
  const { ending, abort, run } = after;
  if (ending?.state === 'aborted' && ending.stopReason === 'rpc') return after;
  throw stop(fail(describeEnding(after), abortAdvice(after), abort, ending?.entry ?? run.proof), 'abort.event');
}

function abortAdvice({ abort }: Aftermath): string {
  return abort
    ? 'The backend sent `chat.abort`. Check its run id, and then the gateway.'
    : `The backend sent no \`chat.abort\`. ${SEND_ABORT}`;
}

function describeEnding({ ending }: Aftermath): string {
  if (!ending) return 'The run went on after the cancel.';
  return `After the cancel, the run ended as ${ending.state} with the stop reason ${ending.stopReason}.`;
}

/** A backend that misnames the end of a plain cancel does so for an early one too. */
function wrongState(state: string | undefined): CauseKey | undefined {
  return state
    ? { explainedBy: ['abort.task-canceled'], summary: `A task that was canceled ends as ${state}.` }
    : undefined;
}

function evaluateEarlyCancel(after: Aftermath): Verdict {
  const { run, state, outcome, ending, abort } = after;
  if (state !== 'canceled')
    return causedBy(wrongState(state), fail(`The task ${outcome}.`, abortAdvice(after), run.proof, abort));
  if (!run.sent) return pass('The task was canceled, and the gateway was sent nothing.', run.proof);
  if (ending?.state === 'aborted')
    return pass('The task was canceled, and its run was aborted.', run.proof, ending.entry);
  return fail(`The task was canceled. ${describeEnding(after)}`, abortAdvice(after), run.proof, abort, ending?.entry);
}

export const cancellation = defineTopic({
  scenarios: [afterAck, beforeAck, beforeStart],
  checks: {
    async 'abort.event'(context) {
      const { ending, run } = await requireWorkingCancel(context);
      return pass('The run ended as aborted, with the stop reason rpc.', ending?.entry ?? run.proof);
    },

    async 'abort.task-canceled'(context) {
      const { run, state, outcome } = await requireWorkingCancel(context);
      if (state === 'canceled') return pass('The task ended as canceled.', run.proof);
      const advice = 'End it with `task.complete` and the state `canceled`.';
      return causedBy(wrongState(state), fail(`The task ${outcome}.`, advice, run.proof));
    },

    async 'abort.model-dropped'(context) {
      requireScriptedModel(context);
      if (await context.observation(afterAck, 'dropped'))
        return pass(
          'The gateway closed the held model request.',
          observed('scripted model', 'The connection was closed.'),
        );
      const { ending, abort, run } = await context.observation(afterAck, 'after');
      return fail(
        'The run was reported as aborted, but its model request stayed open.',
        'The gateway has to drop the request, or it goes on paying for a canceled run. Try another release of it.',
        ending?.entry,
        abort,
        run.turn?.lastReply,
      );
    },

    'abort.before-ack': async ({ observation }) => evaluateEarlyCancel(await observation(beforeAck, 'after')),
    'abort.before-start': async ({ observation }) => evaluateEarlyCancel(await observation(beforeStart, 'after')),
  },
});
