import { pathToFileURL } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { Capability } from '../../experimental/layer.ts';
import { marker, type TargetEnvironment } from '../../layer.ts';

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

/** A block for a prompt, and the signs by which it is known in a model request. */
export interface Sample {
  /** For a sentence. */
  name: string;
  block: ContentBlock;
  /** Text that stands for it. Any one is enough. */
  texts: string[];
  /** Base64. */
  data?: string;
  /** How its media type begins. An agent may scale or convert it. */
  medium?: string;
}

/** A link to a file that exists, since an agent may read it. */
export async function linkSample(environment: TargetEnvironment): Promise<Sample> {
  const [name, text] = [`${marker('note')}.txt`, marker('linked')];
  const path = `${environment.paths.workspace}/${name}`;
  await environment.files.write(path, `${text}\n`);
  const block = { type: 'resource_link', name: 'note', uri: pathToFileURL(path).href } as const;
  return { name: 'a resource link', block, texts: [name, text] };
}

/** As from an editor's unsaved buffer: the file on the disk has other content. */
async function embeddedSample(environment: TargetEnvironment): Promise<Sample> {
  const path = `${environment.paths.workspace}/draft.txt`;
  await environment.files.write(path, 'This is what was last saved.\n');
  const text = marker('embedded');
  const resource = { uri: pathToFileURL(path).href, mimeType: 'text/plain', text: `${text}\n` };
  return { name: 'embeddedContext', block: { type: 'resource', resource }, texts: [text] };
}

function mediaSample(type: 'image' | 'audio', mimeType: string, data: string): Sample {
  return { name: type, block: { type, mimeType, data }, texts: [], data, medium: `${type}/` };
}

export const RICH_CONTENT: { capability: Capability; sample(environment: TargetEnvironment): Promise<Sample> }[] = [
  { capability: 'embeddedContext', sample: embeddedSample },
  { capability: 'image', sample: async () => mediaSample('image', 'image/png', PNG) },
  { capability: 'audio', sample: async () => mediaSample('audio', 'audio/wav', wav()) },
];
