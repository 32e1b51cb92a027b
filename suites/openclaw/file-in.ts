import type { TaskRun } from '../../experimental/openclaw.ts';
import { fail, marker, notVerified, observed, pass } from '../../layer.ts';
import { defineScenario, defineTopic } from './layer.ts';
import { pdfContentIn } from './pdf-content.ts';
import { samplePdf } from './sample-pdf.ts';
import { greeting } from './startup.ts';
import { backendHostFor, disobeyed, requireCompleted } from './tasks.ts';
import { addTraits } from './traits.ts';

const REFERENCE = /\[media attached: ([^\s\]]+)/;

interface Pdf {
  /** `word` is in the PDF's text, and nowhere else. */
  sample: { word: string; bytes: string };
  run: TaskRun;
  /** A further task, in which the model read the file that its prompt referred to. */
  reading: TaskRun;
}

const pdf = defineScenario<Pdf>('file-in', 'file-in.pdf', async (context, record) => {
  const driver = await (await backendHostFor(context, { feature: 'file-in' })).driver(context);
  const word = marker('pdf');
  const bytes = samplePdf(['Delivery note', `The code word is ${word}`, 'Give it at the gate.']).toString('base64');
  const sample = record('sample', { word, bytes });
  const run = await driver.run({
    prompt: 'Reply with the code word that the attached PDF shows.',
    parts: [{ kind: 'file', file: { name: 'canary.pdf', mimeType: 'application/pdf', bytes } }],
    steps: [{ say: 'I have it.' }],
  });
  requireCompleted(run);
  record('run', run);
  const [request] = run.turn?.requests ?? [];
  if (!request) return;
  const content = pdfContentIn(request, sample);
  const path = REFERENCE.exec(run.prompt)?.[1];
  addTraits(context, { 'What the model gets of a PDF': content ?? (path ? 'a reference' : 'nothing') });
  if (path && !content)
    record('reading', await driver.followUp(run, { prompt: 'Read it.', steps: [{ tool: { kind: 'read', path } }] }));
});

export const fileIn = defineTopic({
  scenarios: [pdf],
  checks: {
    async 'file-in.pdf'({ observation, observationIfAny }) {
      const [run, sample] = [await observation(pdf, 'run'), await observation(pdf, 'sample')];
      if (!run.turn) {
        if (run.text.includes(sample.word)) return pass('The model repeated the word in the PDF.', run.proof);
        throw disobeyed(run, 'repeat the word in the PDF, so it may not have had it');
      }
      const reading = (await observationIfAny(pdf, 'reading'))?.turn;
      const request = reading?.requests.at(-1) ?? run.turn.requests[0];
      const content = request && pdfContentIn(request, sample);
      const at = run.prompt.includes(sample.word) ? run.prompt.indexOf(sample.word) : run.prompt.search(REFERENCE);
      const prompt = observed('model request', run.prompt.slice(Math.max(0, at - 300)).slice(0, 600));
      const result =
        reading && observed('result of the read tool', reading.toolCalls[0]?.result?.slice(0, 600) ?? 'None.');
      if (content === 'an image') {
        const advice = 'A live run, with CANARY_MODEL=live, shows whether a model can read it.';
        return notVerified('The model got an image in place of the PDF, and none of its text.', advice, prompt, result);
      }
      if (content) return pass(`The model got ${content}${reading ? ', from its read tool' : ''}.`, prompt, result);
      if (!JSON.stringify(run.sent?.frame ?? {}).includes(sample.bytes))
        return fail(
          'The backend did not pass the PDF on.',
          'Put file parts in the `attachments` of `chat.send`.',
          run.sent?.entry,
        );
      const what = reading
        ? 'the model got only a reference, and its read tool gave none of the text'
        : "the model's request has no trace of it that a model could read";
      const advice =
        'Releases before 2026.4.27 drop a PDF without a word. Later ones need their plugins enabled to read it.';
      return fail(
        `Gateway ${(await observation(greeting, 'hello')).version} acknowledged the PDF, but ${what}.`,
        advice,
        run.answer?.entry,
        prompt,
        result,
      );
    },
  },
});
