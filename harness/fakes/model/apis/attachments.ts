import { isObject, stringOf } from '../../../base/json.ts';
import type { Attachment, ModelMessage } from '../../../config/model-script.ts';

const DATA_URL = /^data:([^;,]*)[^,]*;base64,/;
/** The fields under which the four APIs keep a part's bytes. */
const HOLDERS = ['image_url', 'url', 'input_audio', 'file', 'file_data', 'source', 'inlineData', 'inline_data'];

/** The `attachments` of a message with this content, to be spread into it. */
export function attachmentsOf(content: unknown): Pick<ModelMessage, 'attachments'> {
  const attachments = Array.isArray(content) ? content.filter(isObject).flatMap(attachmentsIn) : [];
  return attachments.length > 0 ? { attachments } : {};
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
  // Anthropic takes a document as plain text too.
  if (typeof data === 'string' && mimeType) {
    return [{ mimeType, data: type === 'text' ? Buffer.from(data).toString('base64') : data }];
  }
  return HOLDERS.flatMap((key) => attachmentsIn(value[key]));
}
