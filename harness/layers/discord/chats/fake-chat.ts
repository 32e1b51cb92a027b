import { messageOf } from '../../../base/errors.ts';
import type { Timeouts } from '../../../config/target.ts';
import {
  buttonsOf,
  type FakeDiscord,
  type Interaction,
  type Message,
  menusOf,
} from '../../../fakes/discord/fake-discord.ts';
import type { BotAccount, Chat, Outcome } from './chat.ts';

const MAX_PAGES = 40;
const NEXT_PAGE = /next|more|[▶➡→›»>]/iu;

/** Acts as the fake's one allowed person. */
export class FakeChat implements Chat {
  readonly fake: FakeDiscord;
  readonly token: string;
  readonly botId: string;
  readonly channelId: string;
  readonly userId: string;
  readonly apiUrl: string;
  readonly #timeouts: Timeouts;

  constructor(fake: FakeDiscord, timeouts: Timeouts, bot: BotAccount = { user: fake.bot, token: fake.token }) {
    this.fake = fake;
    this.token = bot.token;
    this.botId = bot.user.id;
    this.channelId = fake.channel.id;
    this.userId = fake.person.user.id;
    this.apiUrl = fake.apiUrl;
    this.#timeouts = timeouts;
  }

  async post(text: string, _tag: string, thread?: string): Promise<Message> {
    return this.fake.person.reply({ id: thread ?? this.channelId }, thread ? text : `<@${this.botId}> ${text}`);
  }

  command(thread: string, name: string): Promise<Outcome> {
    return outcomeOf(async () => (await this.#use(thread, name)).content);
  }

  async pick(thread: string, name: string, value: string): Promise<{ menu: Outcome; picked?: Outcome }> {
    let page: Message | undefined;
    const menu = await outcomeOf(async () => {
      page = await this.#pageWith(await this.#use(thread, name), value);
      return `${page.content} [${valuesOf(page).join(', ')}]`;
    });
    if (!page) return { menu };
    const picked = this.fake.person.pick(page, value);
    // A bot may acknowledge a pick and leave the menu as it is.
    const acknowledged = (error: unknown): undefined => {
      if (!picked.acknowledged) throw error;
    };
    return {
      menu,
      picked: await outcomeOf(async () => (await this.#answer(picked).catch(acknowledged))?.content ?? ''),
    };
  }

  messages(channel: string): Message[] {
    return this.fake.messages({ id: channel });
  }

  threads(): string[] {
    return this.fake.threads().map(({ id }) => id);
  }

  async refresh(): Promise<void> {}

  link(): undefined {}

  async #use(thread: string, name: string): Promise<Message> {
    const { fake } = this;
    // If it never comes, `command` says so.
    await fake.until(() => fake.commands.some((each) => each.name === name), this.#timeouts.grace).catch(() => {});
    return this.#answer(fake.person.command({ id: thread }, name));
  }

  #answer(interaction: Interaction): Promise<Message> {
    return this.fake.answerTo(interaction, this.#timeouts.grace);
  }

  async #pageWith(first: Message, value: string): Promise<Message> {
    const seen = new Set<string>();
    for (let page = first, turned = 0; turned < MAX_PAGES; turned++) {
      if (valuesOf(page).includes(value)) return page;
      for (const each of valuesOf(page)) seen.add(each);
      const next = buttonsOf(page).find(({ label, emoji }) => NEXT_PAGE.test(`${label} ${emoji?.name}`));
      if (!next) break;
      page = await this.#answer(this.fake.person.press(page, next.custom_id));
    }
    const instead = seen.size > 0 ? `only ${[...seen].join(', ')}` : `no menu, but ${JSON.stringify(first.content)}`;
    throw new Error(`The answer does not offer "${value}". It has ${instead}.`);
  }
}

function valuesOf(message: Message): string[] {
  return menusOf(message).flatMap(({ options }) => options.map(({ value }) => value));
}

/** The fake throws what a person would see go wrong. */
function outcomeOf(use: () => Promise<string>): Promise<Outcome> {
  return use().then(
    (text) => ({ ok: true, text }),
    (error: unknown) => ({ ok: false, text: messageOf(error) }),
  );
}
