import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/json.ts';
import type { Attachment } from '../protocol.ts';
import type { FakeGatewayOptions } from './fake-gateway.ts';
import type { GatewayFault } from './faults.ts';
import { askModel, type ModelReply } from './model-client.ts';
import { Toolbox } from './toolbox.ts';

export type Publish = (event: 'chat' | 'session.message', payload: JsonObject) => void;

const blocks = (text: string): JsonObject[] => (text ? [{ type: 'text', text }] : []);

/** One chat session of the fake gateway: its history, and its runs, one after the other. */
export class FakeSession {
  readonly history: JsonObject[] = [];
  readonly #key: string;
  readonly #options: FakeGatewayOptions;
  readonly #publish: Publish;
  readonly #isApril: boolean;
  readonly #conversation: JsonObject[] = [];
  readonly #running = new Map<string, AbortController>();
  #toolbox: Toolbox | undefined;
  #queue = Promise.resolve();

  constructor(key: string, options: FakeGatewayOptions, publish: Publish) {
    this.#key = key;
    this.#options = options;
    this.#publish = publish;
    this.#isApril = options.protocol === 3;
  }

  isRunning(runId: string): boolean {
    return this.#running.has(runId);
  }

  start(runId: string, message: string, attachments: Attachment[]): void {
    const controller = new AbortController();
    this.#running.set(runId, controller);
    // The acknowledgement goes out first.
    this.#queue = this.#queue
      .then(() => new Promise(setImmediate))
      .then(async () => {
        await this.#run(runId, message, attachments, controller.signal).catch((error) =>
          this.#fail(runId, messageOf(error)),
        );
        this.#running.delete(runId);
      });
  }

  abort(runId: string): boolean {
    const controller = this.#running.get(runId);
    if (!controller || this.#has('gateway-ignores-abort')) return false;
    this.#chat(runId, { state: 'aborted', stopReason: this.#has('gateway-abort-reason') ? 'user' : 'rpc' });
    this.#running.delete(runId);
    if (!this.#has('gateway-keeps-request')) controller.abort();
    return true;
  }

  async close(): Promise<void> {
    for (const controller of this.#running.values()) controller.abort();
    await this.#toolbox?.close();
  }

  async #run(runId: string, message: string, attachments: Attachment[], signal: AbortSignal): Promise<void> {
    this.#toolbox ??= new Toolbox(this.#has('gateway-ignores-mcp') ? {} : (this.#options.mcpServers ?? {}));
    const toolbox = this.#toolbox;
    const own = this.#has('gateway-strips-tags')
      ? message.replace(/<(system_instructions|\w+_history)>.*?<\/\1>/gs, '')
      : message;
    const files = this.#has('gateway-drops-files') ? [] : attachments.map((file) => this.#describe(file, toolbox));
    const prompt = [own, ...files].join('\n');
    this.#conversation.push({ role: 'user', content: prompt });
    this.#record(runId, { role: 'user', content: this.#isApril ? blocks(message) : message });
    if (!this.#isApril) this.#chat(runId, { state: 'status', phase: 'starting_model' });

    const isQueued = this.#has('gateway-queues-message');
    if (isQueued) this.#chat(runId, { state: 'final' });

    let said = '';
    for (;;) {
      let separator = said && !this.#isApril ? '\n\n' : '';
      const reply = await this.#ask(prompt, await toolbox.offer(!this.#isApril), signal, (piece) => {
        const deltaText = separator + piece;
        separator = '';
        said += deltaText;
        this.#chat(runId, {
          state: 'delta',
          message: { role: 'assistant', content: blocks(said) },
          ...(!this.#isApril && { deltaText }),
        });
      });
      if (!this.isRunning(runId)) return;
      const { text, call } = reply;
      if (!call && isQueued)
        return this.#record(randomUUID(), { role: 'assistant', content: blocks(text), stopReason: 'stop' });
      if (!call) return this.#finish(runId, text, said);
      const isLost = this.#has('gateway-loses-text');
      if (isLost) said = '';
      const commentary = blocks(isLost ? '' : text);
      const content = [...(this.#isApril ? commentary : []), { type: 'toolCall', ...call }];
      this.#record(runId, { role: 'assistant', content, stopReason: 'toolUse' }, this.#isApril ? [] : commentary);
      const sent = {
        id: call.id,
        type: 'function',
        function: { name: call.name, arguments: JSON.stringify(call.arguments) },
      };
      this.#conversation.push({ role: 'assistant', content: text, tool_calls: [sent] });
      this.#conversation.push({ role: 'tool', tool_call_id: call.id, content: await toolbox.call(call) });
    }
  }

  async #ask(
    prompt: string,
    offer: JsonObject[],
    signal: AbortSignal,
    onText: (piece: string) => void,
  ): Promise<ModelReply> {
    const { modelUrl, agents, reply = (): string => 'OK.' } = this.#options;
    const isDenied =
      agents?.[this.#key.split(':')[1] ?? '']?.tools === false && !this.#has('gateway-offers-denied-tools');
    if (modelUrl)
      return askModel(modelUrl, { messages: this.#conversation, ...(!isDenied && { tools: offer }) }, onText, signal);
    const text = await reply(prompt, signal);
    onText(text);
    return { text };
  }

  #describe({ fileName = 'file', mimeType, content }: Attachment, toolbox: Toolbox): string {
    const path = `/media/inbound/${randomUUID()}/${fileName}`;
    const text = Buffer.from(content, 'base64').toString('latin1');
    toolbox.files.set(path, text);
    return `[media attached: ${path} (${mimeType})]${this.#isApril ? '' : `\n<file>${text}</file>`}`;
  }

  #finish(runId: string, text: string, said: string): void {
    this.#conversation.push({ role: 'assistant', content: text });
    const isMute = this.#has('gateway-mute');
    if (!text && (this.#has('gateway-hides-errors') || !this.#isApril)) {
      this.#fail(runId, "Agent couldn't generate a response.", { state: 'aborted', stopReason: 'stop' });
      return;
    }
    const record = (): void =>
      this.#record(runId, { role: 'assistant', content: blocks(isMute ? '' : text), stopReason: 'stop' });
    const isLate = this.#has('gateway-late-message');
    if (!isLate) record();
    const message = said && !isMute ? { role: 'assistant', content: blocks(said) } : undefined;
    this.#chat(runId, { state: 'final', message, ...(!this.#isApril && { stopReason: 'stop' }) });
    if (isLate) record();
  }

  /** Later releases end a failed run twice. */
  #fail(runId: string, errorMessage: string, first: JsonObject = { state: 'error', errorMessage }): void {
    if (!this.isRunning(runId)) return;
    if (this.#has('gateway-hides-errors')) {
      this.#finish(runId, 'Sorry.', 'Sorry.');
      return;
    }
    if (!this.#isApril) this.#chat(runId, first);
    this.#chat(runId, { state: 'error', errorMessage });
  }

  /** `historyOnly` is content that the history holds and no event does. */
  #record(runId: string, content: JsonObject, historyOnly: JsonObject[] = []): void {
    const id = randomUUID();
    const message = { ...content, __openclaw: { id, ...(!this.#isApril && { runId }) } };
    if (historyOnly.length > 0)
      this.history.push({ role: 'assistant', content: historyOnly, __openclaw: message.__openclaw });
    this.history.push(message);
    const messageId = content.role === 'user' && this.#has('gateway-drifts') ? this.history.length : id;
    this.#publish('session.message', { sessionKey: this.#key, messageId, message });
  }

  #chat(runId: string, payload: JsonObject): void {
    if (this.isRunning(runId)) this.#publish('chat', { runId, sessionKey: this.#key, ...payload });
  }

  #has(fault: GatewayFault): boolean {
    return this.#options.faults?.includes(fault) ?? false;
  }
}
