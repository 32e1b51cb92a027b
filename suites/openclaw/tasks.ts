import { basename } from 'node:path';
import { show, withoutMarkers } from '../../experimental/layer.ts';
import { BackendHost, NAMES, type OpenclawSettings, TaskRun } from '../../experimental/openclaw.ts';
import {
  causedBy,
  type Finding,
  fail,
  fromFindings,
  marker,
  notApplicable,
  notVerified,
  pass,
  type RunContext,
} from '../../layer.ts';
import { defineScenario, defineTopic, stop } from './layer.ts';
import { greeting, startup } from './startup.ts';

export const FOREIGN_TEXT = 'openclaw.foreign-text';

const backend = {
  ...defineScenario<{ backendHost: BackendHost }>('backend', 'task.completes', async (context, record) => {
    const own = context.target.openclaw?.backend;
    context.notes.basis.push(own ? `the backend ${basename(own)}` : 'reference backend');
    await context.observation(greeting, 'reply');
    record('backendHost', await BackendHost.open(context, await context.observation(startup, 'gateway')));
  }),
  lasting: true,
};

/** A plain task, given to a backend that knows of the second agent and so could send it astray. */
export const plainTask = defineScenario<{ run: TaskRun; reply: string }>(
  'plain-task',
  'task.completes',
  async (context, record) => {
    const backendHost = await context.observation(backend, 'backendHost');
    const driver = await backendHost.driver(
      context,
      backendHost.gateway.hasSecondAgent ? { openaiCompatAgent: NAMES.secondAgent } : {},
    );
    const reply = record('reply', marker('reply'));
    const run = await driver.run({ prompt: `Reply with exactly: ${reply}`, steps: [{ say: reply }], toolless: true });
    requireCompleted(run);
    if (!run.text.includes(reply)) {
      const text = `The task completed with ${show(run.text)} in place of the model's reply.`;
      throw stop(
        fail(text, "Compare the gateway's events with the backend's frames.", run.proof, run.gatewayEnding?.entry),
      );
    }
    record('run', run);
  },
);

/** For a scenario that needs a backend which can finish a task, and perhaps a feature or the scripted model. */
export async function backendHostFor(
  context: RunContext,
  needs: { feature?: NonNullable<OpenclawSettings['without']>[number]; scripted?: boolean } = {},
): Promise<BackendHost> {
  if (needs.feature && context.target.openclaw?.without?.includes(needs.feature)) {
    throw stop(notApplicable(`The config says that the backend has no ${needs.feature}.`));
  }
  if (needs.scripted) requireScriptedModel(context);
  await context.observation(plainTask, 'run');
  return context.observation(backend, 'backendHost');
}

export function requireScriptedModel({ target }: RunContext): void {
  if (target.model === 'live') throw stop(notApplicable('It needs the scripted model, and this run is live.'));
}

export function requireCompleted(run: TaskRun): void {
  if (run.state === 'completed') return;
  const proof = [run.proof, run.gatewayEnding?.entry ?? run.answer?.entry];
  throw stop(fail(`The task ${run.outcome}.`, 'Read its frames in the transcript.', ...proof));
}

/** A live model that did not do as it was asked leaves nothing to judge. */
export function disobeyed(run: TaskRun, asked: string): Error {
  return stop(
    notVerified(`The live model did not ${asked}.`, 'Run again, or select another model.', run.gatewayEnding?.entry),
  );
}

function afterEnding(run: TaskRun): Finding[] {
  const [ending] = run.endings;
  const late = ending ? run.frames.slice(run.frames.indexOf(ending) + 1) : [];
  return late.map(({ frame, entry }) => ({
    text: `A ${frame.type} came after the task's ending.`,
    proof: [ending?.entry, entry],
  }));
}

export const tasks = defineTopic({
  scenarios: [backend, plainTask],
  checks: {
    async 'task.completes'({ observation }) {
      const run = await observation(plainTask, 'run');
      const more = run.turn && run.textBesides(await observation(plainTask, 'reply'));
      if (!more) return pass("The task completed with the model's reply.", run.proof);
      const advice = "Pass on only the assistant's messages: `session.message` has the user's too.";
      const text = `The caller also got text that the model did not say: ${show(withoutMarkers(more))}.`;
      return causedBy({ key: FOREIGN_TEXT }, fail(text, advice, run.artifacts[0]?.entry, run.proof));
    },

    async 'task.ends-once'({ observation, everyKept }) {
      const runs = await everyKept(TaskRun);
      const findings = runs.flatMap((run) => [...run.breaches, ...afterEnding(run)]);
      if (findings.length > 0)
        return fromFindings(findings, 'Stop at the first terminal event of a run: a gateway can send two.');
      const { proof } = await observation(plainTask, 'run');
      return pass(`Each of the ${runs.filter(({ state }) => state).length} tasks that ended did so once.`, proof);
    },
  },
});
