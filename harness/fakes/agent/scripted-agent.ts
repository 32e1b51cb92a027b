import { randomUUID } from 'node:crypto';
import { messageOf } from '../../base/errors.ts';
import { type JsonObject, listAt, stringAt } from '../../base/json.ts';
import { joinWords } from '../../base/shell-words.ts';
import type { Entry, Transcript } from '../../evidence/transcript.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import { type ServedStdio, serveStdio } from '../stdio/serve-stdio.ts';
import type { StandIn } from '../stdio/stand-in.ts';
import { type AgentChild, AgentProcess, CHILD_FLAG } from './agent-process.ts';
import { AgentPrompt, AgentRequest, type AgentSession } from './agent-request.ts';
import { askModel } from './ask-model.ts';

export type { AgentChild, AgentProcess, Question } from './agent-process.ts';
export type { AgentError, AgentPrompt, AgentRequest, AgentSession } from './agent-request.ts';

export interface ScriptedAgentOptions {
  /** The scripted model that answers the prompts which have no script. Without one, they are answered "OK". */
  model?: { port: number };
  /** The variables to read from each process's environment. */
  variables?: readonly string[];
  /** Gets each message, start and exit. */
  transcript?: Transcript;
  /** Called after anything has changed. */
  onChange?(): void;
}

type Handler<Request> = (request: Request) => unknown;

/** A config option of the type `select`. Its category is its id. The first choice is its default. */
export function selectOption(id: string, choices: readonly (string | JsonObject)[]): JsonObject {
  const options = choices.map((choice) => (typeof choice === 'string' ? { value: choice, name: choice } : choice));
  return { id, name: id, category: id, type: 'select', currentValue: options[0]?.value, options };
}

const DEFAULT_OPTIONS = [
  selectOption('model', ['scripted-small', 'scripted-large']),
  selectOption('mode', ['ask', 'full-access']),
];
const DEFAULT_CAPABILITIES = { loadSession: true, promptCapabilities: { image: true } };

/**
 * An ACP agent that a target starts by its `command`, and that lives in the worker. It behaves well until a scenario
 * tells it otherwise.
 *
 * @example
 * const agent = await ScriptedAgent.start(environment);
 * agent.script('Hello', (prompt) => prompt.say('Half an ans').process.kill());
 */
export class ScriptedAgent {
  /** One executable file, in the environment. */
  readonly command: [string];
  readonly processes: AgentProcess[] = [];
  /** Every request of the client, prompts included. */
  readonly requests: AgentRequest[] = [];
  readonly prompts: AgentPrompt[] = [];
  /** What `initialize` advertises from now on. */
  capabilities: JsonObject = DEFAULT_CAPABILITIES;
  /** What each session offers from now on. */
  configOptions: JsonObject[] = DEFAULT_OPTIONS;
  readonly #options: ScriptedAgentOptions;
  readonly #sessions = new Map<string, AgentSession>();
  readonly #children: AgentChild[] = [];
  #scripts: { trigger: string; handler: Handler<AgentPrompt> }[] = [];
  #overrides: { method: string; handler: Handler<AgentRequest> }[] = [];
  #served!: ServedStdio;
  #thrown: unknown;

  private constructor(path: string, options: ScriptedAgentOptions) {
    this.command = [path];
    this.#options = options;
  }

  static async start(environment: TargetEnvironment, options: ScriptedAgentOptions = {}): Promise<ScriptedAgent> {
    const agent = new ScriptedAgent(`${environment.paths.temp}/scripted-agent-${randomUUID().slice(0, 8)}`, options);
    agent.#served = await serveStdio(environment, (program) => void agent.#serve(program), options);
    const script = `#!/bin/sh\n. ${joinWords([agent.#served.command[1]])}\n`;
    await environment.files.write(agent.command[0], script, { mode: 0o755 });
    return agent;
  }

  /** Hands over each prompt whose text holds `trigger`. The turn lasts until something ends it. The newest script wins. */
  script(trigger: string, handler: Handler<AgentPrompt>): void {
    this.#scripts.unshift({ trigger, handler });
  }

  /** Hands over the next request with this method. If the handler does not answer it, the agent stalls. */
  once(method: string, handler: Handler<AgentRequest>): void {
    this.#overrides.push({ method, handler });
  }

