import { type JsonObject, objectAt, objectsIn, stringOf } from '../../../base/json.ts';
import type { ModelMessage, OfferedTool } from '../../../config/model-script.ts';
import {
  type Api,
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
import { openaiError } from './openai-error.ts';

/** OpenAI Responses. */
export const responses: Api = {
  name: 'responses',
  path: /\/responses\/?$/,

  parse(body) {
    const items = typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : objectsIn(body.input);
    const extraTools = items.filter((item) => item.type === 'additional_tools');
    return {
      model: stringOf(body.model),
      stream: body.stream === true,
      tools: [body, ...extraTools].flatMap((holder) => objectsIn(holder.tools)).flatMap(toolsOf),
      messages: [...systemPrompt(textOf(body.instructions)), ...messagesOf(items)],
      outputSchema: objectAt(body, 'text', 'format', 'schema'),
    };
  },

  open(reply) {
    const created = event('created', { response: { ...envelope(reply), status: 'in_progress', output: [] } });
    if (!reply.text) return created;
    const item = { ...messageItem(reply), status: 'in_progress', content: [] };
    return (
      created +
      event('output_item.added', { output_index: 0, item }) +
      event('content_part.added', { ...textPosition(reply), part: textPart('') })
    );
  },

  piece: (reply, delta) => event('output_text.delta', { ...textPosition(reply), delta, logprobs: [] }),

  finish(reply) {
    const events = reply.text ? textEnd(reply) : [];
    if (reply.call) events.push(...callEvents(reply, reply.call));
    return [...events, event('completed', { response: completed(reply) })].join('');
  },

  whole: completed,
  error: openaiError,
};

/** The id by which a later request may refer to this reply, instead of sending the conversation again. */
export function responseId(reply: Reply): string {
  return `resp_${reply.id}`;
}

function toolsOf(tool: JsonObject): OfferedTool[] {
  if (tool.type !== 'namespace') return offeredTool(tool, tool.parameters);
  return objectsIn(tool.tools)
    .flatMap((inner) => offeredTool(inner, inner.parameters))
    .map((inner) => ({ ...inner, namespace: stringOf(tool.name) }));
}

function messagesOf(items: JsonObject[]): ModelMessage[] {
  const names = new Map(items.filter((item) => item.name).map((item) => [item.call_id, stringOf(item.name)]));
  return items.flatMap((item): ModelMessage[] => {
    if (stringOf(item.type).endsWith('_call_output')) {
      const call = { id: stringOf(item.call_id), name: names.get(item.call_id) ?? '' };
      return [{ role: 'tool', text: textOf(item.output), ...attachmentsOf(item.output), call }];
    }
    if (!item.role || !('content' in item)) return [];
    return [{ role: roleOf(item.role), text: textOf(item.content), ...attachmentsOf(item.content) }];
  });
}

let sequenceNumber = 0;

function event(name: string, fields: JsonObject): string {
  return namedEvent(`response.${name}`, { sequence_number: sequenceNumber++, ...fields });
}

function envelope(reply: Reply): JsonObject {
  const created_at = Math.floor(Date.now() / 1000);
  return { id: responseId(reply), object: 'response', created_at, model: reply.request.model, error: null };
}

function completed(reply: Reply): JsonObject {
  return {
    ...envelope(reply),
    status: 'completed',
    incomplete_details: null,
    output: [...(reply.text ? [messageItem(reply)] : []), ...(reply.call ? [callItem(reply, reply.call)] : [])],
    usage: {
      input_tokens: TOKENS.input,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: TOKENS.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: TOKENS.total,
    },
  };
}

function textPosition(reply: Reply): JsonObject {
  return { item_id: `msg_${reply.id}`, output_index: 0, content_index: 0 };
}

function textPart(text: string): JsonObject {
  return { type: 'output_text', text, annotations: [] };
}

function messageItem({ id, text }: Reply): JsonObject {
  return { type: 'message', id: `msg_${id}`, status: 'completed', role: 'assistant', content: [textPart(text)] };
}

function textEnd(reply: Reply): string[] {
  return [
    event('output_text.done', { ...textPosition(reply), text: reply.text, logprobs: [] }),
    event('content_part.done', { ...textPosition(reply), part: textPart(reply.text) }),
    event('output_item.done', { output_index: 0, item: messageItem(reply) }),
  ];
}

function callItem(reply: Reply, { id, name, input }: SentCall): JsonObject {
  const namespace = reply.request.tools.find((tool) => tool.name === name)?.namespace;
  const shared = { status: 'completed', call_id: id, name, namespace };
  return typeof input === 'string'
    ? { type: 'custom_tool_call', id: `ctc_${reply.id}`, ...shared, input }
    : { type: 'function_call', id: `fc_${reply.id}`, ...shared, arguments: JSON.stringify(input) };
}

function callEvents(reply: Reply, call: SentCall): string[] {
  const item = callItem(reply, call);
  const output_index = reply.text ? 1 : 0;
  const field = typeof call.input === 'string' ? 'input' : 'arguments';
  const stream = `${item.type}_${field}`;
  return [
    event('output_item.added', { output_index, item: { ...item, status: 'in_progress', [field]: '' } }),
    event(`${stream}.delta`, { output_index, item_id: item.id, delta: item[field] }),
    event(`${stream}.done`, { output_index, item_id: item.id, [field]: item[field] }),
    event('output_item.done', { output_index, item }),
  ];
}
