import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/json.ts';
import type { Attachment } from '../protocol.ts';
import type { FakeGatewayOptions } from './fake-gateway.ts';
import type { GatewayFault } from './faults.ts';
import { askModel, type ModelReply } from './model-client.ts';
import { textOfPdf } from './read-pdf.ts';
import { Toolbox } from './toolbox.ts';

export type Publish = (event: 'chat' | 'session.message', payload: JsonObject) => void;

const blocks = (text: string): JsonObject[] => (text ? [{ type: 'text', text }] : []);

interface Sent {
  runId: string;
  message: string;
  attachments: Attachment[];
}

/** One chat session of the fake gateway: its history, and its runs, one after the other. */
export class FakeSession {
  readonly history: JsonObject[] = [];
  readonly #key: string;
  readonly #options: FakeGatewayOptions;
  readonly #publish: Publish;
  readonly #isApril: boolean;
  readonly #conversation: JsonObject[] = [];
  readonly #running = new Map<string, AbortController>();
  /** The messages whose runs have not begun. */
  readonly #waiting = new Set<Sent>();
  readonly #seqs = new Map<string, number>();
  readonly #toolbox: Toolbox;
  #queue = Promise.resolve();

  constructor(key: string, options: FakeGatewayOptions, publish: Publish) {
    this.#key = key;
    this.#options = options;
    this.#publish = publish;
    this.#isApril = options.protocol === 3;
    this.#toolbox = new Toolbox(this.#has('gateway-ignores-mcp') ? {} : (options.mcpServers ?? {}));
  }

  isRunning(runId: string): boolean {
    return this.#running.has(runId);
  }

