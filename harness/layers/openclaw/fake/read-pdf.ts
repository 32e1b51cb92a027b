import { inflateSync } from 'node:zlib';

const STREAM = /(?<!end)stream\r?\n(.*?)endstream/gs;
const SHOWN = /<([\da-f]+)> Tj/g;

/** The text of a PDF that is made as the layer's sample is. Empty for any other. */
export function textOfPdf(pdf: Buffer): string {
  const streams = [...pdf.toString('latin1').matchAll(STREAM)].map(([, data = '']) => inflated(data));
  return [...streams.join('\n').matchAll(SHOWN)].map(([, hex = '']) => Buffer.from(hex, 'hex')).join('\n');
}

function inflated(data: string): string {
  try {
    return inflateSync(Buffer.from(data, 'latin1')).toString('latin1');
  } catch {
    return '';
  }
}
