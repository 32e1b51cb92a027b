import { isObject, type JsonObject, stringAt } from '../base/json.ts';
import { deadline } from '../base/running-time.mjs';
import { duration } from '../base/wait.ts';
import { CAUSES } from '../evidence/causes.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { type EvidenceRef, fail, VerdictError, withCause } from '../evidence/verdict.ts';
import { describeExit, drained } from '../runtime/output.ts';
import type { TargetProcess } from '../runtime/runtime.ts';
import { classify, ERROR_CODES, type Exchange, type Frame, sessionIdOf } from './frame.ts';
import { LimitError, LineReader } from './line-reader.ts';
import { StderrLog } from './stderr-log.ts';

export type RequestId = number | string;

type Silence = 'timeout' | 'ended' | 'limit';

/** The agent did not answer: it hung, ended, or passed a limit. */
export class NoAnswer extends VerdictError {
  override readonly name = 'NoAnswer';
  readonly kind: Silence;

  constructor(kind: Silence, text: string, advice: string, ...proof: EvidenceRef[]) {
    super(fail(text, advice, ...proof));
    this.kind = kind;
  }
}

/** Thrown by a request handler to answer with this error. */
export class RpcError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

export type RequestHandler = (request: Frame) => Promise<unknown>;

/** A request that is recorded and awaited, but whose bytes the caller writes. */
export interface PreparedRequest {
  frame: Frame;
  bytes: Buffer;
  answer: Promise<Exchange>;
  /** For a request that takes a while to write. */
  restartClock(): void;
}

interface OpenRequest {
  frame: Frame;
  /** Its id was chosen to test the echo, so a response that fits no request is taken for its answer. */
  probesId: boolean;
  settle(outcome: Frame | NoAnswer): void;
}

/**
 * JSON-RPC over one process's stdio. It records all traffic, malformed or not, and reads on. When the process goes on to
 * another scenario, a new connection takes it over, and this one gets only what is still about its own sessions.
 */
export class Connection {
  readonly frames: Frame[] = [];
  readonly stderr: StderrLog;
  readonly process: TargetProcess;
  /** Resolves once nothing more can come: the process has exited and its output is read, or it passed a limit. */
  readonly ended: Promise<void>;
  /** Whether the agent has answered anything, also on an earlier connection. */
  hasAnswered = false;
  /** Called when a request runs out of time. */
  onTimeout: () => void = () => {};
  readonly #transcript: Transcript;
  readonly #channels: Record<Frame['from'], string>;
  readonly #handler: RequestHandler;
  /** The connections to this process, oldest first. The newest reads. */
  readonly #all: Connection[];
  readonly #reader: LineReader;
  readonly #sessions = new Set<string | undefined>();
  readonly #open = new Map<unknown, OpenRequest>();
  /** Every request of ours by id, so that a late or second response still finds its request. */
  readonly #sent = new Map<unknown, Frame>();
  readonly #listeners = new Set<(frame: Frame) => void>();
  #nextId = 1;
  #end: { kind: 'ended' | 'limit'; text: string } | undefined;
  #markEnded: () => void = () => {};

  constructor(source: TargetProcess | Connection, transcript: Transcript, label: string, handler: RequestHandler) {
    const process = source instanceof Connection ? source.process : source;
    this.process = process;
    this.#transcript = transcript;
    this.#channels = { agent: `${label} stdout`, client: `${label} stdin` };
    this.#handler = handler;
    this.stderr = new StderrLog(process.stderr, transcript, `${label} stderr`);
    this.ended = new Promise((resolve) => {
      this.#markEnded = resolve;
    });
    if (source instanceof Connection) {
      source.stderr.stopReading();
      source.stderr.finish();
      this.#all = source.#all;
      this.#all.push(this);
      this.#reader = source.#reader;
      this.#nextId = source.#nextId;
      this.hasAnswered = source.hasAnswered;
      return;
    }
    this.#all = [this];
    this.#reader = new LineReader((text, validUtf8) => this.#newest.#route(text, validUtf8));
    process.stdout.on('data', (chunk: Buffer) => this.#newest.#read(chunk));
    void drained(process).then((exit) => {
      this.#newest.#transcript.add('canary', `${label} ${describeExit(exit)}`);
      this.#newest.#finish('ended', describeExit(exit), true);
    });
  }

  get #newest(): Connection {
    return this.#all.at(-1) as Connection;
  }