  start(runId: string, message: string, attachments: Attachment[]): void {
    const controller = new AbortController();
    this.#running.set(runId, controller);
    const sent = { runId, message, attachments };
    this.#waiting.add(sent);
    // The acknowledgement goes out first.
    this.#queue = this.#queue
      .then(() => new Promise(setImmediate))
      .then(async () => {
        if (!this.#waiting.delete(sent)) return;
        await this.#run(sent, controller.signal).catch((error) => this.#fail(runId, messageOf(error)));
        this.#running.delete(runId);
      });
  }

  abort(runId: string): boolean {
    const controller = this.#running.get(runId);
    if (!controller || this.#has('gateway-ignores-abort')) return false;
    this.#chat(runId, { state: 'aborted', stopReason: this.#has('gateway-abort-reason') ? 'user' : 'rpc' });
    if (this.#has('gateway-final-after-abort')) this.#chat(runId, { state: 'final' });
    this.#running.delete(runId);
    if (!this.#has('gateway-keeps-request')) controller.abort();
    return true;
  }

  async close(): Promise<void> {
    for (const controller of this.#running.values()) controller.abort();
    await this.#toolbox.close();
  }

  /** Adds a message to the conversation, and gives its prompt. */
  #take({ runId, message, attachments }: Sent): string {
    const own = this.#has('gateway-strips-tags')
      ? message.replace(/<(system_instructions|\w+_history)>.*?<\/\1>/gs, '')
      : message;
    const files = this.#has('gateway-drops-files') ? [] : attachments.map((file) => this.#describe(file));
    const prompt = [own, ...files].join('\n');
    this.#conversation.push({ role: 'user', content: prompt });
    this.#record(runId, { role: 'user', content: this.#isApril ? blocks(message) : message });
    return prompt;
  }

  async #run(sent: Sent, signal: AbortSignal): Promise<void> {
    const { runId } = sent;
    const toolbox = this.#toolbox;
    const isFirst = this.#conversation.length === 0;
    let prompt = this.#take(sent);
    if (!this.#isApril) this.#chat(runId, { state: 'status', phase: 'starting_model' });
    if (isFirst) await toolbox.connect();
    // What a later try finds is on offer only from the next turn on.
    const offer = toolbox.offer(this.#has('gateway-hides-mcp'));
    const retry = isFirst || this.#has('gateway-tries-mcp-once') ? undefined : toolbox.connect();

    const isQueued = this.#has('gateway-queues-message');
    if (isQueued) this.#chat(runId, { state: 'final' });

    let said = '';
    for (;;) {
      let separator = said && !this.#isApril ? '\n\n' : '';
      const reply = await this.#ask(prompt, offer, signal, (piece) => {
        const deltaText = separator + piece;
        separator = '';
        said += deltaText;
        this.#chat(runId, {
          state: 'delta',
          message: { role: 'assistant', content: blocks(said) },
          ...(!this.#isApril && { deltaText }),
        });
      });
      await retry;
      if (!this.isRunning(runId)) return;
      const { text, call } = reply;
      if (!call && isQueued)
        return this.#record(randomUUID(), { role: 'assistant', content: blocks(text), stopReason: 'stop' });
      const [next] = [...this.#waiting].filter((each) => !this.#isApril && this.isRunning(each.runId));
      if (!call && next) {
        prompt = this.#fold(runId, text, next);
        continue;
      }
      if (!call) return this.#finish(runId, text, this.#has('gateway-echoes') ? prompt : said);
      if (toolbox.lacksServer && this.#has('gateway-needs-mcp')) throw new Error('An MCP server is down.');
      const isLost = this.#has('gateway-loses-text');
      if (isLost) said = '';
      const commentary = blocks(isLost ? '' : text);
      const isOmitted = this.#has('gateway-omits-text');
      const content = [...(isOmitted ? [] : commentary), { type: 'toolCall', ...call }];
      this.#record(runId, { role: 'assistant', content, stopReason: 'toolUse' }, isOmitted ? commentary : []);
      const called = {
        id: call.id,
        type: 'function',
        function: { name: call.name, arguments: JSON.stringify(call.arguments) },
      };
      this.#conversation.push({ role: 'assistant', content: text, tool_calls: [called] });
      this.#conversation.push({ role: 'tool', tool_call_id: call.id, content: await toolbox.call(call) });
    }
  }

  /** A message that came during a run is answered in that run, and its own ends with no text. */
  #fold(runId: string, text: string, next: Sent): string {
    this.#conversation.push({ role: 'assistant', content: text });
    this.#record(runId, { role: 'assistant', content: blocks(text), stopReason: 'stop' });
    const prompt = this.#take(next);
    this.#chat(next.runId, { state: 'final' });
    this.#waiting.delete(next);
    this.#running.delete(next.runId);
    return prompt;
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

  #describe({ fileName = 'file', mimeType, content }: Attachment): string {
    const path = `/media/inbound/${randomUUID()}/${fileName}`;
    const bytes = Buffer.from(content, 'base64');
    this.#toolbox.files.set(path, bytes.toString());
    const isPdf = mimeType === 'application/pdf';
    const readable = isPdf ? !this.#has('gateway-cannot-read-pdf') && textOfPdf(bytes) : bytes.toString();
    const text = readable || '[Attachment could not be read]';
    return `[media attached: ${path} (${mimeType})]${this.#isApril ? '' : `\n<file>${text}</file>`}`;
  }

  #finish(runId: string, text: string, said: string): void {
    this.#conversation.push({ role: 'assistant', content: text });
    const isMute = this.#has('gateway-mute');
    if (!text && (this.#has('gateway-hides-errors') || !this.#isApril)) {
      const aborted = this.#has('gateway-aborts-empty') ? { state: 'aborted', stopReason: 'stop' } : undefined;
      this.#fail(runId, "Agent couldn't generate a response.", aborted);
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

  #fail(runId: string, errorMessage: string, first: JsonObject = { state: 'error', errorMessage }): void {
    if (!this.isRunning(runId)) return;
    if (this.#has('gateway-hides-errors')) {
      this.#finish(runId, 'Sorry.', 'Sorry.');
      return;
    }
    if (this.#has('gateway-never-ends') && errorMessage.startsWith('LLM request failed')) return;
    this.#chat(runId, first);
    if (this.#has('gateway-ends-twice')) this.#chat(runId, { state: 'error', errorMessage, seq: 1 });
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
    if (!this.isRunning(runId)) return;
    const isFinal = payload.state === 'final';
    const last = this.#seqs.get(runId) ?? 0;
    // It counts other events too, so it has gaps.
    let seq = isFinal && last > 0 && this.#has('gateway-repeats-seq') ? last : last + 2;
    if (isFinal && this.#has('gateway-lowers-seq')) seq = 0;
    this.#seqs.set(runId, seq);
    this.#publish('chat', { runId, sessionKey: this.#key, seq, ...payload });
  }

  #has(fault: GatewayFault): boolean {
    return this.#options.faults?.includes(fault) ?? false;
  }
}
