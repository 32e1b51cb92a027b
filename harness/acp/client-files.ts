import { posix } from 'node:path';
import { at, stringAt } from '../base/json.ts';
import type { TargetEnvironment } from '../runtime/runtime.ts';
import { RpcError } from './connection.ts';
import { ERROR_CODES } from './frame.ts';

/** The client's `fs/*` methods. They reach only into the environment, whatever path the agent names. */
export class ClientFiles {
  readonly #environment: TargetEnvironment;

  constructor(environment: TargetEnvironment) {
    this.#environment = environment;
  }

  async read(params: unknown): Promise<{ content: string }> {
    const path = this.#pathOf(params);
    const content = (await this.#environment.files.read(path))?.toString('utf8');
    if (content === undefined) throw new RpcError(ERROR_CODES.notFound, `Resource not found: ${path}`);
    const line = at(params, 'line');
    const limit = at(params, 'limit');
    const first = typeof line === 'number' ? Math.max(line - 1, 0) : 0;
    const lines = content.split(/(?<=\n)/).slice(first, typeof limit === 'number' ? first + limit : undefined);
    return { content: lines.join('') };
  }

  async write(params: unknown): Promise<object> {
    const content = stringAt(params, 'content');
    if (content === undefined) throw new RpcError(ERROR_CODES.invalidParams, '`content` must be a string');
    await this.#environment.files.write(this.#pathOf(params), content);
    return {};
  }

  /** A relative path is a breach that `wire.absolute-paths` reports. It is served, so that nothing else fails. */
  #pathOf(params: unknown): string {
    const { paths } = this.#environment;
    const path = posix.resolve(paths.workspace, stringAt(params, 'path') ?? '/');
    if (Object.values(paths).some((folder) => path.startsWith(`${folder}/`))) return path;
    throw new RpcError(ERROR_CODES.invalidParams, `The client serves only the folders of this session, not ${path}`);
  }
}
