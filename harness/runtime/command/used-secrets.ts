import type { Environment } from '../../base/user-paths.ts';
import { MIN_PART_LENGTH } from '../../evidence/known-values.ts';
import { isSecretName } from '../../evidence/secret-names.ts';

/**
 * The values of the secret variables that a command takes in, wherever it puts them: by `$NAME`, or already expanded by
 * the user's shell. A short value is not looked for, since a password such as `runner` is part of many a path.
 */
export function secretsUsedBy(written: string | readonly string[], env: Environment): string[] {
  const text = [written].flat().join(' ');
  const named = new Set(text.match(/(?<=\$\{?)\w+/g));
  return Object.entries(env).flatMap(([name, value]) => {
    if (!value || !isSecretName(name)) return [];
    return named.has(name) || (value.length >= MIN_PART_LENGTH && text.includes(value)) ? value : [];
  });
}
