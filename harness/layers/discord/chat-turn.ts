import { describeError } from '../../acp/frame.ts';
import type { Task } from '../../acp/task.ts';
import { at, show, stringAt } from '../../base/json.ts';
import type { ScriptedTurn } from '../../config/model-script.ts';
import { excerpt } from '../../evidence/excerpt.ts';
import type { Evidence } from '../../evidence/records.ts';
import type { Entry } from '../../evidence/transcript.ts';
import { type EvidenceRef, type Finding, observed } from '../../evidence/verdict.ts';
import type { AgentPrompt } from '../../fakes/agent/scripted-agent.ts';
import type { Message } from '../../fakes/discord/fake-discord.ts';
import type { GatewayDriver } from './gateway-driver.ts';
import type { AcpCall } from './gateway-log.ts';

/** One message to the bot, and all that it led to: in the thread, in the gateway's log and at the model. */
export class ChatTurn {
  readonly driver: GatewayDriver;
  readonly task: Task;
  readonly script: ScriptedTurn | undefined;
  readonly posted: Message;
  readonly thread: string;
  /** Marks the transcript just before the message was sent. */
  readonly entry: Entry;

  constructor(
    driver: GatewayDriver,
    task: Task,
    script: ScriptedTurn | undefined,
    sent: Pick<ChatTurn, 'posted' | 'thread' | 'entry'>,
  ) {
    this.driver = driver;
    this.task = task;
    this.script = script;
    this.posted = sent.posted;
    this.thread = sent.thread;
    this.entry = sent.entry;
  }

  /** The bot's messages in the thread, up to the next one from a person, as they read now. */
  get replies(): Message[] {
    return this.botMessagesIn(this.thread);
  }

  get text(): string {
    return this.replies.map(({ content }) => content).join('\n');
  }

  get answered(): boolean {
    return this.task.expected !== undefined && this.text.includes(this.task.expected);
  }

  /** Each time that the gateway handed this message to an agent. */
  get prompts(): AcpCall[] {
    const calls = this.driver.log.callsSince(this.entry, 'session/prompt');
    return calls.filter(({ params }) => JSON.stringify(params ?? '').includes(this.task.trigger));
  }

  /** The same, as the scripted agent got them. */
  get received(): AgentPrompt[] {
    return this.driver.agent?.prompts.filter(({ text }) => text.includes(this.task.trigger)) ?? [];
  }

  get sessionId(): string | undefined {
    return stringAt(this.prompts[0]?.params, 'sessionId') ?? this.received[0]?.session.id;
  }

  /** The ACP updates of one kind that the log has shown since it was sent. */
  updates(kind: string): unknown[] {
    const all = this.driver.log.since(this.entry).map(({ acp }) => at(acp?.message, 'params', 'update'));
    return all.filter((update) => stringAt(update, 'sessionUpdate') === kind);
  }

  /** Whether the log says that the gateway has finished with it. */
  get ended(): boolean {
    const { log } = this.driver;
    const ends = log.turnEnds(this.thread);
    const [prompt] = this.prompts;
    // A turn can also end with no prompt, as when its agent does not start.
    if (prompt || this.thread === this.posted.id) return ends.some((end) => end > (prompt ?? this).entry.line);
    // In a thread that was there before, an end that follows a prompt is that of a message further up the queue.
    const others = log.calls.filter(({ method }) => method === 'session/prompt').map(({ entry }) => entry.line);
    return ends.some(
      (end, index) => end > this.entry.line && !others.some((line) => line > (ends[index - 1] ?? 0) && line < end),
    );
  }

  /** Whether the model's request for this turn held the text. */
  modelSaw(text: string): boolean {
    return this.script?.requests.some(({ messages }) => messages.some((each) => each.text.includes(text))) ?? false;
  }

  botMessagesIn(channel: string): Message[] {
    const { chat } = this.driver;
    const later = chat.messages(channel).filter(({ id }) => BigInt(id) > BigInt(this.posted.id));
    const end = later.findIndex(({ author }) => author.id !== chat.botId);
    // Discord's own notices, such as "started a thread", are in the bot's name too.
    return (end < 0 ? later : later.slice(0, end)).filter(({ type }) => [0, 19, 20].includes(type));
  }

  /** The thread's side, for a sentence: `The thread shows ...`. */
  get shown(): string {
    return this.replies.length === 0 ? 'no reply' : show(this.driver.context.redactor.text(this.text));
  }

  /** The agent's side as a sentence, which tells a fault of the gateway from one of the agent. */
  get account(): string {
    if (!this.driver.adapter.readLog) return '';
    const [prompt] = this.prompts;
    const call = prompt ?? this.driver.log.callsSince(this.entry).find(({ response }) => !response || response.error);
    if (!call) return 'The log shows no session/prompt for it.';
    if (!call.response) return `The agent never answered ${call.method}.`;
    const { error, result } = call.response;
    if (error) return `The agent answered ${call.method} with ${describeError(error)}.`;
    return `The agent ended the turn with ${show(at(result, 'stopReason'))}.`;
  }

  get proof(): [Evidence, ...EvidenceRef[]] {
    const [prompt] = this.prompts;
    const text = excerpt(this.driver.context.redactor.text(this.text || '(no reply)'));
    const trouble = this.driver.log.since(this.entry).find(({ level }) => level && level !== 'warn');
    const sent = prompt?.entry ?? this.received[0]?.entry;
    return [observed(`thread ${this.thread}`, text), sent, prompt ? prompt.response?.entry : trouble?.entry];
  }

  /** The finding that the expected answer is missing, if it is. `what` names the message. */
  unanswered(what: string): Finding[] {
    if (this.answered) return [];
    const text = `${what} did not get its answer. The thread shows ${this.shown}. ${this.account}`.trim();
    return [{ text, proof: this.proof }];
  }

  /** The findings that it was answered, or handed to the agent, more than once. */
  repeats(what: string): Finding[] {
    const { expected = '\0' } = this.task;
    const copies = this.script
      ? this.text.split(expected).length - 1
      : this.replies.filter(({ content }) => content.includes(expected)).length;
    const { prompts, proof } = this;
    return [
      ...(copies > 1 ? [{ text: `${what} was answered ${copies} times.`, proof }] : []),
      ...(prompts.length > 1
        ? [{ text: `${what} went to the agent ${prompts.length} times.`, proof: prompts.map(({ entry }) => entry) }]
        : []),
    ];
  }
}
