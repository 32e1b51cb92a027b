import type { APIButtonComponentWithCustomId, APIStringSelectComponent } from 'discord-api-types/v10';
import type { Command } from './commands.ts';
import { FORMS, type Upload, validate } from './forms.ts';
import type { Channel, Guild, Message, User } from './guild.ts';
import type { Interaction, Interactions } from './interactions.ts';
import { FLAG } from './messages.ts';

const OPTION_TYPE = { string: 3, number: 10, boolean: 5 };

export interface PostOptions {
  files?: readonly Upload[];
  /** The message that this one answers, with Discord's Reply. */
  to?: { id: string };
  /** False keeps a reply from mentioning the author of `to`. */
  ping?: boolean;
}

export interface BotChoice {
  /** The default is the first bot. */
  bot?: User;
}

/** Someone in the fake Discord. Each method throws if Discord's own app would not let a person do that. */
export class Person {
  constructor(
    private readonly guild: Guild,
    private readonly interactions: Interactions,
    readonly user: User,
    private readonly home: Channel,
  ) {}

  /** Posts `@bot text`, in the fake's first channel unless another is given. */
  mention(text: string, options: PostOptions & BotChoice & { in?: { id: string } } = {}): Message {
    return this.reply(options.in ?? this.home, `<@${(options.bot ?? this.guild.bot).id}> ${text}`, options);
  }

  /** Posts in a thread or channel, with no mention but those in the text. */
  reply(where: { id: string }, content: string, { files, to, ping = true }: PostOptions = {}): Message {
    validate(FORMS.message, { content });
    return this.guild.messages.post(where.id, this.user, {
      content,
      files,
      replyTo: to && { message_id: to.id },
      allowedMentions: { parse: ['users', 'roles', 'everyone'], replied_user: ping },
    });
  }

  directChannel(bot: User = this.guild.bot): Channel {
    return this.guild.directChannel(this.user, bot);
  }

  directMessage(content: string, options: PostOptions & BotChoice = {}): Message {
    return this.reply(this.directChannel(options.bot), content, options);
  }

  /** A voice note has one Ogg file and no text, so it cannot mention anyone. */
  voiceNote(where: { id: string }, audio: Uint8Array, seconds = 1): Message {
    const files = [{ name: 'voice-message.ogg', content: audio }];
    const waveform = Buffer.alloc(Math.min(Math.ceil(seconds * 10), 256), 128).toString('base64');
    const voice = { duration_secs: seconds, waveform };
    return this.guild.messages.post(where.id, this.user, { files, voice, flags: FLAG.voice });
  }

  edit(message: Message, content: string): Message {
    if (message.author !== this.user) throw new Error(`${this.user.username} cannot edit another's message.`);
    if ((message.flags ?? 0) & FLAG.voice) throw new Error('A voice note cannot be edited.');
    validate(FORMS.message, { content });
    return this.guild.messages.edit(message, { content });
  }

  react(message: Message, emoji: string): void {
    this.guild.messages.react(message, this.user, emoji, true);
  }

  /** Gives the notice that Discord posts about it. */
  pin(message: Message): Message {
    return this.guild.messages.pin(message, this.user);
  }

  startThread(message: Message, name: string): Channel {
    validate(FORMS.newThread, { name });
    return this.guild.messages.startThread(message, this.user, name);
  }

  /** What the command picker lists for a bot. A command that is both global and the guild's is there twice. */
  commandsIn(where: { id: string }, options: BotChoice = {}): Command[] {
    const direct = this.guild.botIn(where.id);
    return this.guild.commands.of(direct ?? options.bot ?? this.guild.bot, direct && 'global');
  }

  /** Uses a slash command that the bot has registered. */
  command(
    where: { id: string },
    name: string,
    values: Record<string, string | number | boolean> = {},
    choice: BotChoice = {},
  ): Interaction {
    const commands = this.commandsIn(where, choice);
    const command = commands.find((candidate) => `/${candidate.name}` === name || candidate.name === name);
    if (!command) {
      const known = [...new Set(commands.map((candidate) => `/${candidate.name}`))].join(', ') || 'none';
      throw new Error(`The bot has registered no command "${name}". It has: ${known}.`);
    }
    const options = Object.entries(values).map(([option, value]) => {
      const declared = command.options?.find((candidate) => candidate.name === option);
      return { name: option, value, type: declared?.type ?? OPTION_TYPE[typeof value as keyof typeof OPTION_TYPE] };
    });
    const data = { id: command.id, name: command.name, type: 1, guild_id: command.guild_id, options };
    const bot = this.guild.users.get(command.application_id) as User;
    return this.interactions.start({ user: this.user, bot, channelId: where.id, action: `/${command.name}` }, data);
  }

  /** Picks the option with this value or label in a message's menu. */
  pick(message: Message, choice: string): Interaction {
    for (const menu of menusOf(message)) {
      const option =
        menu.options.find(({ value }) => value === choice) ?? menu.options.find(({ label }) => label === choice);
      if (!option) continue;
      const data = { custom_id: menu.custom_id, component_type: 3, values: [option.value] };
      return this.use(message, `picks "${option.label}"`, data);
    }
    const offered = menusOf(message).flatMap((menu) => menu.options.map(({ value }) => value));
    throw new Error(`The message offers no option "${choice}". It has: ${offered.join(', ') || 'no menu'}.`);
  }

  /** Presses the button with this label or custom id. */
  press(message: Message, name: string): Interaction {
    const button = buttonsOf(message).find(({ label, custom_id }) => label === name || custom_id === name);
    if (!button) throw new Error(`The message has no button "${name}" that can be pressed.`);
    const data = { custom_id: button.custom_id, component_type: 2 };
    return this.use(message, `presses "${button.label ?? name}"`, data);
  }

  private use(source: Message, action: string, data: object): Interaction {
    const { author: bot, channel_id: channelId } = source;
    return this.interactions.start({ user: this.user, bot, channelId, action, source }, data);
  }
}

function controlsOf(message: Message): { type: number }[] {
  return (message.components ?? [])
    .flatMap((row) => (row.type === 1 ? row.components : []))
    .filter((one) => !('disabled' in one && one.disabled));
}

export function menusOf(message: Message): APIStringSelectComponent[] {
  return controlsOf(message).filter(({ type }) => type === 3) as APIStringSelectComponent[];
}

export function buttonsOf(message: Message): APIButtonComponentWithCustomId[] {
  return controlsOf(message).filter((one) => one.type === 2 && 'custom_id' in one) as APIButtonComponentWithCustomId[];
}
