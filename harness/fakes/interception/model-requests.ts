import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isObject } from '../../base/json.ts';
import type { PlainRequest } from './read-request.ts';

/** Not every `/models`: a model hub has such paths too. */
const MODEL_LIST = /^(?:.*\/v\d\w*(?:\/openai)?)?\/models(?:\/|$)/;

/** Whether the body holds a conversation, in any provider's words. The scripted model decides on the path. */
export function isPrompt({ method, body }: PlainRequest): boolean {
  if (method !== 'POST') return false;
  try {
    const json: unknown = JSON.parse(body.toString());
    return holdsConversation(json) || (isObject(json) && Object.values(json).some(holdsConversation));
  } catch {
    return false;
  }
}

function holdsConversation(json: unknown): boolean {
  if (!isObject(json)) return false;
  return Array.isArray(json.messages) || Array.isArray(json.contents) || ('input' in json && 'model' in json);
}

export function asksForModels({ method, url }: PlainRequest): boolean {
  return method === 'GET' && MODEL_LIST.test(url.pathname);
}

/** The only connection that interception opens. Aborting drops it, which is how the model learns of a cancel. */
export async function askModel(
  port: number,
  { method, url, headers, body }: PlainRequest,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const path = url.pathname + url.search;
  const asked = request({ host: '127.0.0.1', port, method, path, headers, signal, agent: false });
  // An error after the response has begun ends that response, where the caller sees it.
  asked.on('error', () => {}).end(body);
  return (await once(asked, 'response'))[0];
}
