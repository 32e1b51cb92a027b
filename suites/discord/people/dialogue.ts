import type { FakeDiscord, Interaction, Person } from '../../../discord.ts';
import { withCause } from '../../../experimental/layer.ts';
import {
  type Check,
  type EvidenceRef,
  type Finding,
  fromFindings,
  observed,
  pass,
  type Scenario,
} from '../../../layer.ts';
import { type DiscordCheck, stop } from '../layer.ts';
import { defineScriptedScenario, type ScriptedGateway, type Where } from '../scripted-gateway.ts';
import { Exchange, type ExchangeOptions, type Post } from './exchange.ts';
import { type Members, membersOf } from './members.ts';

interface Sending extends ExchangeOptions {
  /** The gateway that it is about, if not the dialogue's own. */
  to?: ScriptedGateway;
}

/** The messages of one scenario, each with what should come of it. They are judged only when the check runs. */
export class Dialogue {
  readonly fake: FakeDiscord;
  /** The user whom every gateway allows. */
  readonly person: Person;
  readonly members: Members;
  readonly #rules: (() => Finding[])[] = [];
  readonly #proof: (() => EvidenceRef[])[] = [];
  #hasUnsettled = false;

  constructor(readonly gateway: ScriptedGateway) {
    this.fake = gateway.chat.fake as FakeDiscord;
    this.person = this.fake.person;
    this.members = membersOf(this.fake);
  }

  get findings(): Finding[] {
    return this.#rules.flatMap((rule) => rule());
  }

  get proof(): EvidenceRef[] {
    return this.#proof.flatMap((each) => each());
  }

  expect(rule: () => Finding[]): void {
    this.#rules.push(rule);
  }

  /** Adds to the evidence of a pass. */
  show(label: string, text: string): EvidenceRef {
    const evidence = observed(label, text);
    this.#proof.push(() => [evidence]);
    return evidence;
  }

  /** Waits as long as a turn may take. */
  async until(condition: () => unknown): Promise<boolean> {
    const { context } = this.gateway;
    const cameTrue = await this.gateway.until(condition, context.target.timeouts.control);
    if (!cameTrue) context.timedOut();
    return cameTrue;
  }

  /** Posts a message that should be answered, and does not wait. */
  send(what: string, post: Post, { to = this.gateway, ...options }: Sending = {}): Exchange {
    const exchange = new Exchange(to, what, post, options);
    this.expect(() => exchange.unanswered());
    this.#proof.push(() => exchange.proof);
    return exchange;
  }

  /** Like `send`, and waits for the answer, or for Discord to refuse the thread that it belongs in. */
  async answered(what: string, post: Post, sending?: Sending): Promise<Exchange> {
    const exchange = this.send(what, post, sending);
    await this.answerTo(exchange);
    return exchange;
  }

  async answerTo(exchange: Exchange): Promise<void> {
    const path = `/channels/${exchange.posted.channel_id}/messages/${exchange.posted.id}/threads`;
    const refusal = (): string | undefined =>
      this.fake.calls.find((call) => call.path === path && call.status === 400 && !exchange.posted.thread)?.error;
    await this.until(() => exchange.isAnswered || refusal());
    // The gateway may try again with another name.
    if (exchange.isAnswered || !refusal() || (await this.gateway.soon(() => exchange.isAnswered))) return;
    this.expect(() => [exchange.finding(`got no thread, because Discord refused it: ${refusal()}`)]);
  }

  /** Posts a message that should be ignored. Call `settle` before anything that would change that. */
  ignored(what: string, post: Post, { to = this.gateway, ...options }: Sending = {}): Exchange {
    const exchange = new Exchange(to, what, post, options);
    this.expect(() => exchange.unignored());
    this.#proof.push(() => exchange.proof);
    this.#hasUnsettled = true;
    return exchange;
  }

  /** A plain mention that the scenario cannot go on without. With no `thread`, it starts one. */
  async open(thread?: { id: string }, gateway = this.gateway): Promise<Exchange> {
    const { botId } = gateway.chat;
    const post: Post = (text) => this.person.reply(thread ?? this.fake.channel, `<@${botId}> ${text}`);
    const exchange = new Exchange(gateway, thread ? 'A mention in a thread' : 'A plain mention', post);
    if (await this.until(() => exchange.isAnswered)) return exchange;
    const findings = [...this.findings, ...withCause({ key: 'discord.plain-mention' }, exchange.unanswered())];
    throw stop(fromFindings(findings, 'Read the transcript: an earlier mention was answered.'));
  }

  /** Once a later message has had a thread, a session and a turn, the gateway has had its chance at the ignored ones. */
  async settle(gateway = this.gateway): Promise<void> {
    await this.open(undefined, gateway);
    this.#hasUnsettled = false;
  }

  async finish(): Promise<void> {
    if (this.#hasUnsettled) await this.settle();
  }

  /** Uses a slash command, and waits for its first answer. Ends the scenario if there is none. */
  async command(who: Person, where: { id: string }, name: string, values = {}): Promise<Interaction> {
    try {
      await this.gateway.soon(() => who.commandsIn(where).some((each) => each.name === name));
      const interaction = who.command(where, name, values);
      await this.fake.answerTo(interaction, this.gateway.context.target.timeouts.control);
      this.show(`/${name} by ${who.user.username}`, interaction.answer ?? '');
      return interaction;
    } catch (error) {
      this.gateway.context.timedOut();
      const cause = { explainedBy: ['commands.registered', 'commands.answered'] };
      const findings = [...this.findings, { text: (error as Error).message, cause }];
      throw stop(fromFindings(findings, 'Register the command globally, and answer it within 3 seconds.'));
    }
  }

  /** Stops the gateway cleanly, and starts it again. */
  async restart(): Promise<void> {
    this.gateway.note('restarts the gateway');
    await this.gateway.stop('clean');
    await this.gateway.start();
  }
}

export interface DialogueCheck extends Where {
  /** The reason of a pass. */
  passes: string;
  advice: string;
  run(dialogue: Dialogue): Promise<void>;
}

/** Makes a topic in which each check has one scenario of its own, and passes if that has no findings. */
export function dialogues<Id extends DiscordCheck>(
  definitions: Record<Id, DialogueCheck>,
): { scenarios: Scenario<{ dialogue: Dialogue }>[]; checks: Record<Id, Check> } {
  const parts = (Object.entries(definitions) as [Id, DialogueCheck][]).map(
    ([id, { passes, advice, run, ...where }]) => {
      const scenario = defineScriptedScenario<{ dialogue: Dialogue }>(id, id, where, async (gateway, record) => {
        const dialogue = new Dialogue(gateway);
        await run(dialogue);
        await dialogue.finish();
        record('dialogue', dialogue);
      });
      const check: Check = async ({ observation }) => {
        const { findings, proof } = await observation(scenario, 'dialogue');
        const [first, ...more] = proof;
        if (findings.length > 0) return fromFindings(findings, advice);
        if (!first) throw new Error(`The scenario of ${id} gave no evidence.`);
        return pass(passes, first, ...more);
      };
      return { id, scenario, check };
    },
  );
  const checks = Object.fromEntries(parts.map(({ id, check }) => [id, check])) as Record<Id, Check>;
  return { scenarios: parts.map(({ scenario }) => scenario), checks };
}
