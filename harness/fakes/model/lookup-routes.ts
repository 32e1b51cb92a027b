import { http } from 'msw/core/http';
import type { JsonObject } from '../../base/json.ts';
import { TOKENS } from './apis/api.ts';

const LISTED_MODELS = ['canary-model', 'canary-model-2'];

/** Model lists and token counts. They hold no state, so every scripted model shares them. */
export const lookupRoutes = [
  http.post(/\/(?:messages\/count_tokens|responses\/input_tokens)$/, () =>
    Response.json({ input_tokens: TOKENS.input }),
  ),
  http.post(/:countTokens$/, () => Response.json({ totalTokens: TOKENS.input })),
  http.get(/\/models(?:\/.*)?$/, ({ request }) => {
    const id = /\/models\/(.+)$/.exec(new URL(request.url).pathname)?.[1];
    if (isGemini(request)) return Response.json(id ? geminiModel(id) : { models: LISTED_MODELS.map(geminiModel) });
    if (id) return Response.json(model(id));
    const page = { has_more: false, first_id: LISTED_MODELS[0], last_id: LISTED_MODELS.at(-1) };
    return Response.json({ object: 'list', data: LISTED_MODELS.map(model), ...page });
  }),
];

function isGemini(request: Request): boolean {
  return request.headers.has('x-goog-api-key') || /\/v1(?:alpha|beta)\/models|[?&]key=/.test(request.url);
}

/** OpenAI and Anthropic share the route, so this has the fields of both. */
function model(id: string): JsonObject {
  const openai = { object: 'model', created: 0, owned_by: 'canary' };
  return { id, ...openai, type: 'model', display_name: id, created_at: '1970-01-01T00:00:00Z' };
}

function geminiModel(id: string): JsonObject {
  return {
    name: `models/${id}`,
    displayName: id,
    inputTokenLimit: 1_000_000,
    outputTokenLimit: 65_536,
    supportedGenerationMethods: ['generateContent', 'countTokens'],
  };
}
