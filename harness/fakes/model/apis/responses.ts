import { type JsonObject, objectAt, objectsIn, stringOf } from '../../../base/json.ts';
import type { ModelMessage, OfferedTool } from '../../../config/model-script.ts';
import { type Api, EVENT_STREAM, offeredTool, pastCall, replyFields, roleOf, systemPrompt, textOf } from './api.ts';
import { attachmentsOf } from './attachments.ts';
import { contextError, openaiError } from './openai-error.ts';
import { argumentText, failedEvents, finished, responseEvents, TOOL_SEARCH } from './responses-output.ts';

const TOO_LONG = 'Your input exceeds the context window of this model. Please adjust your input and try again.';

/** OpenAI Responses. */
export const responses: Api = {
  name: 'responses',
  path: /\/responses\/?$/,

  parse(body) {
    const items = typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : objectsIn(body.input);
    const extraTools = items.filter((item) => item.type === 'additional_tools' || item.type === 'tool_search_output');
    return {
      model: stringOf(body.model),
      stream: body.stream === true,
      tools: [body, ...extraTools].flatMap((holder) => objectsIn(holder.tools)).flatMap(toolsOf),
      messages: [...systemPrompt(textOf(body.instructions)), ...messagesOf(items)],
      outputSchema: objectAt(body, 'text', 'format', 'schema'),
    };
  },

  events: responseEvents,
  argumentText,
  whole: finished,
  error: openaiError,

  // A stream has begun by the time that the provider counts the tokens, so the error comes as an event.
  contextTooLong(reply, message = TOO_LONG) {
    const error = contextError('input', message);
    if (!reply.request.stream) return Response.json({ error }, { status: 400 });
    return new Response(failedEvents(reply, error), { headers: EVENT_STREAM });
  },
};

function toolsOf(tool: JsonObject): OfferedTool[] {
  if (tool.type === TOOL_SEARCH && tool.execution === 'client') {
    return offeredTool({ ...tool, name: TOOL_SEARCH }, tool.parameters);
  }
  if (tool.type !== 'namespace') return offeredTool(tool, tool.parameters);
  return objectsIn(tool.tools)
    .flatMap((inner) => offeredTool(inner, inner.parameters))
    .map((inner) => ({ ...inner, namespace: stringOf(tool.name) }));
}

function messagesOf(items: JsonObject[]): ModelMessage[] {
  const names = new Map(items.filter((item) => item.name).map((item) => [item.call_id, stringOf(item.name)]));
  return items.flatMap((item): ModelMessage[] => {
    const type = stringOf(item.type);
    if (type.endsWith('_output')) {
      const call = { id: stringOf(item.call_id), name: names.get(item.call_id) ?? '' };
      return [{ role: 'tool', text: textOf(item.output), ...attachmentsOf(item.output), call }];
    }
    if (type.endsWith('_call')) {
      const calls = [pastCall(item.call_id, item.name, item.arguments ?? item.input)];
      return [{ role: 'assistant', text: '', calls }];
    }
    if (type === 'reasoning') {
      return [{ role: 'assistant', text: '', ...replyFields(textOf(item.summary) || textOf(item.content), []) }];
    }
    // What one agent says to another. A provider would have encrypted the text, and we have not.
    if (type === 'agent_message') {
      const text = textOf(objectsIn(item.content).map((part) => part.text ?? part.encrypted_content));
      return [{ role: 'user', text }];
    }
    if (!item.role || !('content' in item)) return [];
    return [{ role: roleOf(item.role), text: textOf(item.content), ...attachmentsOf(item.content) }];
  });
}