  /** Whether the process lives, and neither side waits for an answer. */
  get isIdle(): boolean {
    return this.alive && this.frames.every(({ kind, partner }) => kind !== 'request' || partner);
  }

  /** How many sessions the process has had. */
  get sessionCount(): number {
    return this.#all.reduce((sum, each) => sum + each.#sessions.size, 0);
  }

  get alive(): boolean {
    return this.#end === undefined;
  }

  /** Resolves with the answer, be it a result or an error. Rejects with NoAnswer. */
  request(method: string, params: unknown, limitMs: number, id?: RequestId): Promise<Exchange> {
    const { bytes, answer } = this.prepare(method, params, limitMs, id);
    this.write(bytes);
    return answer;
  }

  prepare(method: string, params: unknown, limitMs: number, chosenId?: RequestId): PreparedRequest {
    const id = chosenId ?? this.#nextId++;
    const frame = this.#record('client', 'request', { jsonrpc: '2.0', id, method, params });
    this.#sent.set(id, frame);
    const limit = deadline(limitMs, () => {
      const text = `The agent did not answer ${method} within ${duration(limitMs)}.`;
      const silence = this.#noAnswer('timeout', text, frame);
      this.onTimeout();
      // Several checks load a session, each for its own ends.
      if (method === 'session/load')
        silence.verdict.findings = withCause(CAUSES.loadUnanswered, silence.verdict.findings ?? []);
      this.#open.get(id)?.settle(silence);
    });
    const answer = new Promise<Exchange>((resolve, reject) => {
      const settle = (outcome: Frame | NoAnswer): void => {
        limit.cancel();
        this.#open.delete(id);
        if (outcome instanceof NoAnswer) reject(outcome);
        else resolve(toExchange(method, frame, outcome));
      };
      this.#open.set(id, { frame, probesId: chosenId !== undefined, settle });
    });
    // A scenario may stop before it awaits a request that is still open.
    answer.catch(() => {});
    if (this.#end) this.#failOpenRequests();
    return { frame, answer, restartClock: limit.restart, bytes: Buffer.from(`${frame.entry.text}\n`) };
  }

  notify(method: string, params: unknown): Frame {
    return this.#send('notification', { jsonrpc: '2.0', method, params });
  }

  /** Sends a line that is no message. */
  sendNoise(line: string): Frame {
    const frame = this.#record('client', 'noise', {}, line);
    this.write(`${line}\n`);
    return frame;
  }

  write(bytes: Buffer | string): void {
    if (this.process.stdin.writable) this.process.stdin.write(bytes);
  }

  /** The first frame from this index on that fits. It never rejects, so race it with something that ends. */
  frameWhere(fits: (frame: Frame) => boolean, from: number): Promise<Frame> {
    const past = this.frames.slice(from).find(fits);
    if (past) return Promise.resolve(past);
    return new Promise((resolve) => {
      const listener = (frame: Frame): void => {
        if (!fits(frame)) return;
        this.#listeners.delete(listener);
        resolve(frame);
      };
      this.#listeners.add(listener);
    });
  }

  /** Stops recording. A line that is cut short by this, or by the kill that follows, is not the agent's doing. */
  detach(): void {
    this.#finish('ended', 'was stopped by the canary', false);
  }

  #read(chunk: Buffer): void {
    if (this.#end) return;
    try {
      this.#reader.push(chunk);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      this.#finish('limit', error.message, false);
      // The environment is closed with the scenario, which reports whatever could not be ended.
      this.process.killTree().catch(() => {});
    }
  }

  #route(text: string, validUtf8: boolean): void {
    const line = classify(text);
    const owns = (each: Connection): boolean =>
      line.kind === 'response' ? each.#sent.has(line.message.id) : each.#sessions.has(sessionIdOf(line));
    (this.#all.findLast(owns) ?? this).#receive(line, text, validUtf8);
  }

  #receive({ kind, message }: ReturnType<typeof classify>, text: string, validUtf8: boolean): void {
    const frame = this.#record('agent', kind, message, text);
    if (!validUtf8) frame.invalidUtf8 = true;
    if (kind === 'response') this.#match(frame);
    else if (kind === 'request') void this.#answer(frame);
    for (const listener of this.#listeners) listener(frame);
  }

  /** An id of the wrong type still finds its request: `wire.id-echo` reports it, and nothing has to time out. */
  #match(response: Frame): void {
    const { id } = response.message;
    this.hasAnswered = true;
    const request =
      this.#sent.get(id) ??
      [...this.#open].find(([sent, open]) => open.probesId || (!isObject(id) && `${sent}` === `${id}`))?.[1].frame;
    if (!request) return;
    response.partner = request;
    request.partner ??= response;
    this.#open.get(request.message.id)?.settle(response);
  }

  async #answer(request: Frame): Promise<void> {
    const outcome = await this.#handler(request).then(
      (result) => ({ result }),
      (error: Error) => ({
        error: { code: error instanceof RpcError ? error.code : ERROR_CODES.internal, message: error.message },
      }),
    );
    if (this.#end) return;
    request.partner = this.#send('response', { jsonrpc: '2.0', id: request.message.id, ...outcome });
    request.partner.partner = request;
  }

