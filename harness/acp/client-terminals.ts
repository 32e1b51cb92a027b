import { at, listAt, stringAt } from '../base/json.ts';
import { Capture, drained } from '../runtime/output.ts';
import type { Exit, TargetEnvironment, TargetProcess } from '../runtime/runtime.ts';
import { RpcError } from './connection.ts';
import { ERROR_CODES } from './frame.ts';

const MAX_OUTPUT = 2 ** 20;
const MAX_TERMINALS = 32;

interface Terminal {
  process: TargetProcess;
  output: Capture;
  exit?: Exit;
  finished: Promise<Exit>;
}

/** The client's `terminal/*` methods. Commands run in the agent's own environment. */
export class ClientTerminals {
  readonly #environment: TargetEnvironment;
  readonly #terminals = new Map<unknown, Terminal>();
  #created = 0;
  readonly #awaitingRelease: (() => void)[] = [];

  constructor(environment: TargetEnvironment) {
    this.#environment = environment;
  }

  async create(params: unknown): Promise<{ terminalId: string }> {
    const command = stringAt(params, 'command');
    if (!command) throw new RpcError(ERROR_CODES.invalidParams, '`command` must be a string');
    if (this.#terminals.size >= MAX_TERMINALS) {
      throw new RpcError(ERROR_CODES.internal, `At most ${MAX_TERMINALS} terminals may be open at once`);
    }
    const args = listAt(params, 'args').map(String);
    const env = listAt(params, 'env').map((entry) => [stringAt(entry, 'name'), stringAt(entry, 'value') ?? '']);
    // Editors run a command that comes without arguments in a shell, and agents rely on that.
    const process = await this.#environment.spawn(args.length > 0 ? [command, ...args] : ['sh', '-c', command], {
      env: Object.fromEntries(env),
      cwd: stringAt(params, 'cwd') ?? this.#environment.paths.workspace,
    });
    process.stdin.end();
    const limit = at(params, 'outputByteLimit');
    const terminalId = `terminal-${++this.#created}`;
    this.#terminals.set(
      terminalId,
      watch(process, Math.min(typeof limit === 'number' ? limit : MAX_OUTPUT, MAX_OUTPUT)),
    );
    return { terminalId };
  }

  async output(params: unknown): Promise<object> {
    const { output, exit } = this.#find(params);
    const truncated = output.total > output.bytes.length;
    return { output: String(output), truncated, ...(exit && { exitStatus: statusOf(exit) }) };
  }

  async waitForExit(params: unknown): Promise<object> {
    return statusOf(await this.#find(params).finished);
  }

  async kill(params: unknown): Promise<object> {
    await this.#find(params).process.killTree();
    return {};
  }

  async release(params: unknown): Promise<object> {
    const { process } = this.#find(params);
    this.#terminals.delete(at(params, 'terminalId'));
    if (this.#terminals.size === 0) for (const wake of this.#awaitingRelease.splice(0)) wake();
    await process.killTree();
    return {};
  }

  async allReleased(): Promise<void> {
    if (this.#terminals.size > 0) await new Promise<void>((wake) => this.#awaitingRelease.push(wake));
  }

  #find(params: unknown): Terminal {
    const terminal = this.#terminals.get(at(params, 'terminalId'));
    if (!terminal) throw new RpcError(ERROR_CODES.notFound, 'No such terminal');
    return terminal;
  }
}

function watch(process: TargetProcess, limit: number): Terminal {
  const terminal: Terminal = {
    process,
    output: new Capture(limit, 'end'),
    finished: drained(process).then((exit) => {
      terminal.exit = exit;
      return exit;
    }),
  };
  void terminal.output.follow(process.stdout, process.stderr);
  return terminal;
}

function statusOf({ code, signal }: Exit): object {
  return { exitCode: code, signal };
}
