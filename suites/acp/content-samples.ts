import { pathToFileURL } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { Capability } from '../../experimental/layer.ts';
import type { TargetEnvironment } from '../../layer.ts';

const NOTE = 'This note holds nothing that matters.\n';
/** A grey square of 32 pixels. Some providers refuse smaller images. */
const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAAAAABWESUoAAAAFklEQVR42mNoIAAYRhWMKhhVMFIVAABCAAAfN5c2AAAAAABJRU5ErkJggg==';

/** Half a second of 8-bit mono silence. */
function wav(): string {
  const rate = 8000;
  const samples = Buffer.alloc(rate / 2, 0x80);
  const header = Buffer.from('RIFF....WAVEfmt ....................data....');
  header.writeUInt32LE(header.length - 8 + samples.length, 4);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20);
  header.writeUInt16LE(1, 22);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate, 28);
  header.writeUInt16LE(1, 32);
  header.writeUInt16LE(8, 34);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]).toString('base64');
}

/** A link to a file that exists, since an agent may read it. */
export async function linkBlock(environment: TargetEnvironment): Promise<ContentBlock & { uri: string }> {
  const path = `${environment.paths.workspace}/note.txt`;
  await environment.files.write(path, NOTE);
  return { type: 'resource_link', name: 'note.txt', uri: pathToFileURL(path).href };
}

export const RICH_CONTENT: { capability: Capability; block(uri: string): ContentBlock }[] = [
  {
    capability: 'embeddedContext',
    block: (uri) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text: NOTE } }),
  },
  { capability: 'image', block: () => ({ type: 'image', mimeType: 'image/png', data: PNG }) },
  { capability: 'audio', block: () => ({ type: 'audio', mimeType: 'audio/wav', data: wav() }) },
];