  #send(kind: Frame['kind'], message: JsonObject): Frame {
    const frame = this.#record('client', kind, message);
    this.write(`${frame.entry.text}\n`);
    return frame;
  }

  #record(from: Frame['from'], kind: Frame['kind'], message: JsonObject, text = JSON.stringify(message)): Frame {
    const entry = this.#transcript.add(this.#channels[from], text);
    const frame: Frame = { entry, index: this.frames.length, from, kind, message };
    this.frames.push(frame);
    const session = from === 'client' ? sessionIdOf(frame) : stringAt(message, 'result', 'sessionId');
    if (session) this.#sessions.add(session);
    return frame;
  }

  #finish(kind: 'ended' | 'limit', text: string, keepRest: boolean): void {
    if (this.#end) return;
    const rest = this.#reader.rest();
    if (rest !== undefined && keepRest) this.#record('agent', 'noise', {}, rest);
    this.#end = { kind, text };
    this.stderr.finish();
    this.#failOpenRequests();
    this.#markEnded();
    for (const earlier of this.#all.slice(0, this.#all.indexOf(this))) earlier.#finish(kind, text, false);
  }

  #failOpenRequests(): void {
    for (const { frame, settle } of [...this.#open.values()]) {
      const text = `The agent ${this.#end?.text}, and did not answer ${frame.message.method}.`;
      settle(this.#noAnswer(this.#end?.kind ?? 'ended', text, frame));
    }
  }

  #noAnswer(kind: Silence, text: string, request: Frame): NoAnswer {
    const stderr = this.stderr.tail();
    const own = this.frames.filter(({ from }) => from === 'agent');
    const advice = {
      timeout: 'Read the transcript for what it was doing. If it is only slow, raise `timeouts` in the config.',
      ended: stderr
        ? 'Its last words on stderr usually say why.'
        : 'It wrote nothing on stderr. Run it with CANARY_DEBUG=1.',
      limit: 'Find what it writes without end. Logs belong on stderr.',
    }[kind];
    const neverSpoke = kind !== 'limit' && own.every((frame) => frame.kind === 'noise');
    const hint = neverSpoke
      ? ' If it never answers, check that the command speaks ACP on stdio, which often takes a flag.'
      : '';
    return new NoAnswer(kind, text, advice + hint, request.entry, stderr, own.at(-1)?.entry);
  }
}

function toExchange(method: string, request: Frame, response: Frame): Exchange {
  const { result, error } = response.message;
  // `error: null` beside a result is a breach of the envelope, which has its own check. The result still stands.
  const refused = error !== undefined && error !== null && !('result' in response.message && result !== null);
  return {
    method,
    request,
    response,
    result,
    error: refused ? (isObject(error) ? error : { message: error }) : undefined,
  };
}
