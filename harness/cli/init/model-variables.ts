// The variables that lead an agent to the scripted model, with `{url}` and `{key}` standing for its address and key.

import { UsageError } from '../../base/errors.ts';
import type { Adapter, ScriptedWorld } from '../../config/adapter.ts';
import type { ModelApi } from '../../config/model-script.ts';
import { literal } from './source-text.ts';

export type ModelVariables = Record<string, string>;

const PLACEHOLDER = /\{(url|key)\}/g;
const FAMILIES: Record<ModelApi, RegExp> = {
  chat: /OPENAI/,
  responses: /OPENAI/,
  messages: /ANTHROPIC/,
  gemini: /GEMINI/,
};

export function variablesOf(generic: Adapter): ModelVariables {
  return generic.scripted?.({ url: '{url}', key: '{key}' } as ScriptedWorld).env ?? {};
}

/** Those of the generic adapter's variables that belong to the provider of this API. */
export function familyOf(api: ModelApi, variables: ModelVariables): ModelVariables {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => FAMILIES[api].test(name)));
}

/** The key variables that are named after one of these hosts. */
export function keysFor(hosts: readonly string[], variables: ModelVariables): ModelVariables {
  const letters = hosts.join(' ').replaceAll('.', '').replaceAll('google', 'google gemini').toUpperCase();
  const isNamed = (name: string): boolean => letters.includes(name.replace(/_.*/, ''));
  return Object.fromEntries(Object.entries(variables).filter(([name, value]) => value === '{key}' && isNamed(name)));
}

export function parseVariables(assignments: readonly string[]): ModelVariables {
  return Object.fromEntries(
    assignments.map((assignment, index) => {
      const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(assignment) ?? [];
      if (name && value !== undefined) return [name, value];
      throw new UsageError(`--env number ${index + 1} is not NAME=VALUE. Write it like --env 'MY_BASE_URL={url}/v1'.`);
    }),
  );
}

export function scriptedWith(variables: ModelVariables): NonNullable<Adapter['scripted']> {
  return (world) => {
    const fill = (value: string): string => value.replace(PLACEHOLDER, (_, name: 'url' | 'key') => world[name]);
    return { env: Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, fill(value)])) };
  };
}

/** The source of an expression that gives this value, where `url` and `key` are in scope. */
export function expressionFor(value: string): string {
  if (value.search(PLACEHOLDER) < 0) return literal(value);
  if (/^\{(url|key)\}$/.test(value)) return value.slice(1, -1);
  const text = literal(value).slice(1, -1).replace(/[`$]/g, '\\$&');
  return `\`${text.replace(PLACEHOLDER, '$$$&')}\``;
}
