import { type JsonObject, objectAt, objectsIn, stringOf } from '../../../base/json.ts';
import type { ModelMessage } from '../../../config/model-script.ts';
import {
  type Api,
  argumentsOf,
  namedEvent,
  offeredTool,
  type Reply,
  roleOf,
  type SentCall,
  systemPrompt,
  TOKENS,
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
const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output };

/** Anthropic Messages. */
export const messages: Api = {
  name: 'messages',
  path: /\/messages\/?$/,

  parse: (body) => ({
    model: stringOf(body.model),
    stream: body.stream === true,
    tools: objectsIn(body.tools).flatMap((tool) => offeredTool(tool, tool.input_schema)),
    messages: [...systemPrompt(textOf(body.system)), ...messagesOf(objectsIn(body.messages))],
    outputSchema: objectAt(body, 'output_config', 'format', 'schema') ?? objectAt(body, 'output_format', 'schema'),
  }),

  open(reply) {
    const start = namedEvent('message_start', { message: { ...envelope(reply), content: [], stop_reason: null } });
    return reply.text ? start + blockStart(0, { type: 'text', text: '' }) : start;
  },

  piece: (_reply, text) => namedEvent('content_block_delta', { index: 0, delta: { type: 'text_delta', text } }),

  finish(reply) {
    return [
      reply.text ? namedEvent('content_block_stop', { index: 0 }) : '',
      reply.call ? callEvents(reply.text ? 1 : 0, reply.call) : '',
      namedEvent('message_delta', { delta: { stop_reason: stopReason(reply), stop_sequence: null }, usage }),
      namedEvent('message_stop'),
    ].join('');
  },

  whole(reply) {
    const { text, call } = reply;
    const content = [...(text ? [{ type: 'text', text }] : []), ...(call ? [toolUse(call)] : [])];
    return { ...envelope(reply), content, stop_reason: stopReason(reply) };
  },

  error: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error'), message },
  }),
};

/** Tool results travel inside a user message, ahead of its own text. */
function messagesOf(list: JsonObject[]): ModelMessage[] {
  const uses = list.flatMap((message) => objectsIn(message.content)).filter((block) => block.type === 'tool_use');
  const names = new Map(uses.map((use) => [use.id, stringOf(use.name)]));
  return list.flatMap((message) => {
    const results = objectsIn(message.content)
      .filter((block) => block.type === 'tool_result')
      .map(({ content, tool_use_id: id }): ModelMessage => {
        const call = { id: stringOf(id), name: names.get(id) ?? '' };
        return { role: 'tool', text: textOf(content), ...attachmentsOf(content), call };
      });
    const own = { role: roleOf(message.role), text: textOf(message.content), ...attachmentsOf(message.content) };
    return own.text || own.attachments ? [...results, own] : results;
  });
}

function envelope({ id, request }: Reply): JsonObject {
  return { id: `msg_${id}`, type: 'message', role: 'assistant', model: request.model, stop_sequence: null, usage };
}

function stopReason(reply: Reply): string {
  return reply.call ? 'tool_use' : 'end_turn';
}

function toolUse(call: SentCall): JsonObject {
  return { type: 'tool_use', id: call.id, name: call.name, input: argumentsOf(call) };
}

function blockStart(index: number, content_block: JsonObject): string {
  return namedEvent('content_block_start', { index, content_block });
}

function callEvents(index: number, call: SentCall): string {
  const delta = { type: 'input_json_delta', partial_json: JSON.stringify(argumentsOf(call)) };
  return (
    blockStart(index, { ...toolUse(call), input: {} }) +
    namedEvent('content_block_delta', { index, delta }) +
    namedEvent('content_block_stop', { index })
  );
}
