import { at, isObject, type JsonObject, objectAt, objectsIn, stringOf } from '../../../base/json.ts';
import type { ModelMessage } from '../../../config/model-script.ts';
import {
  type Api,
  argumentsOf,
  dataEvent,
  offeredTool,
  type Reply,
  roleOf,
  systemPrompt,
  TOKENS,
  textOf,
} from './api.ts';
import { attachmentsOf } from './attachments.ts';

const STATUSES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};
const usageMetadata = {
  promptTokenCount: TOKENS.input,
  candidatesTokenCount: TOKENS.output,
  totalTokenCount: TOKENS.total,
};

/** Gemini generateContent. It takes field names in camel case and in snake case. */
export const gemini: Api = {
  name: 'gemini',
  path: /:(?:streamG|g)enerateContent$/,

  parse(body, url) {
    const config = body.generationConfig ?? body.generation_config;
    const system = at(body.systemInstruction ?? body.system_instruction, 'parts');
    return {
      model: /\/models\/(.+):/.exec(url.pathname)?.[1] ?? '',
      stream: isStreamRoute(url) && url.searchParams.get('alt') === 'sse',
      tools: objectsIn(body.tools)
        .flatMap((tool) => objectsIn(tool.functionDeclarations ?? tool.function_declarations))
        .flatMap((tool) =>
          offeredTool(tool, tool.parametersJsonSchema ?? tool.parameters_json_schema ?? tool.parameters),
        ),
      messages: [...systemPrompt(textOf(system)), ...objectsIn(body.contents).flatMap(messagesOf)],
      outputSchema: ['responseJsonSchema', 'responseSchema', 'response_json_schema', 'response_schema']
        .map((key) => objectAt(config, key))
        .find(Boolean),
    };
  },

  open: () => '',
  piece: (reply, text) => dataEvent(envelope(reply, { content: { role: 'model', parts: [{ text }] } })),
  finish: (reply) => dataEvent(last(reply, '')),
  // Without `alt=sse`, the streaming route answers a JSON array.
  whole: (reply) => (isStreamRoute(reply.url) ? [last(reply, reply.text)] : last(reply, reply.text)),

  error: (code, message) => ({
    error: { code, message, status: STATUSES[code] ?? (code >= 500 ? 'INTERNAL' : 'INVALID_ARGUMENT') },
  }),
};

function isStreamRoute(url: URL): boolean {
  return url.pathname.endsWith(':streamGenerateContent');
}

function messagesOf(content: JsonObject): ModelMessage[] {
  const parts = objectsIn(content.parts);
  const results = parts
    .map((part) => part.functionResponse ?? part.function_response)
    .filter(isObject)
    .map(({ id, name, response, parts: media }): ModelMessage => {
      const call = { id: stringOf(id), name: stringOf(name) };
      return { role: 'tool', text: resultText(response), ...attachmentsOf(media), call };
    });
  // A client may keep each streamed piece of a reply as a part of its own.
  const role = roleOf(content.role);
  const text = role === 'assistant' ? parts.map((part) => stringOf(part.text)).join('') : textOf(parts);
  const own = { role, text, ...attachmentsOf(parts) };
  return text || own.attachments ? [...results, own] : results;
}

/** The result is an object of the agent's own design, usually `{ output }` or `{ error }`. */
function resultText(response: unknown): string {
  if (!isObject(response)) return stringOf(response);
  return Object.values(response)
    .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
    .join('\n');
}

function envelope(reply: Reply, candidate: JsonObject): JsonObject {
  return { candidates: [{ ...candidate, index: 0 }], modelVersion: reply.request.model, responseId: reply.id };
}

function last(reply: Reply, text: string): JsonObject {
  const { call } = reply;
  const parts: JsonObject[] = text || !call ? [{ text }] : [];
  if (call) parts.push({ functionCall: { id: call.id, name: call.name, args: argumentsOf(call) } });
  return { ...envelope(reply, { content: { role: 'model', parts }, finishReason: 'STOP' }), usageMetadata };
}
