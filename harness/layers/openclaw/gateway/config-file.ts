import { isObject, type JsonObject } from '../../../base/json.ts';
import { NAMES } from './gateway.ts';

/** From the gateway's home. */
export const CONFIG_PATH = '.openclaw/openclaw.json';

/** What points a gateway at the scripted model. */
export function scriptedProvider(origin: string): JsonObject {
  const models = [{ id: 'scripted', name: 'scripted', input: ['text', 'image'] }];
  const provider = { baseUrl: `${origin}/v1`, apiKey: 'made-up-key', api: 'openai-completions', models };
  return { models: { providers: { [NAMES.provider]: provider } }, ...primaryModel(`${NAMES.provider}/scripted`) };
}

export function primaryModel(primary: string): JsonObject {
  return { agents: { defaults: { model: { primary } } } };
}

const NO_TOOLS = { tools: { profile: 'minimal', deny: ['*'] } };

/** The April releases refuse the first form. Later ones migrate the second as they start, which is slow and can fail. */
export const TWO_AGENTS = {
  keyed: { agents: { ownership: 'explicit', entries: { main: {}, [NAMES.secondAgent]: NO_TOOLS } } },
  listed: { agents: { list: [{ id: 'main' }, { id: NAMES.secondAgent, ...NO_TOOLS }] } },
};

/** Objects merge key by key. Any other later value replaces the earlier one. */
export function mergeConfigs(...configs: JsonObject[]): JsonObject {
  const merged: JsonObject = {};
  for (const [key, value] of configs.flatMap(Object.entries)) {
    const earlier = merged[key];
    merged[key] = isObject(earlier) && isObject(value) ? mergeConfigs(earlier, value) : value;
  }
  return merged;
}
