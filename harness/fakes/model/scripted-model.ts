import { randomBytes } from 'node:crypto';
import { http } from 'msw/core/http';
import { messageOf } from '../../base/errors.ts';
import { isObject, stringOf } from '../../base/json.ts';
import type { ModelMessage, ModelRequest, ScriptedModel, ScriptedModelOptions } from '../../config/model-script.ts';
import type { Entry } from '../../evidence/transcript.ts';
import { serve } from '../serve.ts';
import { describeAnswer, errorResponse, replyResponse, replyTo } from './answer.ts';
import { type Api, callsIn, replyFields, textIn } from './apis/api.ts';
import { chat } from './apis/chat.ts';
import { gemini } from './apis/gemini.ts';
import { messages } from './apis/messages.ts';
import { responses } from './apis/responses.ts';
import { responseId } from './apis/responses-output.ts';
import { lookupRoutes } from './lookup-routes.ts';
import { RequestRouter } from './request-router.ts';

const APIS: readonly Api[] = [responses, chat, messages, gemini];
const MAX_LOG_LINE = 400;

export async function startScriptedModel(options: ScriptedModelOptions = {}): Promise<ScriptedModel> {
  const router = new RequestRouter(options.dialect ?? {});
  const log = (line: string): Entry | undefined =>
    options.log?.(line.length > MAX_LOG_LINE ? `${line.slice(0, MAX_LOG_LINE)}...` : line);
  /** Conversations by response id, for an agent that leaves its history with the provider. */
  const stored = new Map<string, () => ModelMessage[]>();

  async function respond(api: Api, incoming: Request, url: URL): Promise<Response> {
    const body: unknown = await incoming.json().catch(() => undefined);
    if (!isObject(body)) {
      log(`request ${url.pathname}: the body is not a JSON object`);
      return errorResponse(api, 400, 'The request body must be an uncompressed JSON object.');
    }
    options.logBody?.(JSON.stringify(body));
    // Were this ignored, the next request would come with no history or tools. Refused, the client sends them all.
    if (api === messages && 'thread' in body) {
      log('request messages: refused, because it asks for a thread');
      return errorResponse(api, 400, 'thread: Extra inputs are not permitted');
    }
    const headers = Object.fromEntries(incoming.headers);
    const request: ModelRequest = { api: api.name, headers, body, ...api.parse(body, url) };
    request.messages.unshift(...(stored.get(stringOf(body.previous_response_id))?.() ?? []));

    const { label, answer, turn } = await router.decide(request);
    const size = `${request.messages.length} messages, ${request.tools.length} tools`;
    log(`request ${api.name} ${JSON.stringify(request.model)}, ${size} (${label})`);
    const entry = log(`reply ${describeAnswer(answer)}`);
    if (turn) turn.lastReply = entry;
    if (answer.kind === 'error') return errorResponse(api, answer.status, answer.message);

    const reply = replyTo({ id: randomBytes(12).toString('hex'), request, url }, answer);
    if (api === responses && body.store !== false) {
      stored.set(responseId(reply), () => [
        ...request.messages,
        { role: 'assistant', text: textIn(reply.parts, 'text'), ...replyFields('', callsIn(reply.parts)) },
      ]);
    }
    return replyResponse(api, reply, answer, incoming.signal);
  }

  // One handler for all four, because msw takes a stack trace for each handler that it makes.
  const generate = http.post('*', ({ request }) => {
    const url = new URL(request.url);
    const api = APIS.find(({ path }) => path.test(url.pathname));
    return api && respond(api, request, url);
  });
  const served = await serve([generate, ...lookupRoutes], {
    port: options.port,
    onUnknown: ({ method, url }) => void log(`request ${method} ${new URL(url).pathname}: no such route`),
    onError: (error) => log(`error ${JSON.stringify(messageOf(error))}`),
  });

  return {
    port: served.port,
    requests: router.requests,
    script: (trigger, steps, { approve = true, toolless } = {}) => router.script(trigger, steps, approve, toolless),
    close(): Promise<void> {
      router.close();
      return served.close();
    },
  };
}
