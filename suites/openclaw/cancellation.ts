import { duration, happens } from '../../harness/base/wait.ts';
import { defineScenario, type Lab, type Setting } from '../../harness/engine/scenario.ts';
import type { Entry } from '../../harness/evidence/transcript.ts';
import { fail, Halt, observed, pass, type Verdict } from '../../harness/evidence/verdict.ts';
import type { Bench, TaskPlan } from '../../harness/layers/openclaw/backend/bench.ts';
import type { TaskRun } from '../../harness/layers/openclaw/backend/task-run.ts';
import { requireScriptedModel, workshopFor } from './tasks.ts';
import type { OpenclawTopic } from './topic.ts';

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

async function aftermath(lab: Lab, bench: Bench, run: TaskRun): Promise<Aftermath> {
  const { grace } = lab.target.timeouts;
  // A backend may end the task first and stop the run afterwards.
  if ((await bench.ends(run, grace)) && run.sent)
    await happens(
      bench.tap.next(() => run.gatewayEnding !== undefined),
      grace,
    );
  const outcome = run.state ? run.outcome : `had not ended ${duration(grace)} after the cancel`;
  const abort = bench.tap.frames.find(({ method }) => method === 'chat.abort')?.entry;
  return { run, state: run.state, outcome, ending: run.gatewayEnding, abort };
}

const afterAck = defineScenario<{ after: Aftermath; dropped: boolean }>(
  'cancel-after-ack',
  'abort.event',
  async (lab, record) => {
    const bench = await (await workshopFor(lab)).bench(lab);
    const run = bench.start(LONG_TASK);
    await bench.reach(
      run,
      'it could be canceled',
      Promise.all([bench.tap.next(() => run.answer !== undefined), run.turn?.held]),
    );
    await bench.cancel(run);
    const after = record('after', await aftermath(lab, bench, run));
    requireAborted(after);
    if (run.turn) record('dropped', await happens(run.turn.dropped, lab.target.timeouts.grace));
  },
);

const beforeAck = defineScenario<{ after: Aftermath }>('cancel-before-ack', 'abort.before-ack', async (lab, record) => {
  const workshop = await workshopFor(lab);
  await requireWorkingCancel(lab);
  const bench = await workshop.bench(lab);
  bench.tap.holdAfter('chat.send');
  const run = bench.start(LONG_TASK);
  await bench.reach(
    run,
    'the gateway acknowledged it',
    bench.tap.next(() => run.answer !== undefined),
  );
  await bench.cancel(run);
  bench.tap.release();
  record('after', await aftermath(lab, bench, run));
});

const beforeStart = defineScenario<{ after: Aftermath }>(
  'cancel-before-start',
  'abort.before-start',
  async (lab, record) => {
    const bench = await (await workshopFor(lab)).bench(lab);
    record('after', await aftermath(lab, bench, bench.start({ ...LONG_TASK, canceled: true })));
  },
);

async function requireWorkingCancel(setting: Setting): Promise<Aftermath> {
  return requireAborted(await setting.seen(afterAck, 'after'));
}

function requireAborted(after: Aftermath): Aftermath {
  const { ending, abort, run } = after;
  if (ending?.state === 'aborted' && ending.stopReason === 'rpc') return after;
  const advice = abort
    ? 'The backend sent `chat.abort`. Check its run id, and then the gateway.'
    : `The backend sent no \`chat.abort\`. ${SEND_ABORT}`;
  throw new Halt(fail(describeEnding(after), advice, abort, ending?.entry ?? run.proof), 'abort.event');
}

function describeEnding({ ending }: Aftermath): string {
  if (!ending) return 'The run went on after the cancel.';
  return `After the cancel, the run ended as ${ending.state} with the stop reason ${ending.stopReason}.`;
}

function judgeEarlyCancel(after: Aftermath): Verdict {
  const { run, state, outcome, ending } = after;
  if (state !== 'canceled') return fail(`The task ${outcome}.`, SEND_ABORT, run.proof);
  if (!run.sent) return pass('The task was canceled, and the gateway was sent nothing.', run.proof);
  if (ending?.state === 'aborted')
    return pass('The task was canceled, and its run was aborted.', run.proof, ending.entry);
  return fail(`The task was canceled. ${describeEnding(after)}`, SEND_ABORT, run.proof, ending?.entry);
}

export const cancellation: OpenclawTopic = {
  scenarios: [afterAck, beforeAck, beforeStart],
  checks: {
    async 'abort.event'(hearing) {
      const { ending, run } = await requireWorkingCancel(hearing);
      return pass('The run ended as aborted, with the stop reason rpc.', ending?.entry ?? run.proof);
    },

    async 'abort.task-canceled'(hearing) {
      const { run, state, outcome } = await requireWorkingCancel(hearing);
      if (state === 'canceled') return pass('The task ended as canceled.', run.proof);
      return fail(`The task ${outcome}.`, 'End it with `task.complete` and the state `canceled`.', run.proof);
    },

    async 'abort.model-dropped'(hearing) {
      requireScriptedModel(hearing);
      if (await hearing.seen(afterAck, 'dropped'))
        return pass(
          'The gateway closed the held model request.',
          observed('scripted model', 'The connection was closed.'),
        );
      const { ending } = await hearing.seen(afterAck, 'after');
      return fail(
        'The run was reported as aborted, but its model request stayed open.',
        'The gateway goes on paying for a canceled run.',
        ending?.entry,
      );
    },

    'abort.before-ack': async ({ seen }) => judgeEarlyCancel(await seen(beforeAck, 'after')),
    'abort.before-start': async ({ seen }) => judgeEarlyCancel(await seen(beforeStart, 'after')),
  },
};
