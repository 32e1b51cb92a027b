import type { Step } from '../../acp.ts';
import { duration } from '../../experimental/layer.ts';
import type { TaskRun } from '../../experimental/openclaw.ts';
import { type Check, causedBy, fail, notVerified, pass, pollUntil, type Scenario, settlesWithin } from '../../layer.ts';
import { blockedBy, defineScenario, defineTopic, stop } from './layer.ts';
import { greeting } from './startup.ts';
import { backendHostFor } from './tasks.ts';

/** How long to listen for a gateway's second ending. Some releases send none. */
const SECOND_ENDING_MS = 1000;

function failing(name: 'provider-error' | 'empty-reply', step: Step): Scenario<{ run: TaskRun }> {
  return defineScenario(name, `failure.${name}`, async (context, record) => {
    const driver = await (await backendHostFor(context, { scripted: true })).driver(context);
    const run = driver.start({ prompt: 'Say anything.', steps: [step] });
    const { turn, control } = context.target.timeouts;
    await pollUntil(async () => run.endings.length > 0 || Boolean(run.turn?.requests.length), turn);
    if (!(await driver.ends(run, control))) {
      const { version } = await context.observation(greeting, 'hello');
      const cause = run.gatewayEnding
        ? `The gateway ended its run as ${run.gatewayEnding.state}`
        : `Gateway ${version} sent no ending`;
      const advice =
        'End the task at the first terminal event. If the gateway sends none, a caller waits for the timeout of the backend.';
      throw stop(
        fail(
          `The task had not ended ${duration(control)} after the model's answer. ${cause}.`,
          advice,
          run.gatewayEnding?.entry,
          run.answer?.entry,
        ),
      );
    }
    await settlesWithin(
      driver.proxy.next(() => run.gatewayEndings.length > 1),
      SECOND_ENDING_MS,
    );
    record('run', run);
  });
}

// Not 401, after which the gateway locks the provider's key for every session, and not 500, which it retries at length.
const providerError = failing('provider-error', { fail: 400, message: 'The provider refuses this request.' });
const emptyReply = failing('empty-reply', { say: '' });

const evaluate =
  (scenario: Scenario<{ run: TaskRun }>): Check =>
  async ({ observation }) => {
    const run = await observation(scenario, 'run');
    const ending = run.gatewayEnding;
    if (!run.turn?.requests.length)
      return notVerified(`The task ${run.outcome} before the model was asked.`, 'Read the transcript.', run.proof);
    if (run.endings.length > 1) return blockedBy('task.ends-once');
    if (run.state === 'failed') return pass(`The task ${run.outcome}.`, run.proof, ending?.entry);
    const advice = 'Only `aborted` with the stop reason `rpc` is a cancel, and a `final` with no text is no reply.';
    const verdict = fail(
      `The task ${run.outcome}. The gateway ended its run as ${ending?.state}.`,
      advice,
      run.proof,
      ending?.entry,
    );
    const summary = `A task whose model failed or said nothing ends as ${run.state}.`;
    return causedBy({ key: `openclaw.failure-hidden:${run.state}`, summary }, verdict);
  };

export const failures = defineTopic({
  scenarios: [providerError, emptyReply],
  checks: { 'failure.provider-error': evaluate(providerError), 'failure.empty-reply': evaluate(emptyReply) },
});
