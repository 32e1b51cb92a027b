import { findBakedCredentials } from '../../evidence/baked-credentials.ts';
import { secretArguments, secretsIn } from '../../evidence/named-secrets.ts';
import type { ContainerSpec } from './objects.ts';

export function secretsInVariables(variables: Record<string, string | undefined>): string[] {
  const env = Object.fromEntries(Object.entries(variables).map(([name, value = '']) => [name, value]));
  return [...secretsIn(env), ...findBakedCredentials({ env }).map(({ value }) => value)];
}

/** Those of its options, and of `env NAME=value`. */
export function secretsInCommand(words: string[]): string[] {
  return [...secretArguments(words), ...secretsInVariables({ command: words.join(' ') })];
}

/** What the manifest itself spells out. */
export function secretsInSpec({ env = [], command = [], args = [] }: ContainerSpec): string[] {
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  return [...secretsInVariables(variables), ...secretsInCommand([...command, ...args])];
}
