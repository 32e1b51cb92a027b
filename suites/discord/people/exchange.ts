import type { Channel, FakeDiscord, Message } from '../../../discord.ts';
import type { AgentPrompt } from '../../../experimental/discord.ts';
import { show } from '../../../experimental/layer.ts';
import { type Entry, type Evidence, type EvidenceRef, type Finding, marker, observed } from '../../../layer.ts';
import type { ScriptedGateway } from '../scripted-gateway.ts';
import { type Play, plainly } from '../scripted-turns.ts';

/** Posts a message that holds the text, or that brings it to the agent some other way. */
export type Post = (text: string) => Message;

export interface ExchangeOptions {
  play?: Play;
  /** What its prompt holds, if not the text. */
  trigger?: string;
  /** For a message that cannot carry the text: the agent's next prompt is taken to be its. */
  isNextPrompt?: boolean;
}

/** One message from anyone, anywhere on the server, and what one gateway made of it. It reads the present state. */
export class Exchange {
  readonly text: string = `Go on. (Request ${marker('request')})`;
  readonly answer: string = marker('answer');
  /** Each time that the gateway handed it to the agent. */
  readonly received: AgentPrompt[] = [];
  readonly posted: Message;
  /** Where its answer belongs: the thread on it if it is in a text channel, or else where it was posted. */
  readonly place: { id: string };
  readonly entry: Entry;
  readonly #fake: FakeDiscord;

  /** `what` begins a sentence, such as "A mention in a thread". */
  constructor(
    readonly gateway: ScriptedGateway,
    readonly what: string,
    post: Post,
    { play = plainly, trigger, isNextPrompt }: ExchangeOptions = {},
  ) {
    this.#fake = gateway.chat.fake as FakeDiscord;
    const take = (prompt: AgentPrompt): unknown => {
      this.received.push(prompt);
      return play(prompt, this.answer);
    };
    if (isNextPrompt) gateway.agent.once('session/prompt', (prompt) => take(prompt as AgentPrompt));
    else gateway.agent.script(trigger ?? this.text, take);
    this.entry = gateway.context.transcript.add('user', `${what}: ${this.text}`);
    this.posted = post(this.text);
    const { id, channel_id, guild_id } = this.posted;
    const isInChannel = guild_id && !this.#fake.threads().some((thread) => thread.id === channel_id);
    this.place = { id: isInChannel ? id : channel_id };
    const listed = gateway.threadLogs.at(-1)?.threads;
    if (!listed?.includes(this.place.id)) listed?.push(this.place.id);
  }

  /** The bot's later messages in its place. */
  get replies(): Message[] {
    const { botId } = this.gateway.chat;
    const isLater = ({ id }: Message): boolean => BigInt(id) > BigInt(this.posted.id);
    return this.#fake.messages(this.place).filter((each) => each.author.id === botId && isLater(each));
  }

  /** Those that hold the agent's answer. */
  get answers(): Message[] {
    return this.replies.filter(({ content }) => content.includes(this.answer));
  }

  get isAnswered(): boolean {
    return this.answers.length > 0;
  }

  /** Also one that came after the scenario had ended, when the agent no longer had its script. */
  get prompt(): AgentPrompt | undefined {
    return this.received[0] ?? this.gateway.agent.prompts.find(({ text }) => text.includes(this.text));
  }

  get proof(): [Evidence, ...EvidenceRef[]] {
    const state = this.isAnswered ? 'answered' : this.prompt ? 'reached the agent' : 'ignored';
    return [observed(this.what, state), this.entry, this.prompt?.entry];
  }

  finding(text: string): Finding {
    return { text: `${this.what} ${text}`, proof: this.proof };
  }

  /** What is wrong, if it should have been answered once. */
  unanswered(): Finding[] {
    if (!this.prompt) return [this.finding('never reached the agent.')];
    if (this.received.length > 1) return [this.finding(`went to the agent ${this.received.length} times.`)];
    if (this.answers.length > 1) return [this.finding(`was answered ${this.answers.length} times.`)];
    if (this.isAnswered) return [];
    const shown = this.replies.length > 0 ? show(this.replies.map(({ content }) => content).join('\n')) : 'nothing';
    return [this.finding(`reached the agent, but where its answer belongs the bot shows ${shown}.`)];
  }

  /** What is wrong, if it should have been ignored. */
  unignored(): Finding[] {
    if (this.prompt) return [this.finding('reached the agent.')];
    const thread = this.posted.thread as Channel | undefined;
    const isOwn = thread?.owner_id === this.gateway.chat.botId;
    return isOwn ? [this.finding('got a thread.')] : [];
  }
}
