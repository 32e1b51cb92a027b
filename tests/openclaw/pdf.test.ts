import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chat } from '../../harness/fakes/model/apis/chat.ts';
import { textOfPdf } from '../../harness/layers/openclaw/fake/read-pdf.ts';
import { pdfContentIn } from '../../suites/openclaw/pdf-content.ts';
import { samplePdf } from '../../suites/openclaw/sample-pdf.ts';

test("a sample's text can be extracted, and is not in its bytes", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[ -~]{12,60}$/), (line) => {
      const pdf = samplePdf(['Title', line]);
      expect(pdf.includes(line)).toBe(false);
      expect(textOfPdf(pdf)).toBe(`Title\n${line}`);
    }),
    { seed: 1 },
  );
});

const word = 'CANARY-PDF-0123456789ab';
const pdf = samplePdf([word]);
const bytes = pdf.toString('base64');
const url = `data:application/pdf;base64,${bytes}`;

test.for([
  ['extracted text', { type: 'text', text: `<file>${word}</file>` }, 'its text'],
  ['a file part', { type: 'file', file: { filename: 'a.pdf', file_data: url } }, 'the whole file'],
  ['a rendered page', { type: 'image_url', image_url: { url: 'data:image/png;base64,QQ==' } }, 'an image'],
  ['raw bytes in a text', { type: 'text', text: pdf.toString('latin1') }, undefined],
  ['base64 in a text', { type: 'text', text: url }, undefined],
  ['a file part that is cut short', { type: 'file', file: { file_data: url.slice(0, -8) } }, undefined],
  ['the file in the place of an image', { type: 'image_url', image_url: { url } }, undefined],
  ['the file, called a PNG', { type: 'image_url', image_url: { url: `data:image/png;base64,${bytes}` } }, undefined],
])('what a model can read of %s', ([, part, expected]) => {
  const body = { messages: [{ role: 'user', content: [part] }] };
  expect(pdfContentIn({ ...chat.parse(body), body }, { word, bytes })).toBe(expected);
});
