import type { ContentBlock, SessionUpdate, StopReason } from '@agentclientprotocol/sdk';
import { type JsonObject, listAt, objectAt } from '../../base/json.ts';
import type { Entry } from '../../evidence/transcript.ts';
import type { AgentProcess, Question } from './agent-process.ts';

export interface AgentError {
  code?: number;
  message: string;
  data?: unknown;
}

/** A conversation. It outlives the agent's processes, as one that is saved on disk does. */
export interface AgentSession {
  readonly id: string;
  readonly history: { role: 'user' | 'assistant'; content: string }[];
  /** As the latest `session/new` or `session/load` gave it. */
  cwd: string;
  /** What the client has set, by option id. A load forgets it. */
  chosen: Record<string, string>;
}

/** A request of the client. It stays open until `respond` or `fail` is called. */
export class AgentRequest {
  readonly id: unknown;
  readonly method: string;
  readonly params: JsonObject;
  isAnswered = false;
  /** What it was answered with, if that was an error. */
  error: AgentError | undefined;

  constructor(
    readonly process: AgentProcess,
    message: JsonObject,
    readonly entry: Entry | undefined,
  ) {
    this.id = message.id;
    this.method = String(message.method);
    this.params = objectAt(message.params) ?? {};
  }

  respond(result: JsonObject): Entry | undefined {
    return this.#answer({ result });
  }

  /** The default code is -32603, an internal error. */
  fail(error: AgentError): Entry | undefined {
    if (!this.isAnswered) this.error = error;
    return this.#answer({ error: { code: -32603, ...error } });
  }

  #answer(outcome: JsonObject): Entry | undefined {
    if (this.isAnswered) return undefined;
    this.isAnswered = true;
    return this.process.send({ id: this.id, ...outcome });
  }
}

/** A `session/prompt`, with what an agent can do during its turn. */
export class AgentPrompt extends AgentRequest {
  readonly blocks: ContentBlock[];
  /** Its text blocks, joined by newlines. */
  readonly text: string;
  /** The values of the session's config options when it came, by id. */
  readonly options: Record<string, string>;
  readonly session: AgentSession;
  /** The session's earlier prompts that the same process had not answered when it came. */
  readonly overlaps: AgentPrompt[];
  readonly #cancel = new AbortController();
  readonly #reply = { role: 'assistant' as const, content: '' };

  constructor(
    { process, id, method, params, entry }: AgentRequest,
    found: Pick<AgentPrompt, 'session' | 'options' | 'overlaps'>,
  ) {
    super(process, { id, method, params }, entry);
    this.blocks = listAt(params, 'prompt') as ContentBlock[];
    this.text = this.blocks.flatMap((block) => (block?.type === 'text' ? block.text : [])).join('\n');
    this.options = found.options;
    this.session = found.session;
    this.overlaps = found.overlaps;
    this.session.history.push({ role: 'user', content: this.text }, this.#reply);
  }

  /** Aborts when the client cancels the turn, or the process ends. The turn stays open until `end` is called. */
  get signal(): AbortSignal {
    return this.#cancel.signal;
  }

  abort(): void {
    this.#cancel.abort();
  }

  update(update: SessionUpdate | JsonObject): Entry | undefined {
    return this.process.send({ method: 'session/update', params: { sessionId: this.session.id, update } });
  }

  /** Streams each text as one chunk of the reply. */
  say(...texts: string[]): this {
    for (const text of texts) this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    this.#reply.content += texts.join('');
    return this;
  }

  /** Asks for permission to run a tool, with these kinds of option by id. */
  askPermission(kinds: Record<string, string>, id?: string | number): Question {
    const options = Object.entries(kinds).map(([optionId, kind]) => ({ optionId, kind, name: optionId }));
    const toolCall = { toolCallId: 'asked', title: 'Run a command', kind: 'execute' };
    return this.process.ask('session/request_permission', { sessionId: this.session.id, toolCall, options }, id);
  }

  end(stopReason: StopReason = 'end_turn', more: JsonObject = {}): Entry | undefined {
    return this.respond({ stopReason, ...more });
  }
}
