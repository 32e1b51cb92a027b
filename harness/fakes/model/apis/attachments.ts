import { at, isObject, objectsIn, stringOf } from '../../../base/json.ts';
import type { Attachment, ModelMessage } from '../../../config/model-script.ts';

const DATA_URL = /^data:([^;,]*)[^,]*;base64,/;
/** The fields under which the four APIs keep a part's bytes. */
const HOLDERS = ['image_url', 'url', 'input_audio', 'file', 'file_data', 'source', 'inlineData', 'inline_data'];
/** Those that say where the bytes are instead. */
const POINTERS = [...HOLDERS, 'file_url', 'file_id', 'fileData', 'fileUri', 'file_uri'];

/** The `attachments` and the `links` of a message with this content, to be spread into it. */
export function attachmentsOf(content: unknown): Pick<ModelMessage, 'attachments' | 'links'> {
  const parts = objectsIn(content);
  const attachments = parts.flatMap((part) => {
    const name = stringOf(part.filename ?? part.title ?? at(part, 'file', 'filename'));
    return attachmentsIn(part).map((attachment) => ({ ...attachment, ...(name && { name }) }));
  });
  const links = parts.flatMap(linksIn);
  return { ...(attachments.length > 0 && { attachments }), ...(links.length > 0 && { links }) };
}

function linksIn(value: unknown): string[] {
  if (typeof value === 'string') return value && !value.startsWith('data:') ? [value] : [];
  if (!isObject(value) || attachmentsIn(value).length > 0) return [];
  return POINTERS.flatMap((key) => linksIn(value[key]));
}

function attachmentsIn(value: unknown): Attachment[] {
  if (typeof value === 'string') {
    const match = DATA_URL.exec(value);
    return match ? [{ mimeType: match[1] ?? '', data: value.slice(match[0].length) }] : [];
  }
  if (!isObject(value)) return [];
  const { data, format, type } = value;
  const mimeType = stringOf(value.media_type ?? value.mimeType ?? value.mime_type);
  if (typeof data === 'string' && typeof format === 'string') return [{ mimeType: `audio/${format}`, data }];
  // OpenAI takes a file's bytes with no data URL around them too.
  if (typeof value.file_data === 'string' && !value.file_data.startsWith('data:')) {
    return [{ mimeType: 'application/octet-stream', data: value.file_data }];
  }
  // Anthropic takes a document as plain text too.
  if (typeof data === 'string' && mimeType) {
    return [{ mimeType, data: type === 'text' ? Buffer.from(data).toString('base64') : data }];
  }
  return HOLDERS.flatMap((key) => attachmentsIn(value[key]));
}
