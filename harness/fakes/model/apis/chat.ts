import { at, type JsonObject, objectAt, objectsIn, stringOf } from '../../../base/json.ts';
import type { ModelMessage } from '../../../config/model-script.ts';
import {
  type Api,
  argumentsOf,
  dataEvent,
  offeredTool,
  type Reply,
  roleOf,
  type SentCall,
  TOKENS,
  textOf,
} from './api.ts';
import { attachmentsOf } from './attachments.ts';
import { openaiError } from './openai-error.ts';

const usage = { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output, total_tokens: TOKENS.total };

/** OpenAI Chat Completions. */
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

  open: (reply) => chunk(reply, { role: 'assistant', content: '' }),
  piece: (reply, content) => chunk(reply, { content }),

  finish(reply) {
    const wantsUsage = at(reply.request.body, 'stream_options', 'include_usage') === true;
    return [
      reply.call ? chunk(reply, { tool_calls: [{ index: 0, ...toolCall(reply.call) }] }) : '',
      chunk(reply, {}, finishReason(reply)),
      wantsUsage ? dataEvent({ ...envelope(reply, 'chat.completion.chunk'), choices: [], usage }) : '',
      'data: [DONE]\n\n',
    ].join('');
  },

  whole(reply) {
    const { text, call } = reply;
    const message = { role: 'assistant', content: call && !text ? null : text, tool_calls: call && [toolCall(call)] };
    const choices = [{ index: 0, message, finish_reason: finishReason(reply) }];
    return { ...envelope(reply, 'chat.completion'), choices, usage };
  },

  error: openaiError,
};

function messagesOf(messages: JsonObject[]): ModelMessage[] {
  const calls = messages.flatMap((message) => objectsIn(message.tool_calls));
  const names = new Map(calls.map((call) => [call.id, stringOf(at(call, 'function', 'name'))]));
  return messages.map(({ role, content, tool_call_id: id }) =>
    role === 'tool'
      ? {
          role,
          text: textOf(content),
          ...attachmentsOf(content),
          call: { id: stringOf(id), name: names.get(id) ?? '' },
        }
      : { role: roleOf(role), text: textOf(content), ...attachmentsOf(content) },
  );
}

function envelope(reply: Reply, object: string): JsonObject {
  return { id: `chatcmpl-${reply.id}`, object, created: Math.floor(Date.now() / 1000), model: reply.request.model };
}

function chunk(reply: Reply, delta: JsonObject, finish_reason: string | null = null): string {
  return dataEvent({ ...envelope(reply, 'chat.completion.chunk'), choices: [{ index: 0, delta, finish_reason }] });
}

function finishReason(reply: Reply): string {
  return reply.call ? 'tool_calls' : 'stop';
}

function toolCall(call: SentCall): JsonObject {
  return { id: call.id, type: 'function', function: { name: call.name, arguments: JSON.stringify(argumentsOf(call)) } };
}
