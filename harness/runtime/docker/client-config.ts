import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Environment, homeOf } from '../../base/user-paths.ts';

/** Where the `docker` command keeps its contexts and logins. */
export function dockerFolder(env: Environment): string {
  return env.DOCKER_CONFIG || join(homeOf(env), '.docker');
}

/** A JSON file of an engine's client. Undefined when there is none that can be read, as the client then goes on too. */
export function readClientConfig<T>(...path: string[]): T | undefined {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(join(...path))));
  } catch {
    return undefined;
  }
}
