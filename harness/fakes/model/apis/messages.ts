import { type JsonObject, objectAt, objectsIn, stringOf } from '../../../base/json.ts';
import type { ModelMessage } from '../../../config/model-script.ts';
import { anthropicTool } from './anthropic-tools.ts';
import {
  type Api,
  argumentJson,
  argumentsOf,
  hasContent,
  namedEvent,
  type Part,
  pastCall,
  type Reply,
  replyFields,
  roleOf,
  type SentCall,
  SIGNATURE,
  systemPrompt,
  textOf,
} from './api.ts';
import { attachmentsOf } from './attachments.ts';

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};
const STOP_REASONS = { stop: 'end_turn', calls: 'tool_use', length: 'max_tokens', filter: 'refusal' };
const TOO_LONG = 'prompt is too long: 210000 tokens > 200000 maximum';

/** Anthropic Messages. */
export const messages: Api = {
  name: 'messages',
  path: /\/messages\/?$/,

  parse: (body) => ({
    model: stringOf(body.model),
    stream: body.stream === true,
    tools: objectsIn(body.tools).flatMap(anthropicTool),
    messages: [...systemPrompt(textOf(body.system)), ...messagesOf(objectsIn(body.messages))],
    outputSchema: objectAt(body, 'output_config', 'format', 'schema') ?? objectAt(body, 'output_format', 'schema'),
  }),

  events(reply) {
    const delta = (index: number, fields: JsonObject): string =>
      namedEvent('content_block_delta', { index, delta: fields });
    return {
      open() {
        // The output count is a running total, which the last delta replaces.
        const usage = { ...usageOf(reply), output_tokens: Math.min(1, reply.usage.output) };
        const message = { ...envelope(reply), content: [], stop_reason: null, usage };
        return namedEvent('message_start', { message }) + namedEvent('ping');
      },
      start: (part, index) => namedEvent('content_block_start', { index, content_block: emptyBlock(part) }),
      piece({ kind }, index, text) {
        if (kind === 'call') return delta(index, { type: 'input_json_delta', partial_json: text });
        return delta(
          index,
          kind === 'text' ? { type: 'text_delta', text } : { type: 'thinking_delta', thinking: text },
        );
      },
      end: ({ kind }, index) =>
        (kind === 'reasoning' ? delta(index, { type: 'signature_delta', signature: SIGNATURE }) : '') +
        namedEvent('content_block_stop', { index }),
      finish() {
        const stop = { stop_reason: STOP_REASONS[reply.finish], stop_sequence: null };
        return namedEvent('message_delta', { delta: stop, usage: usageOf(reply) }) + namedEvent('message_stop');
      },
    };
  },

  argumentText: argumentJson,

  whole: (reply) => ({
    ...envelope(reply),
    content: reply.parts.map(block),
    stop_reason: STOP_REASONS[reply.finish],
    usage: usageOf(reply),
  }),

  error,
  contextTooLong: (_reply, message = TOO_LONG) => Response.json(error(400, message), { status: 400 }),
};

function error(status: number, message: string): JsonObject {
  const type = ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error');
  return { type: 'error', error: { type, message } };
}

/** Tool results travel inside a user message, ahead of its own text. */
function messagesOf(list: JsonObject[]): ModelMessage[] {
  const names = new Map(list.flatMap(callsOf).map(({ id, name }) => [id, name]));
  return list.flatMap((message) => {
    const results = blocksOf(message, 'tool_result').map(({ content, tool_use_id, is_error }): ModelMessage => {
      const id = stringOf(tool_use_id);
      const call = { id, name: names.get(id) ?? '' };
      const mark = is_error === true ? { isError: true } : {};
      return { role: 'tool', text: textOf(content), ...attachmentsOf(content), call, ...mark };
    });
    const reasoning = textOf(blocksOf(message, 'thinking').map(({ thinking }) => thinking));
    const own = {
      role: roleOf(message.role),
      text: textOf(message.content),
      ...attachmentsOf(message.content),
      ...replyFields(reasoning, callsOf(message)),
    };
    return hasContent(own) ? [...results, own] : results;
  });
}

function blocksOf(message: JsonObject, type: string): JsonObject[] {
  return objectsIn(message.content).filter((each) => each.type === type);
}

function callsOf(message: JsonObject): SentCall[] {
  return blocksOf(message, 'tool_use').map(({ id, name, input }) => pastCall(id, name, input));
}

function envelope({ id, request }: Reply): JsonObject {
  return { id: `msg_${id}`, type: 'message', role: 'assistant', model: request.model, stop_sequence: null };
}

/** Unlike the other providers, Anthropic leaves cached tokens out of the input count. */
function usageOf({ usage }: Reply): JsonObject {
  return {
    input_tokens: usage.input - usage.cached,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: usage.cached,
    output_tokens: usage.output,
  };
}

function block(part: Part): JsonObject {
  if (part.kind === 'call') {
    return { type: 'tool_use', id: part.call.id, name: part.call.name, input: argumentsOf(part.call) };
  }
  if (part.kind === 'text') return { type: 'text', text: part.text };
  return { type: 'thinking', thinking: part.text, signature: SIGNATURE };
}

function emptyBlock(part: Part): JsonObject {
  if (part.kind === 'call') return { ...block(part), input: {} };
  return part.kind === 'text' ? { type: 'text', text: '' } : { type: 'thinking', thinking: '', signature: '' };
}
