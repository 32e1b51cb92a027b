import type { FakeDiscord, Message, User } from '../../../fakes/discord/fake-discord.ts';

/** How a slash command or a pick went, as its user saw it. */
export interface Outcome {
  ok: boolean;
  /** The answer, or what went wrong. */
  text: string;
}

export interface BotAccount {
  user: User;
  token: string;
}

/** Discord as the checks use it: the fake, where we are the user, or the real one, where a person is. */
export interface Chat {
  /** Undefined in live mode. */
  readonly fake: FakeDiscord | undefined;
  readonly token: string;
  readonly botId: string;
  readonly channelId: string;
  readonly userId: string;
  readonly apiUrl: string | undefined;
  /** Posts in a thread, or else mentions the bot in the channel. `tag` is a unique part of the text. */
  post(text: string, tag: string, thread?: string): Promise<Message>;
  command(thread: string, name: string): Promise<Outcome>;
  /** Opens a command's menu and picks a value. There is no `picked` when the menu did not offer it. */
  pick(thread: string, name: string, value: string): Promise<{ menu: Outcome; picked?: Outcome }>;
  /** As they were last seen, oldest first. */
  messages(channel: string): Message[];
  /** The ids of the channel's threads. */
  threads(): string[];
  /** Looks again now, where changes do not arrive by themselves. */
  refresh(): Promise<void>;
  /** Where a reviewer can read the thread. */
  link(thread: string): string | undefined;
}
