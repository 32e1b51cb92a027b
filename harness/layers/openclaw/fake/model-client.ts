import { type IncomingMessage, request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { at, type JsonObject, listAt, stringAt } from '../../../base/json.ts';
import { parseFrame } from '../protocol.ts';

export interface ModelCall {
  id: string;
  name: string;
  arguments: JsonObject;
}

export interface ModelReply {
  text: string;
  call?: ModelCall;
}

/** One streamed Chat Completions request. Of several tool calls, it takes the first. */
export async function askModel(
  baseUrl: string,
  body: JsonObject,
  onText: (piece: string) => void,
  signal?: AbortSignal,
): Promise<ModelReply> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method: 'POST', headers: { 'content-type': 'application/json' }, agent: false, signal };
    request(`${baseUrl}/chat/completions`, options, resolve)
      .on('error', reject)
      .end(JSON.stringify({ model: 'scripted', stream: true, ...body }));
  });
  if (response.statusCode !== 200)
    throw new Error(`LLM request failed: ${response.statusCode} ${await text(response)}`);
  const reply: ModelReply = { text: '' };
  const callPieces: unknown[] = [];
  for await (const line of createInterface({ input: response })) {
    const delta = at(listAt(parseFrame(line.replace(/^data: /, '')), 'choices')[0], 'delta');
    const piece = stringAt(delta, 'content');
    reply.text += piece ?? '';
    if (piece) onText(piece);
    callPieces.push(...listAt(delta, 'tool_calls').filter((call) => !at(call, 'index')));
  }
  if (callPieces.length === 0) return reply;
  const joined = (...path: string[]): string => callPieces.map((call) => stringAt(call, ...path) ?? '').join('');
  const given = JSON.parse(joined('function', 'arguments') || '{}');
  return { ...reply, call: { id: joined('id'), name: joined('function', 'name'), arguments: given } };
}
