import { type JsonObject, objectAt, parseJson } from '../../base/json.ts';
import { joinWords } from '../../base/shell-words.ts';
import type { Entry } from '../../evidence/transcript.ts';
import type { StandIn } from '../stdio/stand-in.ts';

/** The first argument of a stand-in that plays an agent's child. */
export const CHILD_FLAG = '--child-of-the-scripted-agent';

/** A request of the agent to its client. */
export interface Question {
  readonly entry: Entry | undefined;
  /** The client's whole response, once it has come. */
  answer?: JsonObject;
}

/** A process that the agent has started, such as an MCP server. It stays until something kills it. */
export interface AgentChild {
  state: 'starting' | 'running' | 'ended';
}

export interface ProcessHooks {
  command: readonly string[];
  /** Where the children of all processes are listed. A child's argument is its index. */
  children: AgentChild[];
  log(direction: string, text: string): Entry | undefined;
}

/** One start of the scripted agent. */
export class AgentProcess {
  readonly args: string[];
  readonly cwd: string;
  /** Those of the agent's `variables` that it was started with. */
  readonly env: Record<string, string>;
  readonly entry: Entry | undefined;
  running = true;
  readonly #program: StandIn;
  readonly #hooks: ProcessHooks;
  readonly #questions = new Map<unknown, Question>();
  #lastId = -1;

  constructor(program: StandIn, hooks: ProcessHooks) {
    this.args = program.args;
    this.cwd = program.cwd;
    this.env = program.env;
    this.#program = program;
    this.#hooks = hooks;
    this.entry = hooks.log('started', `in ${program.cwd}, with the arguments ${JSON.stringify(program.args)}`);
  }

  /** Sends one JSON-RPC message. */
  send(message: JsonObject): Entry | undefined {
    return this.print(JSON.stringify({ jsonrpc: '2.0', ...message }));
  }

  /** Prints a line on stdout, whatever it holds. */
  print(line: string): Entry | undefined {
    this.#program.write(line);
    return this.#hooks.log('sent', line);
  }

  printError(text: string): void {
    this.#program.log(text);
  }

  /** Sends the client a request. Its ids count from 0, unless one is given. */
  ask(method: string, params: JsonObject, id: string | number = ++this.#lastId): Question {
    const question = { entry: this.send({ id, method, params }) };
    this.#questions.set(id, question);
    return question;
  }

  /** With `ignoresSigterm`, only SIGKILL ends it. */
  startChild({ ignoresSigterm = false } = {}): AgentChild {
    const child: AgentChild = { state: 'starting' };
    const command = joinWords([...this.#hooks.command, CHILD_FLAG, String(this.#hooks.children.push(child) - 1)]);
    this.#program.run(`(${ignoresSigterm ? "trap '' TERM; " : ''}exec ${command}) >/dev/null 2>&1 &`);
    return child;
  }

  exit(code = 0): Entry | undefined {
    this.#program.exit(code);
    return this.#hooks.log('exits', `with code ${code}`);
  }

  kill(): Entry | undefined {
    this.#program.kill();
    return this.#hooks.log('dies', 'of SIGKILL');
  }

  /** Takes a response of the client. Gives the message, if it is a request or a notification instead. */
  read(line: string): JsonObject | undefined {
    const message = objectAt(parseJson(line));
    if (!message || typeof message.method === 'string') return message;
    const question = this.#questions.get(message.id);
    if (question) question.answer ??= message;
    return undefined;
  }
}
