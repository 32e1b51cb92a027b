import type { ClientCapabilities, McpServer } from '@agentclientprotocol/sdk';
import { at, show, stringAt } from '../base/json.ts';
import { pollUntil, settlesWithin } from '../base/wait.ts';
import type { Timeouts } from '../config/target.ts';
import { askedVariables, noteAskedVariables } from '../engine/guessed-variables.ts';
import { MADE_UP_KEY, type PreparedEnvironment, prepareEnvironment } from '../engine/prepare-environment.ts';
import type { ScenarioContext } from '../engine/scenario.ts';
import { keepCaches } from '../engine/warm-caches.ts';
import { CAUSES } from '../evidence/causes.ts';
import { fail, lacking, step, VerdictError } from '../evidence/verdict.ts';
import type { Exit, TargetProcess } from '../runtime/runtime.ts';
import { ClientFiles } from './client-files.ts';
import { ClientTerminals } from './client-terminals.ts';
import { Connection, NoAnswer, type RequestId, RpcError } from './connection.ts';
import { explainFailedStart, noteStart } from './failed-start.ts';
import { describeError, ERROR_CODES, type Exchange, type Frame } from './frame.ts';
import { logInForPrompts, withKeyLogin } from './key-login.ts';
import { decidePermission, type PermissionAnswer, type PermissionPolicy, permissionResult } from './permission.ts';
import { Session } from './session.ts';
import { leaseEnvironment, requireUsualDefaults, sharedProcessOf } from './shared-process.ts';
import { resultsOf } from './traffic.ts';
import {
  hasOpenedSession,
  initAdvice,
  noteSession,
  requireProvider,
  requireSettings,
  requireTrust,
  whatWasSeen,
} from './unreached-model.ts';

/** What an editor offers. */
export const FULL_CLIENT: ClientCapabilities = { fs: { readTextFile: true, writeTextFile: true }, terminal: true };
/** What a chat gateway offers. */
export const BARE_CLIENT: ClientCapabilities = {};

export interface StartOptions {
  /** Start in this environment, as after a restart, instead of in a fresh one. */
  prepared?: PreparedEnvironment;
  client?: ClientCapabilities;
  /**
   * Saves a start. With `true`, the process may have served other scenarios, and is passed on if this one ends well.
   * With `'last'`, it is not passed on: for a scenario that changes what later sessions would meet.
   */
  shared?: boolean | 'last';
}

export const CLIENT_INFO = { name: 'agent-canary', version: '1' };

const started = new WeakMap<ScenarioContext, number>();

function prepare(context: ScenarioContext, options: StartOptions, takesUsed: boolean): Promise<PreparedEnvironment> {
  const { client = FULL_CLIENT, shared } = options;
  if (!shared) return prepareEnvironment(context);
  return leaseEnvironment(context, { kind: JSON.stringify(client), takesUsed, isLast: shared === 'last' });
}

/** One process of the target, and the client that talks to it. */
export class Agent {
  readonly context: ScenarioContext;
  readonly prepared: PreparedEnvironment;
  /** Replaced only before the first session, for an agent that asks for a variable. */
  connection: Connection;
  readonly client: ClientCapabilities;
  readonly permissions: PermissionAnswer[] = [];
  /** How permission requests are answered. Each turn sets its own. */
  permissionPolicy: PermissionPolicy = 'reject';
  /** The result of `initialize`. */
  initialized: unknown;
  readonly #terminals: ClientTerminals;

  constructor(
    context: ScenarioContext,
    prepared: PreparedEnvironment,
    process: TargetProcess | Connection,
    client: ClientCapabilities,
  ) {
    this.context = context;
    this.prepared = prepared;
    this.client = client;
    this.#terminals = new ClientTerminals(prepared.environment);
    this.connection = this.#connect(process);
  }

  #connect(process: TargetProcess | Connection): Connection {
    const { context } = this;
    const number = (started.get(context) ?? 0) + 1;
    started.set(context, number);
    const files = new ClientFiles(this.prepared.environment);
    const terminals = this.#terminals;
    // Served even when not offered: `client.methods-gated` reports such a call, and nothing else should fail for it.
    const methods = new Map<unknown, (params: unknown, request: Frame) => Promise<unknown>>([
      ['session/request_permission', (_, request) => this.#answerPermission(request)],
      ['fs/read_text_file', (params) => files.read(params)],
      ['fs/write_text_file', (params) => files.write(params)],
      ['terminal/create', (params) => terminals.create(params)],
      ['terminal/output', (params) => terminals.output(params)],
      ['terminal/wait_for_exit', (params) => terminals.waitForExit(params)],
      ['terminal/kill', (params) => terminals.kill(params)],
      ['terminal/release', (params) => terminals.release(params)],
    ]);
    const connection = new Connection(process, context.transcript, `agent ${number}`, async (request) => {
      const method = methods.get(request.message.method);
      if (!method) throw new RpcError(ERROR_CODES.methodNotFound, 'Method not found');
      return method(request.message.params, request);
    });
    connection.onTimeout = context.timedOut;
    noteStart(context, connection, number > 1);
    return connection;
  }

