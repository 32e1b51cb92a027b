import { at, type JsonObject, objectAt, objectsIn, stringOf } from '../../../base/json.ts';
import type { ModelMessage, ModelRequest } from '../../../config/model-script.ts';
import {
  type Api,
  argumentJson,
  callsIn,
  dataEvent,
  offeredTool,
  pastCall,
  type Reply,
  replyFields,
  roleOf,
  type SentCall,
  textIn,
  textOf,
} from './api.ts';
import { attachmentsOf } from './attachments.ts';
import { contextError, openaiError } from './openai-error.ts';

const FINISH_REASONS = { stop: 'stop', calls: 'tool_calls', length: 'length', filter: 'content_filter' };
const TOO_LONG =
  "This model's maximum context length is 128000 tokens. However, your messages resulted in 130000 tokens. Please reduce the length of the messages.";

/** OpenAI Chat Completions. OpenAI sends no reasoning on it, so that goes in `reasoning_content`, as other providers' does. */
export const chat: Api = {
  name: 'chat',
  path: /\/chat\/completions\/?$/,

  parse: (body) => ({
    model: stringOf(body.model),
    stream: body.stream === true,
    tools: objectsIn(body.tools).flatMap((tool) => offeredTool(tool.function, at(tool, 'function', 'parameters'))),
    messages: messagesOf(objectsIn(body.messages)),
    outputSchema: objectAt(body, 'response_format', 'json_schema', 'schema'),
  }),

  events(reply) {
    const callChunk = (index: number, fields: JsonObject): string =>
      chunk(reply, { tool_calls: [{ index: callsIn(reply.parts.slice(0, index)).length, ...fields }] });
    const asMistral = isForMistral(reply.request);
    // Mistral's SDK rejects a piece of a call that has no name.
    const name = asMistral ? { name: '' } : {};
    return {
      open: () => chunk(reply, { role: 'assistant', content: '' }),
      start: (part, index) => (part.kind === 'call' ? callChunk(index, toolCall(part.call, '')) : ''),
      piece(part, index, text) {
        if (part.kind === 'call') return callChunk(index, { function: { ...name, arguments: text } });
        if (part.kind === 'text') return chunk(reply, { content: text });
        const thinking = { type: 'thinking', thinking: [{ type: 'text', text }] };
        return chunk(reply, asMistral ? { content: [thinking] } : { reasoning_content: text });
      },
      end: () => '',
      finish() {
        const wantsUsage = at(reply.request.body, 'stream_options', 'include_usage') === true;
        const counts = { ...envelope(reply, 'chat.completion.chunk'), choices: [], usage: usageOf(reply) };
        const last = chunk(reply, {}, FINISH_REASONS[reply.finish], asMistral ? usageOf(reply) : undefined);
        return `${last}${wantsUsage ? dataEvent(counts) : ''}data: [DONE]\n\n`;
      },
    };
  },

  argumentText: argumentJson,

  whole(reply) {
    const text = textIn(reply.parts, 'text');
    const calls = callsIn(reply.parts).map((call) => toolCall(call, argumentJson(call)));
    const message = {
      role: 'assistant',
      content: calls.length > 0 && !text ? null : text,
      reasoning_content: textIn(reply.parts, 'reasoning') || undefined,
      tool_calls: calls.length > 0 ? calls : undefined,
    };
    const choices = [{ index: 0, message, finish_reason: FINISH_REASONS[reply.finish] }];
    return { ...envelope(reply, 'chat.completion'), choices, usage: usageOf(reply) };
  },

  error: openaiError,
  contextTooLong: (_reply, message = TOO_LONG) =>
    Response.json({ error: contextError('messages', message) }, { status: 400 }),
};

/** Mistral streams reasoning as a kind of content, counts tokens unasked, and has no finish reason for a filter. */
export function isForMistral({ headers }: ModelRequest): boolean {
  return headers.host === 'api.mistral.ai';
}

function messagesOf(messages: JsonObject[]): ModelMessage[] {
  const names = new Map(messages.flatMap(callsOf).map(({ id, name }) => [id, name]));
  return messages.map((message) => {
    const content = { text: textOf(message.content), ...attachmentsOf(message.content) };
    const id = stringOf(message.tool_call_id);
    if (message.role === 'tool') return { role: 'tool', ...content, call: { id, name: names.get(id) ?? '' } };
    const reasoning = stringOf(message.reasoning_content ?? message.reasoning);
    return { role: roleOf(message.role), ...content, ...replyFields(reasoning, callsOf(message)) };
  });
}

function callsOf(message: JsonObject): SentCall[] {
  return objectsIn(message.tool_calls).map((call) =>
    pastCall(call.id, at(call, 'function', 'name'), at(call, 'function', 'arguments')),
  );
}

function envelope(reply: Reply, object: string): JsonObject {
  return { id: `chatcmpl-${reply.id}`, object, created: Math.floor(Date.now() / 1000), model: reply.request.model };
}

function chunk(reply: Reply, delta: JsonObject, finish_reason: string | null = null, usage?: JsonObject): string {
  const choices = [{ index: 0, delta, finish_reason }];
  return dataEvent({ ...envelope(reply, 'chat.completion.chunk'), choices, usage });
}

function usageOf({ usage }: Reply): JsonObject {
  return {
    prompt_tokens: usage.input,
    prompt_tokens_details: { cached_tokens: usage.cached },
    completion_tokens: usage.output,
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
    total_tokens: usage.input + usage.output,
  };
}

function toolCall({ id, name }: SentCall, json: string): JsonObject {
  return { id, type: 'function', function: { name, arguments: json } };
}
