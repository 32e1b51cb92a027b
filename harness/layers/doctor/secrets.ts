import type { Environment } from '../../base/user-paths.ts';
import { secretArguments, secretsIn, secretsInText } from '../../evidence/named-secrets.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import type { Program } from './environment.ts';

/** Teaches the redactor the values that a text itself calls secret. */
export function maskAssignments(text: string, redactor: Redactor, harmless?: string): void {
  for (const value of new Set(secretsInText(text))) if (value !== harmless) redactor.add(value);
}

/** Also those that are not passed on: a CLI can read them from a file, or from another process. */
export function maskVariables(env: Environment, redactor: Redactor): void {
  for (const value of secretsIn(env)) redactor.add(value);
}

/** What an adapter itself puts in a command's arguments or variables. */
export function maskProgram({ command, env }: Program, redactor: Redactor): void {
  for (const value of [...secretArguments(command), ...secretsIn(env)]) redactor.add(value);
}
