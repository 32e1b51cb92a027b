import type { Step } from '../../acp.ts';
import { show } from '../../experimental/layer.ts';
import { type ReceivedFile, sendFileStep, type TaskRun } from '../../experimental/openclaw.ts';
import { causedBy, type Evidence, fail, notVerified, observed, pass } from '../../layer.ts';
import { defineScenario, defineTopic, step, stop } from './layer.ts';
import { requireMcpPort } from './mcp-tools.ts';
import { evaluateFile, makeSamples, received, type Sample, type Samples, SENT_FROM_OUTSIDE } from './sample-files.ts';
import { startup } from './startup.ts';
import { backendHostFor, requireCompleted, requireScriptedModel } from './tasks.ts';

interface Sent {
  samples: Samples;
  /** It asked for an allowed file, and then for one outside the roots. */
  alone: TaskRun;
  file: ReceivedFile;
  /** `caller` asked for the allowed file while `bystander` was running. */
  overlap: { caller: TaskRun; bystander: TaskRun };
}

const send = ({ path }: Sample): Step => sendFileStep(path);

const sending = defineScenario<Sent>('send-file', 'send-file.bytes', async (context, record) => {
  const backendHost = await backendHostFor(context, { feature: 'send-file' });
  const port = await requireMcpPort(context);
  const samples = record('samples', await makeSamples(backendHost.environment.paths.workspace));
  const driver = await backendHost.driver(context, { sendFileMcp: { ...samples.rules, port } });
  const prompt = `Call the MCP tool send_file with the path ${show(samples.allowed.path, 4096)}. Search for the tool if it is not listed.`;
  const alone = record(
    'alone',
    await driver.run({ prompt, steps: [send(samples.allowed), send(samples.outside['a symlink'])] }),
  );
  requireCompleted(alone);
  const file = received(alone, samples.allowed);
  if (!file) {
    const advice =
      'Serve MCP at `sendFileMcp.port` before the first `chat.send`, or list `send-file` under `openclaw.without`.';
    if (!alone.turn)
      throw stop(notVerified('No file came, and the live model may not have called the tool.', advice, alone.proof));
    const verdict = fail(`No file came. ${describeResult(alone)}`, advice, alone.proof);
    throw stop(causedBy({ explainedBy: ['mcp.offered'] }, verdict));
  }
  record('file', file);

  requireScriptedModel(context);
  await step('send-file.ambiguous-task', async () => {
    const bystander = driver.start({ prompt: 'Wait.', steps: [{ hold: 'Waiting. ', rest: 'Done.' }] });
    await driver.reach(bystander, 'its model request', Promise.resolve(bystander.turn?.held));
    const caller = await driver.run({ prompt, steps: [send(samples.allowed)] });
    bystander.turn?.release();
    record('overlap', { caller, bystander: await driver.finish(bystander) });
  });
});

function resultOf({ turn }: TaskRun, call: number): Evidence {
  return observed('what the model got from send_file', turn?.toolCalls[call]?.result?.slice(0, 2000) ?? 'Nothing.');
}

function describeResult(run: TaskRun): string {
  if (run.turn?.problem) return 'The gateway did not offer the tool to the model.';
  return `The model got ${show(resultOf(run, 0).text)}.`;
}

export const sendFile = defineTopic({
  scenarios: [sending],
  checks: {
    async 'send-file.registered'({ observation }) {
      // What stops the gateway stops this command too, and is one failure.
      await observation(startup, 'gateway');
      return observation(startup, 'registration');
    },

    'send-file.bytes': async ({ observation }) =>
      evaluateFile(await observation(sending, 'file'), (await observation(sending, 'samples')).allowed),

    async 'send-file.artifact-name'({ observation }) {
      const { artifact, entry } = await observation(sending, 'file');
      if (artifact.name === 'send-file') return pass('The artifact is named send-file.', entry);
      return fail(
        `The artifact is named ${show(artifact.name)}.`,
        'Callers tell the tool from a marker by the name `send-file`.',
        entry,
      );
    },

    async 'send-file.outside-refused'(context) {
      requireScriptedModel(context);
      await context.observation(sending, 'file');
      const run = await context.observation(sending, 'alone');
      const file = received(run, (await context.observation(sending, 'samples')).outside['a symlink']);
      if (file)
        return causedBy(
          SENT_FROM_OUTSIDE,
          fail(
            'A file outside the allowed roots was sent, by a symlink.',
            'Resolve symlinks before you compare.',
            file.entry,
          ),
        );
      if (run.turn?.toolCalls[1]?.result !== undefined)
        return pass('A symlink that leads outside the roots gave no file.', resultOf(run, 1));
      return notVerified('The second call of send_file got no result.', 'Read the transcript.', run.proof);
    },

    async 'send-file.ambiguous-task'(context) {
      requireScriptedModel(context);
      const { caller, bystander } = await context.observation(sending, 'overlap');
      const result = resultOf(caller, 0);
      const [file] = [...bystander.files, ...caller.files];
      const advice =
        'The gateway opens an MCP session for each chat session, and never says which task calls. Serve them all, and refuse while tasks overlap.';
      if (file)
        return fail(
          `The file was sent to ${bystander.files.length > 0 ? 'the other task' : 'a task'} while two overlapped.`,
          advice,
          file.entry,
        );
      if (result.text.includes('ambiguous-task'))
        return pass('The tool answered ambiguous-task, and neither task got a file.', result);
      return fail(`The tool did not answer ambiguous-task. ${describeResult(caller)}`, advice, result);
    },
  },
});
