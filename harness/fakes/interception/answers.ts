import { type ProviderAnswer, ROUTE } from '../../config/interception.ts';
import type { PlainRequest } from './read-request.ts';

/** What agents ask the large providers about the key and its account. Model lists are the scripted model's. */
const BUILT_IN: Record<string, ProviderAnswer> = {
  'GET openrouter.ai/api/v1/key': { data: { label: 'canary', limit: null, usage: 0, is_free_tier: false } },
  'GET openrouter.ai/api/v1/auth/key': { data: { label: 'canary', limit: null, usage: 0, is_free_tier: false } },
  'GET openrouter.ai/api/v1/credits': { data: { total_credits: 100, total_usage: 0 } },
  'GET api.anthropic.com/api/hello': { message: 'hello' },
};

/** The adapter's answer to a request, or else the built-in one, if there is either. */
export async function answerTo(
  { method, url, headers, body }: PlainRequest,
  own: Record<string, ProviderAnswer> = {},
): Promise<Response | undefined> {
  const answer = [...Object.entries(own), ...Object.entries(BUILT_IN)].find(([route]) =>
    covers(route, method, url),
  )?.[1];
  if (!answer) return undefined;
  const hasBody = body.length > 0 && method !== 'GET' && method !== 'HEAD';
  const value: unknown =
    typeof answer === 'function'
      ? await answer(new Request(url, { method, headers, body: hasBody ? body : null }))
      : answer;
  return value instanceof Response ? value.clone() : Response.json(value);
}

function covers(route: string, method: string, url: URL): boolean {
  const { method: wanted = method, address = '' } = ROUTE.exec(route)?.groups ?? {};
  const slash = address.indexOf('/');
  return (
    wanted.toUpperCase() === method &&
    matches(address.slice(0, slash).toLowerCase(), url.hostname) &&
    matches(address.slice(slash), url.pathname)
  );
}

function matches(pattern: string, text: string): boolean {
  return new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`).test(text);
}
