import type { ModelRequest } from '../../experimental/openclaw.ts';

/** The APIs refuse a PDF in the place of an image. */
const AS_IMAGE = /"(image_url|url)":"data:application\/pdf/;

/**
 * The form in which a model request has a PDF, if it is one that a model can read. The file's bytes in a text are not,
 * whether raw or in base64. `word` shows only in the PDF's extracted text, and `bytes` is the file in base64.
 */
export function pdfContentIn(
  { messages, body }: ModelRequest,
  { word, bytes }: { word: string; bytes: string },
): 'its text' | 'the whole file' | 'an image' | undefined {
  if (messages.some(({ text }) => text.includes(word))) return 'its text';
  const attachments = messages.flatMap((message) => message.attachments ?? []);
  const isWhole = attachments.some(({ mimeType, data }) => mimeType === 'application/pdf' && data === bytes);
  if (isWhole && !AS_IMAGE.test(JSON.stringify(body))) return 'the whole file';
  return attachments.some(({ mimeType, data }) => mimeType.startsWith('image/') && data !== bytes)
    ? 'an image'
    : undefined;
}
