import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { messageOf } from '../../../base/errors.ts';
import {
  type Artifact,
  type Backend,
  type BackendOptions,
  OPENAI_COMPAT,
  type Part,
  type Task,
  type TaskFrame,
} from '../a2a.ts';
import { GatewayClient, Refusal } from '../client.ts';
import { type Attachment, Drift } from '../protocol.ts';
import { followRun, TaskFailure } from './follow-run.ts';
import { partsOf } from './markers.ts';
import { envelopeIn, extensionOf, wrapPrompt } from './openai-compat.ts';
import type { Recipient } from './send-file-server.ts';

type Emit = (frame: TaskFrame) => void;
type Publish = (artifact: Pick<Artifact, 'name' | 'parts'> & { extensions?: string[] }) => void;

const DEFAULT_TASK_TIMEOUT_MS = 600_000;

/** The reference backend: it turns A2A tasks into gateway calls, on every release that the suite knows. */
export function createOpenclawBackend(options: BackendOptions): Required<Backend> {
  return new ReferenceBackend(options);
}

class ReferenceBackend implements Backend {
  readonly #options: BackendOptions;
  readonly #inFlight = new Set<Recipient>();
  /** The last task of each session. The gateway would fold a second message into the running turn. */
  readonly #queues = new Map<string, Promise<unknown>>();
  #client: Promise<GatewayClient> | undefined;
  #server: Promise<Server> | undefined;

  constructor(options: BackendOptions) {
    this.#options = options;
  }

  async handle(task: Task, emit: Emit, signal: AbortSignal): Promise<void> {
    const { taskId } = task;
    const status = (state: string): { state: string; timestamp: string } => ({
      state,
      timestamp: new Date().toISOString(),
    });
    let ended = false;
    const publish: Publish = (artifact): void => {
      if (!ended)
        emit({ type: 'task.artifact', taskId, artifact: { artifactId: randomUUID(), ...artifact }, lastChunk: true });
    };
    if (signal.aborted) return emit({ type: 'task.complete', taskId, status: status('canceled') });
    emit({ type: 'task.status', taskId, status: status('working') });
    const ending = await this.#run(task, publish, signal).then(
      (state): TaskFrame => ({ type: 'task.complete', taskId, status: status(state) }),
      (error): TaskFrame => ({ type: 'task.fail', taskId, error: { code: codeOf(error), message: messageOf(error) } }),
    );
    ended = true;
    emit(ending);
  }

  async close(): Promise<void> {
    (await this.#client?.catch(() => undefined))?.close();
    (await this.#server?.catch(() => undefined))?.close().closeAllConnections();
  }

  async #run(task: Task, publish: Publish, signal: AbortSignal): Promise<string> {
    const { attachOutputs, openaiCompatAgent, taskTimeoutMs = DEFAULT_TASK_TIMEOUT_MS } = this.#options;
    const extension = extensionOf(task);
    const text = task.message.parts.flatMap(promptText).join('\n');
    const attachments = task.message.parts.flatMap(attachmentOf);
    const sessionKey = `agent:${(extension && openaiCompatAgent) || 'main'}:${task.contextId}`;
    let replies = 0;
    const sendFile: Recipient = (file) => {
      replies++;
      publish({ name: 'send-file', parts: [file] });
    };
    const onText = async (reply: string): Promise<void> => {
      replies++;
      const data = extension && envelopeIn(reply);
      if (data) publish({ name: 'openclaw-message', parts: [{ kind: 'data', data }], extensions: [OPENAI_COMPAT] });
      else publish({ name: 'openclaw-message', parts: await partsOf(reply, attachOutputs) });
    };

    await this.#serveSendFile();
    const state = await this.#inTurn(sessionKey.toLowerCase(), async () => {
      const client = await this.#connect();
      const message = extension ? wrapPrompt(extension, text) : text;
      this.#inFlight.add(sendFile);
      const run = { sessionKey, runId: task.taskId, message, attachments, signal, timeoutMs: taskTimeoutMs, onText };
      return followRun(client, run).finally(() => this.#inFlight.delete(sendFile));
    });
    if (state === 'completed' && replies === 0) throw new TaskFailure('empty_reply', 'The run ended with no reply.');
    return state;
  }

  #inTurn<T>(session: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#queues.get(session) ?? Promise.resolve()).then(work);
    const over = result
      .catch(() => {})
      .then(() => this.#queues.get(session) === over && this.#queues.delete(session)) as Promise<unknown>;
    this.#queues.set(session, over);
    return result;
  }

  #connect(): Promise<GatewayClient> {
    const { url, token, handshakeTimeoutMs } = this.#options;
    const connect = (): Promise<GatewayClient> =>
      GatewayClient.connect({ url, token, ...(handshakeTimeoutMs && { timeoutMs: handshakeTimeoutMs }) });
    this.#client = this.#client?.then((client) => (client.closed ? connect() : client), connect) ?? connect();
    return this.#client;
  }

  /** Before the first message, because a session that finds the server down lacks its tool for some turns, or for good. */
  async #serveSendFile(): Promise<void> {
    const rules = this.#options.sendFileMcp;
    if (!rules) return;
    this.#server ??= import('./send-file-server.ts').then(({ serveSendFile }) => serveSendFile(rules, this.#inFlight));
    await this.#server.catch((error: unknown) => {
      this.#server = undefined;
      throw new TaskFailure('send_file_unavailable', `Could not serve send_file: ${messageOf(error)}`);
    });
  }
}

function promptText(part: Part): string[] {
  if (part.kind === 'data') return [`<context>${JSON.stringify(part.data)}</context>`];
  return part.kind === 'text' ? [part.text] : [];
}

function attachmentOf(part: Part): Attachment[] {
  if (part.kind !== 'file') return [];
  const { name, mimeType, bytes, uri } = part.file;
  if (uri && !bytes) throw new TaskFailure('unsupported_file_uri', 'Send the file as bytes, not as a URI.');
  if (!bytes || !mimeType) throw new TaskFailure('invalid_file_part', 'A file part needs bytes and a MIME type.');
  return [
    {
      type: mimeType.startsWith('image/') ? 'image' : 'file',
      mimeType,
      content: bytes,
      ...(name && { fileName: name }),
    },
  ];
}

function codeOf(error: unknown): string {
  if (error instanceof TaskFailure) return error.code;
  if (error instanceof Drift) return 'gateway_drift';
  return error instanceof Refusal ? 'gateway_refused' : 'gateway_closed';
}