  /** Does what the agent usually does with a request other than a prompt. `more` is laid over the result. */
  proceed(request: AgentRequest, more: JsonObject = {}): void {
    const { method, params } = request;
    const respond = (result: JsonObject): void => void request.respond({ ...result, ...more });
    if (method === 'initialize') {
      const agentInfo = { name: 'scripted-agent', version: '1.0.0' };
      respond({ protocolVersion: 1, agentInfo, agentCapabilities: this.capabilities, authMethods: [] });
      return;
    }
    const session = method === 'session/new' ? this.#newSession() : this.#sessions.get(String(params.sessionId));
    if (!['session/new', 'session/load', 'session/set_config_option', 'session/prompt'].includes(method)) {
      request.fail({ code: -32601, message: 'Method not found' });
    } else if (!session) {
      request.fail({ code: -32002, message: 'No such session' });
    } else if (method !== 'session/set_config_option') {
      Object.assign(session, { cwd: params.cwd, chosen: {} });
      this.#replay(request, session);
      respond({ ...(method === 'session/new' && { sessionId: session.id }), configOptions: this.#offer(session) });
    } else if (this.#valuesOf(params.configId).includes(params.value)) {
      session.chosen[String(params.configId)] = String(params.value);
      respond({ configOptions: this.#offer(session) });
    } else request.fail({ code: -32602, message: 'No such option or value' });
  }

  /** From now on, it refuses to load this session. */
  forgetSession(id: string | undefined): void {
    this.#sessions.delete(id ?? '');
  }

  /** Goes back to its usual behaviour. It keeps its sessions and its records. */
  reset(): void {
    this.capabilities = DEFAULT_CAPABILITIES;
    this.configOptions = DEFAULT_OPTIONS;
    this.#scripts = [];
    this.#overrides = [];
  }

  /** What a handler threw, if one did. The caller reports it, so `close` no longer does. */
  takeErrors(): unknown[] {
    const errors = this.#thrown ? [this.#thrown] : [];
    this.#thrown = undefined;
    return errors;
  }

  /** Ends its processes. Throws what a handler threw, if one did. */
  async close(): Promise<void> {
    await this.#served.close();
    if (this.#thrown) throw new Error(`a handler of the scripted agent had thrown: ${messageOf(this.#thrown)}`);
  }

  async #serve(program: StandIn): Promise<void> {
    const changed = (): void => this.#options.onChange?.();
    const child = program.args[0] === CHILD_FLAG ? this.#children[Number(program.args[1])] : undefined;
    if (child) {
      child.state = 'running';
      changed();
      await program.ended;
      child.state = 'ended';
      return changed();
    }
    const name = `scripted agent ${this.processes.length + 1}`;
    const log = (what: string, text: string): Entry | undefined => {
      // Deferred, so that a waiter never runs in the middle of the call that made the change.
      queueMicrotask(changed);
      return this.#options.transcript?.add(`${name} ${what}`, text);
    };
    const process = new AgentProcess(program, { command: this.command, children: this.#children, log });
    this.processes.push(process);
    changed();
    for await (const line of program.lines) {
      const entry = log('received', line);
      const message = process.read(line);
      if (message) this.#receive(new AgentRequest(process, message, entry));
      changed();
    }
    program.exit();
    await program.ended;
    process.running = false;
    log('ended', '');
    for (const prompt of this.#openPrompts(process)) prompt.abort();
    changed();
  }

  #receive(request: AgentRequest): void {
    const { id, method, params, process } = request;
    const session = this.#sessions.get(String(params.sessionId));
    const overlaps = this.#openPrompts(process).filter((prompt) => prompt.session === session);
    if (method === 'session/cancel') for (const prompt of overlaps) prompt.abort();
    if (id === undefined) return;

    const options = Object.fromEntries(session ? this.#offer(session).map((each) => [each.id, each.currentValue]) : []);
    const prompt = method === 'session/prompt' && session && new AgentPrompt(request, { session, options, overlaps });
    this.requests.push(prompt || request);
    if (prompt) this.prompts.push(prompt);
    const at = this.#overrides.findIndex((override) => override.method === method);
    const [override] = at < 0 ? [] : this.#overrides.splice(at, 1);
    const handle = async (): Promise<unknown> => {
      if (override) return override.handler(prompt || request);
      return prompt ? this.#takeTurn(prompt) : this.proceed(request);
    };
    handle().catch((error: unknown) => {
      this.#thrown ??= error;
      (prompt || request).fail({ message: `The script threw: ${messageOf(error)}` });
    });
  }

  #takeTurn(prompt: AgentPrompt): unknown {
    const { model } = this.#options;
    const script = this.#scripts.find(({ trigger }) => prompt.text.includes(trigger));
    if (script) return script.handler(prompt);
    return model ? askModel(prompt, model.port) : prompt.say('OK').end();
  }

  #openPrompts(process: AgentProcess): AgentPrompt[] {
    return this.prompts.filter((prompt) => prompt.process === process && !prompt.isAnswered);
  }

  #newSession(): AgentSession {
    const session = { id: randomUUID(), history: [], cwd: '', chosen: {} };
    this.#sessions.set(session.id, session);
    return session;
  }

  #replay({ process }: AgentRequest, { id: sessionId, history }: AgentSession): void {
    for (const { role, content: text } of history) {
      const sessionUpdate = role === 'user' ? 'user_message_chunk' : 'agent_message_chunk';
      const update = { sessionUpdate, content: { type: 'text', text } };
      process.send({ method: 'session/update', params: { sessionId, update } });
    }
  }

  #offer({ chosen }: AgentSession): JsonObject[] {
    return this.configOptions.map((each) => ({ ...each, currentValue: chosen[String(each.id)] ?? each.currentValue }));
  }

  /** Its choices may be in groups. */
  #valuesOf(optionId: unknown): unknown[] {
    const choices = listAt(
      this.configOptions.find(({ id }) => id === optionId),
      'options',
    );
    return choices.flatMap((choice) => [choice, ...listAt(choice, 'options')]).map((each) => stringAt(each, 'value'));
  }
}
