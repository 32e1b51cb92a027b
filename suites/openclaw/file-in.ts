import type { TaskRun } from '../../experimental/openclaw.ts';
import { fail, marker, observed, pass } from '../../layer.ts';
import { defineScenario, defineTopic } from './layer.ts';
import { greeting } from './startup.ts';
import { backendHostFor, disobeyed, requireCompleted } from './tasks.ts';
import { tinyPdf } from './tiny-pdf.ts';

const REFERENCE = /\[media attached: ([^\s\]]+)/;

interface Pdf {
  /** Is in the PDF, and nowhere else. */
  word: string;
  bytes: string;
  run: TaskRun;
  /** What the model got when it read the file that its prompt referred to. */
  read: string;
}

const pdf = defineScenario<Pdf>('file-in', 'file-in.pdf', async (context, record) => {
  const driver = await (await backendHostFor(context, { feature: 'file-in' })).driver(context);
  const word = record('word', marker('pdf'));
  const bytes = record('bytes', tinyPdf(word).toString('base64'));
  const run = await driver.run({
    prompt: 'Reply with the one word that the attached PDF shows.',
    parts: [{ kind: 'file', file: { name: 'canary.pdf', mimeType: 'application/pdf', bytes } }],
    steps: [{ say: 'I have it.' }],
  });
  requireCompleted(run);
  record('run', run);
  const path = REFERENCE.exec(run.prompt)?.[1];
  if (!path || run.prompt.includes(word)) return;
  const { turn } = await driver.followUp(run, { prompt: 'Read it.', steps: [{ tool: { kind: 'read', path } }] });
  record('read', turn?.toolCalls[0]?.result ?? '');
});

export const fileIn = defineTopic({
  scenarios: [pdf],
  checks: {
    async 'file-in.pdf'({ observation, observationIfAny }) {
      const [run, word, bytes] = await Promise.all([
        observation(pdf, 'run'),
        observation(pdf, 'word'),
        observation(pdf, 'bytes'),
      ]);
      if (!run.turn) {
        if (run.text.includes(word)) return pass('The model repeated the word in the PDF.', run.proof);
        throw disobeyed(run, 'repeat the word in the PDF, so it may not have had it');
      }
      const request = JSON.stringify(run.turn.requests[0]?.body ?? {});
      const at = run.prompt.includes(word) ? run.prompt.indexOf(word) : run.prompt.search(REFERENCE);
      const prompt = observed('model request', run.prompt.slice(Math.max(0, at - 300)).slice(0, 600));
      if (request.includes(word) || request.includes(bytes))
        return pass("The model's request held the PDF's content.", prompt);
      const read = await observationIfAny(pdf, 'read');
      const result = read === undefined ? undefined : observed('result of the read tool', read.slice(0, 600));
      if (read?.includes(word))
        return pass("The model's request named a file, and its read tool gave the PDF's content.", prompt, result);
      const wasSent = JSON.stringify(run.sent?.frame ?? {}).includes(bytes);
      if (!wasSent)
        return fail(
          'The backend did not pass the PDF on.',
          'Put file parts in the `attachments` of `chat.send`.',
          run.sent?.entry,
        );
      const what = result
        ? 'the model got only a reference that its read tool could not open'
        : "the model's request has no trace of it";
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
