// The replies of the OpenAI Responses API: one output item for each part.
import type { JsonObject } from '../../../base/json.ts';
import type { ToolCall } from '../../../config/model-script.ts';
import { type EventWriter, namedEvent, type Part, type Reply, type SentCall, SIGNATURE } from './api.ts';

/** A tool with a type and items of its own, and no name. It is offered to scripts under this one. */
export const TOOL_SEARCH = 'tool_search';

const INCOMPLETE_REASONS: Partial<Record<Reply['finish'], string>> = {
  length: 'max_output_tokens',
  filter: 'content_filter',
};

/** The id by which a later request may refer to this reply, instead of sending the conversation again. */
export function responseId(reply: Reply): string {
  return `resp_${reply.id}`;
}

export function argumentText({ input, json }: ToolCall): string {
  return typeof input === 'string' ? input : (json ?? JSON.stringify(input));
}

export function finished(reply: Reply): JsonObject {
  const { input, output, cached, reasoning } = reply.usage;
  const reason = INCOMPLETE_REASONS[reply.finish];
  return {
    ...envelope(reply),
    status: reason ? 'incomplete' : 'completed',
    incomplete_details: reason ? { reason } : null,
    output: reply.parts.map((part, index) => itemOf(reply, part, index)),
    usage: {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: reasoning },
      total_tokens: input + output,
    },
  };
}

/** The SDK's types have the error's fields in the event itself, and its code reads them from `error`. */
export function failedEvents(reply: Reply, error: Record<string, string>): string {
  const response = { ...envelope(reply), status: 'failed', error: { code: error.code, message: error.message } };
  return (
    responseEvents(reply).open() +
    namedEvent('error', { sequence_number: 2, ...error, type: 'error', error }) +
    namedEvent('response.failed', { sequence_number: 3, response })
  );
}

export function responseEvents(reply: Reply): EventWriter {
  let sequenceNumber = 0;
  const event = (name: string, fields: JsonObject): string =>
    namedEvent(`response.${name}`, { sequence_number: sequenceNumber++, ...fields });
  const position = (part: Part, index: number): JsonObject => ({
    item_id: itemId(reply, part, index),
    output_index: index,
    ...(part.kind === 'text' && { content_index: 0 }),
    ...(part.kind === 'reasoning' && { summary_index: 0 }),
  });
  /** The start of the names of a part's events. A tool search has none between its item's. */
  const streamOf = (part: Part): string | undefined => {
    if (part.kind !== 'call') return part.kind === 'text' ? 'output_text' : 'reasoning_summary_text';
    if (isSearch(reply, part.call)) return undefined;
    return typeof part.call.input === 'string' ? 'custom_tool_call_input' : 'function_call_arguments';
  };
  const partEvent = (part: Part, index: number, stage: 'added' | 'done'): string => {
    if (part.kind === 'call') return '';
    const name = part.kind === 'text' ? 'content_part' : 'reasoning_summary_part';
    const content = contentOf(part.kind, stage === 'done' ? part.text : '');
    return event(`${name}.${stage}`, { ...position(part, index), part: content });
  };

  return {
    open() {
      const response = { ...envelope(reply), status: 'in_progress' };
      return event('created', { response }) + event('in_progress', { response });
    },
    start(part, index) {
      const blank = part.kind === 'call' ? streamOf(part) && { [fieldOf(part.call)]: '' } : BLANKS[part.kind];
      const item = { ...itemOf(reply, part, index), status: 'in_progress', ...blank };
      return event('output_item.added', { output_index: index, item }) + partEvent(part, index, 'added');
    },
    piece(part, index, delta) {
      const stream = streamOf(part);
      return stream ? event(`${stream}.delta`, { ...position(part, index), delta, ...logprobs(part) }) : '';
    },
    end(part, index) {
      const stream = streamOf(part);
      const all =
        part.kind === 'call'
          ? { name: part.call.name, [fieldOf(part.call)]: argumentText(part.call) }
          : { text: part.text, ...logprobs(part) };
      return (
        (stream ? event(`${stream}.done`, { ...position(part, index), ...all }) : '') +
        partEvent(part, index, 'done') +
        event('output_item.done', { output_index: index, item: itemOf(reply, part, index) })
      );
    },
    finish() {
      const response = finished(reply);
      return event(String(response.status), { response });
    },
  };
}

const BLANKS = { text: { content: [] }, reasoning: { summary: [] } };

function envelope(reply: Reply): JsonObject {
  const created_at = Math.floor(Date.now() / 1000);
  return { id: responseId(reply), object: 'response', created_at, model: reply.request.model, error: null, output: [] };
}

function logprobs({ kind }: Part): JsonObject {
  return kind === 'text' ? { logprobs: [] } : {};
}

function contentOf(kind: 'text' | 'reasoning', text: string): JsonObject {
  return kind === 'text' ? { type: 'output_text', text, annotations: [] } : { type: 'summary_text', text };
}

function fieldOf({ input }: ToolCall): string {
  return typeof input === 'string' ? 'input' : 'arguments';
}

/** An agent may also have a plain function of that name. */
function isSearch({ request }: Reply, { name }: ToolCall): boolean {
  return name === TOOL_SEARCH && JSON.stringify(request.body).includes(`"type":"${TOOL_SEARCH}"`);
}

function itemId(reply: Reply, part: Part, index: number): string {
  const callPrefix = part.kind === 'call' && typeof part.call.input === 'string' ? 'ctc' : 'fc';
  return `${{ text: 'msg', reasoning: 'rs', call: callPrefix }[part.kind]}_${reply.id}${index}`;
}

function itemOf(reply: Reply, part: Part, index: number): JsonObject {
  const id = itemId(reply, part, index);
  const isCutShort = reply.finish in INCOMPLETE_REASONS && index === reply.parts.length - 1;
  const status = isCutShort ? 'incomplete' : 'completed';
  if (part.kind === 'call') return { id, status, ...callFields(reply, part.call) };
  const content = [contentOf(part.kind, part.text)];
  if (part.kind === 'text') return { type: 'message', id, status, role: 'assistant', content };
  return { type: 'reasoning', id, summary: content, encrypted_content: SIGNATURE };
}

function callFields(reply: Reply, call: SentCall): JsonObject {
  const { id: call_id, name, input } = call;
  if (isSearch(reply, call)) return { type: 'tool_search_call', call_id, execution: 'client', arguments: input };
  const namespace = call.namespace ?? reply.request.tools.find((tool) => tool.name === name)?.namespace;
  const type = typeof input === 'string' ? 'custom_tool_call' : 'function_call';
  return { type, call_id, name, namespace, [fieldOf(call)]: argumentText(call) };
}
