import { stringAt } from '../../../base/json.ts';
import { settlesWithin } from '../../../base/wait.ts';
import type { GatewayClient } from '../client.ts';
import { type ChatMessage, type SessionMessageEvent, textOf } from '../protocol.ts';

/** With no key for its model, an April release sends this as an ordinary reply. */
const FAILURE_AS_REPLY = /^\W*Agent failed before reply/;

export interface Listener {
  runId: string;
  /** Gets each text of the assistant once, in order. */
  onText(text: string): Promise<void>;
}

/** Works out the assistant's texts, which no single kind of event carries whole on every release. */
export class Texts {
  /** Settles when a queued reply has come, or its time is up. */
  queued: Promise<unknown> | undefined;
  readonly #client: GatewayClient;
  readonly #sessionKey: string;
  readonly #run: Listener;
  readonly #seen = new Set<string>();
  readonly #given: string[] = [];
  #queue = Promise.resolve();
  #last: ChatMessage | undefined;
  #onClosing: (() => void) | undefined;

  constructor(client: GatewayClient, sessionKey: string, run: Listener) {
    this.#client = client;
    this.#sessionKey = sessionKey;
    this.#run = run;
  }

  take({ sessionKey, messageId, message }: SessionMessageEvent): void {
    const runId = (!this.#onClosing && stringAt(message, '__openclaw', 'runId')) || this.#run.runId;
    if (sessionKey !== this.#sessionKey || runId !== this.#run.runId || message.role !== 'assistant') return;
    if (message.stopReason === 'aborted' || (messageId && this.#seen.has(messageId))) return;
    if (messageId) this.#seen.add(messageId);
    this.#last = message;
    if (message.stopReason !== 'toolUse') this.#onClosing?.();
    if (message.stopReason === 'error') return;
    const isCut = message.stopReason === 'toolUse' && !textOf(message);
    this.#queue = this.#queue.then(async () =>
      this.#give(isCut ? await this.#fromHistory(messageId) : textOf(message)),
    );
    // `finish` reports it, and a run that ends in another way has a reason of its own.
    this.#queue.catch(() => {});
  }

  /** A session that is still busy ends the run at once, and answers its message later, under another run's id. */
  expectQueued(limitMs: number): void {
    if (this.#last || this.queued) return;
    const closed = new Promise<void>((resolve) => {
      this.#onClosing = resolve;
    });
    this.queued = settlesWithin(closed, limitMs);
  }

  /** Gives what is still owed, and returns why the run is a failure if it is one. */
  async finish(finalText: string): Promise<string | undefined> {
    await this.#queue;
    if (this.#last?.stopReason === 'error') return this.#last.errorMessage || 'The model request failed.';
    if (FAILURE_AS_REPLY.test(finalText)) return finalText;
    if (this.#last && this.#last.stopReason !== 'toolUse' && textOf(this.#last)) return undefined;
    // The closing message can come after `final`, which may or may not repeat the earlier texts.
    const dropStart = (rest: string, text: string): string =>
      rest.startsWith(text) ? rest.slice(text.length).trimStart() : rest;
    await this.#give(this.#given.reduce(dropStart, finalText.trim()));
    return undefined;
  }

  /** Later releases leave the text before a tool call out of the event, and keep it in the history. */
  async #fromHistory(messageId: string | undefined): Promise<string> {
    const history = await this.#client.history(this.#sessionKey);
    const pieces = history.filter((message) => messageId && stringAt(message, '__openclaw', 'id') === messageId);
    return pieces.flatMap((message) => textOf(message) || []).join('\n');
  }

  async #give(text: string): Promise<void> {
    if (!text.trim() || FAILURE_AS_REPLY.test(text)) return;
    this.#given.push(text.trim());
    await this.#run.onText(text);
  }
}
