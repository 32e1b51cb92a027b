import { at, isObject, type JsonObject, objectAt, objectsIn, stringOf } from '../../../base/json.ts';
import type { ModelMessage } from '../../../config/model-script.ts';
import {
  type Api,
  argumentsOf,
  dataEvent,
  hasContent,
  offeredTool,
  type Part,
  pastCall,
  type Reply,
  replyFields,
  roleOf,
  SIGNATURE,
  systemPrompt,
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
const FINISH_REASONS = { stop: 'STOP', calls: 'STOP', length: 'MAX_TOKENS', filter: 'SAFETY' };
const TOO_LONG = 'The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).';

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

  events(reply) {
    const chunk = (part: Part): string => dataEvent(envelope(reply, { content: contentOf(reply, [part]) }));
    // A call that ends the reply comes in the chunk that has the finish reason.
    const closing = reply.parts.slice(-1).filter(({ kind }) => kind === 'call');
    return {
      open: () => '',
      start: () => '',
      piece: (part, _index, text) => (part.kind === 'call' ? '' : chunk({ ...part, text })),
      end: (part) => (part.kind === 'call' && !closing.includes(part) ? chunk(part) : ''),
      finish: () => dataEvent(last(reply, closing)),
    };
  },

  // It sends a call whole.
  argumentText: () => '',
  // Without `alt=sse`, the streaming route answers a JSON array.
  whole: (reply) => (isStreamRoute(reply.url) ? [last(reply, reply.parts)] : last(reply, reply.parts)),
  error,
  contextTooLong: (_reply, message = TOO_LONG) => Response.json(error(400, message), { status: 400 }),
};

function error(code: number, message: string): JsonObject {
  return { error: { code, message, status: STATUSES[code] ?? (code >= 500 ? 'INTERNAL' : 'INVALID_ARGUMENT') } };
}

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
      const mark = at(response, 'error') ? { isError: true } : {};
      return { role: 'tool', text: resultText(response), ...attachmentsOf(media), call, ...mark };
    });
  const calls = parts
    .map((part) => part.functionCall ?? part.function_call)
    .filter(isObject)
    .map(({ id, name, args }) => pastCall(id, name, args));
  // A client may keep each streamed piece of a reply as a part of its own.
  const joined = (isThought: boolean): string =>
    parts.map((part) => (Boolean(part.thought) === isThought ? stringOf(part.text) : '')).join('');
  const role = roleOf(content.role);
  const text = role === 'assistant' ? joined(false) : textOf(parts);
  const own = { role, text, ...attachmentsOf(parts), ...replyFields(joined(true), calls) };
  return hasContent(own) ? [...results, own] : results;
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

function contentOf(reply: Reply, parts: readonly Part[]): JsonObject {
  const hasReasoned = reply.parts.some(({ kind }) => kind === 'reasoning');
  const signed = hasReasoned && reply.parts.find(({ kind }) => kind === 'call');
  const sent = parts.map((part) => {
    if (part.kind !== 'call') return { text: part.text, ...(part.kind === 'reasoning' && { thought: true }) };
    const functionCall = { id: part.call.id, name: part.call.name, args: argumentsOf(part.call) };
    return { functionCall, ...(part === signed && { thoughtSignature: SIGNATURE }) };
  });
  return { role: 'model', parts: sent.length > 0 ? sent : [{ text: '' }] };
}

function last(reply: Reply, parts: readonly Part[]): JsonObject {
  const { input, output, cached, reasoning } = reply.usage;
  const isBlocked = reply.finish === 'filter' && parts.length === 0;
  const candidate = {
    content: isBlocked ? undefined : contentOf(reply, parts),
    finishReason: FINISH_REASONS[reply.finish],
  };
  const usageMetadata = {
    promptTokenCount: input,
    cachedContentTokenCount: cached || undefined,
    candidatesTokenCount: output - reasoning,
    thoughtsTokenCount: reasoning || undefined,
    totalTokenCount: input + output,
  };
  return { ...envelope(reply, candidate), usageMetadata };
}