  /** Starts the process and sends nothing. It is always a new one, which `shared` passes on. */
  static async spawn(context: ScenarioContext, options: StartOptions = {}): Promise<Agent> {
    const { client = FULL_CLIENT } = options;
    const prepared = options.prepared ?? (await prepare(context, options, false));
    const process = await prepared.environment.spawn(prepared.command, { env: prepared.env });
    return Agent.#attach(context, prepared, process, client);
  }

  /** Starts the process and initializes it, or takes a used one if `shared` allows. */
  static async start(context: ScenarioContext, options: StartOptions = {}): Promise<Agent> {
    const prepared = options.prepared ?? (await prepare(context, options, true));
    const used = options.prepared ? undefined : sharedProcessOf(prepared)?.agent;
    if (used?.connection.alive) {
      const agent = Agent.#attach(context, prepared, used.connection, used.client);
      agent.initialized = used.initialized;
      return agent;
    }
    const agent = await Agent.spawn(context, { ...options, prepared });
    await step('init.responds', async () => agent.accepted(await agent.initialize()), CAUSES.noStart);
    return agent;
  }

  static #attach(
    context: ScenarioContext,
    prepared: PreparedEnvironment,
    source: TargetProcess | Connection,
    client: ClientCapabilities,
  ): Agent {
    const agent = new Agent(context, prepared, source, client);
    context.keep(agent);
    const shared = sharedProcessOf(prepared);
    if (shared) shared.agent = agent;
    else context.defer(() => agent.connection.detach());
    return agent;
  }

  /** Starts and initializes the process, and opens a session. */
  static async open(context: ScenarioContext, options: StartOptions = {}): Promise<Session> {
    const agent = await Agent.start(context, options);
    return step('session.new', () => agent.newSession(), CAUSES.noSession);
  }

  async initialize(protocolVersion = 1, id?: RequestId): Promise<Exchange> {
    const params = { protocolVersion, clientCapabilities: this.client, clientInfo: CLIENT_INFO };
    const send = (): Promise<Exchange> => this.request('initialize', params, { id });
    const exchange = await send()
      .catch(async (error: unknown) => {
        if (!(await this.#restartAsAsked(this.#lastWords()))) throw error;
        return send();
      })
      .catch((error: unknown) => {
        if (error instanceof NoAnswer) requireSettings(this, error.message, this.#lastWords(), ...error.verdict.proof);
        throw error;
      });
    this.initialized = exchange.result;
    if (exchange.error) return exchange;
    await keepCaches(this.context, this.prepared.environment);
    await logInForPrompts(this);
    return exchange;
  }

  /** An agent with no adapter may lack a setting. If its words name a variable, it is started again with that. */
  async #restartAsAsked(words: string): Promise<boolean> {
    const { context, prepared } = this;
    if (prepared.model?.requests.length !== 0 || !noteAskedVariables(context, words, prepared.env)) return false;
    const asked = askedVariables(context, MADE_UP_KEY);
    context.transcript.add('canary', `starting it again with ${Object.keys(asked).join(', ')}, which it asked for`);
    if (this.connection.alive) await this.stop('kill');
    prepared.env = { ...asked, ...prepared.env };
    this.connection = this.#connect(await prepared.environment.spawn(prepared.command, { env: prepared.env }));
    return true;
  }

  /** The end of its stderr, if it has exited. */
  #lastWords(): string {
    return this.connection.alive ? '' : (this.connection.stderr.tail()?.text ?? '');
  }

  /** Every request is bounded by the limit for its kind. An error is an answer like any other. */
  request(
    method: string,
    params: unknown,
    options: { id?: RequestId | undefined; limit?: keyof Timeouts } = {},
  ): Promise<Exchange> {
    const send = (): Promise<Exchange> =>
      this.connection.request(method, params, this.limitFor(method, options.limit), options.id);
    const answer = method.startsWith('session/') ? withKeyLogin(this, send, (it) => it) : send();
    // Before the caller's own handlers, which see the same error.
    answer.catch((error: unknown) => {
      if (error instanceof NoAnswer)
        Object.assign(error.verdict, explainFailedStart(this.connection, method, error.verdict));
    });
    return answer;
  }

  limitFor(method: string, limit?: keyof Timeouts): number {
    const { timeouts } = this.context.target;
    if (limit) return timeouts[limit];
    if (!this.connection.hasAnswered) return timeouts.startup;
    if (method === 'session/new') return timeouts.session;
    // An adapter may start its CLI for these, as for a new session. A config may have raised either limit for them.
    if (method === 'session/load' || method === 'session/resume') return Math.max(timeouts.session, timeouts.control);
    return method === 'session/prompt' ? timeouts.turn : timeouts.control;
  }

  /** Passes on an exchange that ended in a result, and throws on one that ended in an error. */
  accepted(exchange: Exchange): Exchange {
    const { error, method, response } = exchange;
    if (!error) return exchange;
    this.requireLogin(exchange);
    const text = `${method} gave ${describeError(error)}.`;
    const proof = [response.entry, this.connection.stderr.tail()];
    if (method === 'session/new') requireProvider(this, text, ...proof);
    const seen = method === 'session/new' ? whatWasSeen(this) : '';
    const verdict = fail(text, `Read the error, and the agent's stderr.${seen}`, ...proof);
    throw new VerdictError(explainFailedStart(this.connection, method, verdict, true));
  }

  /** -32000 from an agent that has not reached its model is the right answer to a missing login, and no failure. */
  requireLogin({ error, method, response }: Exchange): void {
    const worked = resultsOf([this], 'session/prompt').length > 0 || Boolean(this.prepared.model?.requests.length);
    if (error?.code !== ERROR_CODES.authRequired || worked) return;
    requireTrust(this, response.entry);
    const reason = `The agent is not logged in: ${method} gave ${describeError(error)}.${whatWasSeen(this)}`;
    const advice =
      this.prepared.model && !this.context.adapter.generic
        ? 'Its adapter must set a made-up key. If it does, this release wants a login although it has a key.'
        : 'In live mode, name its `credentials`, or run `agent-canary login` for an image. Otherwise its adapter must set a made-up key.';
    const draft = this.context.adapter.generic && this.prepared.model ? ` ${initAdvice(this.context)}` : '';
    throw new VerdictError(lacking('login', reason, advice + draft, response.entry));
  }

  sessionParams(cwd = this.prepared.environment.paths.workspace, mcpServers: McpServer[] = []): object {
    return { cwd, mcpServers };
  }

  async newSession(params = this.sessionParams()): Promise<Session> {
    let exchange = await this.request('session/new', params);
    const isFirstRefusal = exchange.error && !hasOpenedSession(this.context);
    if (isFirstRefusal && (await this.#restartAsAsked(JSON.stringify(exchange.error)))) {
      this.accepted(await this.initialize());
      exchange = await this.request('session/new', params);
    }
    this.accepted(exchange);
    noteSession(this.context);
    const id = stringAt(exchange.result, 'sessionId');
    if (id) return requireUsualDefaults(new Session(this, id, exchange));
    const text = `session/new gave ${show(at(exchange.result, 'sessionId'))} as the session's id.`;
    throw new VerdictError(
      fail(text, 'Answer with a `sessionId` that is a non-empty string.', exchange.response.entry),
    );
  }

  /** Takes up a session that another process made. `session/load` replays its history, `session/resume` does not. */
  async restoreSession(
    method: 'session/load' | 'session/resume',
    id: string,
    params = this.sessionParams(),
  ): Promise<Session> {
    const exchange = await this.request(method, { sessionId: id, ...params });
    return new Session(this, id, this.accepted(exchange));
  }

  /** A terminal may be released after its turn has ended, so the agent gets time for that before it is stopped. */
  async awaitReleases(): Promise<void> {
    await settlesWithin(
      Promise.race([this.#terminals.allReleased(), this.connection.ended]),
      this.context.target.timeouts.grace,
    );
  }

  /** Closes stdin or signals the agent, and waits for it. Undefined if it is still running at the limit. */
  async askToExit(how: 'eof' | 'SIGTERM'): Promise<Exit | undefined> {
    const { process, ended } = this.connection;
    this.context.transcript.add('canary', how === 'eof' ? 'closed stdin' : 'sent SIGTERM');
    if (how === 'eof') process.stdin.end();
    else await process.signal(how);
    if (!(await settlesWithin(process.exited, this.context.target.timeouts.grace))) return undefined;
    await ended;
    return process.exited;
  }

  /** A new process in the same environment. */
  async restart(how: 'clean' | 'kill'): Promise<Agent> {
    await this.stop(how);
    return Agent.start(this.context, { prepared: this.prepared, client: this.client });
  }

  /** Resolves once the process and its children, which may hold a lock, are gone. */
  async stop(how: 'clean' | 'kill'): Promise<void> {
    const { environment } = this.prepared;
    if (how === 'kill') this.context.transcript.add('canary', 'sent SIGKILL to every process');
    else if (await this.askToExit('eof')) {
      // A child may still be saving the session.
      await pollUntil(async () => (await environment.processes()).length === 0, this.context.target.timeouts.grace);
    }
    this.connection.detach();
    await environment.endProcesses(how, this.context.target.timeouts.grace);
  }

  async #answerPermission(request: Frame): Promise<object> {
    const answer = await decidePermission(request, this.permissionPolicy);
    this.permissions.push(answer);
    return permissionResult(answer);
  }
}
