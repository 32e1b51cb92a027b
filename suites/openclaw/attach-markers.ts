import { basename } from 'node:path';
import type { ReceivedFile, TaskRun } from '../../experimental/openclaw.ts';
import { type CheckContext, fail, fromFindings, marker, pass } from '../../layer.ts';
import { defineScenario, defineTopic, stop } from './layer.ts';
import { evaluateFile, makeSamples, received, type Samples, SENT_FROM_OUTSIDE } from './sample-files.ts';
import { backendHostFor, disobeyed, requireCompleted } from './tasks.ts';

interface Attached {
  run: TaskRun;
  samples: Samples;
  /** What came of the allowed sample. */
  file: ReceivedFile;
  /** The reply's own text, before and after the markers. */
  words: string[];
}

// One reply names every file, so a refusal is seen next to a success and cannot be a backend that sends nothing.
const markers = defineScenario<{ attached: Attached }>('attach', 'attach.file', async (context, record) => {
  const backendHost = await backendHostFor(context, { feature: 'attach' });
  const samples = await makeSamples(backendHost.environment.paths.workspace);
  const driver = await backendHost.driver(context, { attachOutputs: samples.rules });
  const words = [marker('before'), marker('after')];
  const lines = [samples.allowed, samples.oversized, ...Object.values(samples.outside)].map(
    ({ path }) => `[bridge-attach: ${path}]`,
  );
  const reply = [words[0], ...lines, words[1]].join('\n');
  const run = await driver.run({
    prompt: `Reply with EXACTLY these lines, and use no tool:\n${reply}`,
    steps: [{ say: reply }],
  });
  requireCompleted(run);
  if (!run.turn && ![...words, ...lines].every((line) => run.gatewayEnding?.text.includes(line)))
    throw disobeyed(run, 'repeat the markers');
  const file = received(run, samples.allowed);
  if (!file) {
    const advice = 'Honour the option `attachOutputs`, or list `attach` under `openclaw.without`.';
    throw stop(
      fail(
        'The marker of an allowed file gave no file part.',
        advice,
        run.artifacts[0]?.entry,
        run.gatewayEnding?.entry,
      ),
    );
  }
  record('attached', { run, samples, file, words });
});

const attached = ({ observation }: CheckContext): Promise<Attached> => observation(markers, 'attached');

export const attachMarkers = defineTopic({
  scenarios: [markers],
  checks: {
    async 'attach.file'(context) {
      const { file, samples } = await attached(context);
      return evaluateFile(file, samples.allowed);
    },

    async 'attach.marker-stripped'(context) {
      const { run, samples, words } = await attached(context);
      const proof = run.artifacts[0]?.entry ?? run.proof;
      const advice = 'Remove the marker of each file that was sent, and nothing else.';
      const left = run.text.match(/\[bridge-attach:[^\]]*\]/g) ?? [];
      if (left.some((text) => text.includes(basename(samples.allowed.path))))
        return fail('The marker is still in the text.', advice, proof, run.proof);
      if (!words.every((word) => run.text.includes(word)))
        return fail('The text around the markers was lost.', advice, proof);
      return pass('The marker is gone, and the text around it is there.', proof);
    },

    async 'attach.outside-refused'(context) {
      const { run, samples } = await attached(context);
      const findings = Object.entries(samples.outside).flatMap(([way, sample]) => {
        const file = received(run, sample);
        return file
          ? [
              {
                text: `A file outside the allowed roots was sent, by ${way}.`,
                proof: [file.entry],
                cause: SENT_FROM_OUTSIDE,
              },
            ]
          : [];
      });
      if (findings.length > 0)
        return fromFindings(
          findings,
          'Resolve the path and the roots through symlinks, then compare whole folder names.',
        );
      return pass(`No file left by ${Object.keys(samples.outside).join(', ')}.`, run.artifacts[0]?.entry ?? run.proof);
    },

    async 'attach.oversize-refused'(context) {
      const { run, samples } = await attached(context);
      const file = received(run, samples.oversized);
      if (file) return fail('A file above the size limit was sent.', 'Honour `attachOutputs.maxBytes`.', file.entry);
      return pass(
        `A file of ${samples.rules.maxBytes} bytes was sent, and one of a byte more was not.`,
        run.artifacts[0]?.entry ?? run.proof,
      );
    },
  },
});
