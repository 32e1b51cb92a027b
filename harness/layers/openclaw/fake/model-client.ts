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

/** One streamed Chat Completions request. It takes a tool call only whole, as the scripted model sends it. */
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
  for await (const line of createInterface({ input: response })) {
    const delta = at(listAt(parseFrame(line.replace(/^data: /, '')), 'choices')[0], 'delta');
    const piece = stringAt(delta, 'content');
    reply.text += piece ?? '';
    if (piece) onText(piece);
    const [call] = listAt(delta, 'tool_calls');
    if (!call) continue;
    const [id = '', name = ''] = [stringAt(call, 'id'), stringAt(call, 'function', 'name')];
    reply.call = { id, name, arguments: JSON.parse(stringAt(call, 'function', 'arguments') ?? '{}') };
  }
  return reply;
}
