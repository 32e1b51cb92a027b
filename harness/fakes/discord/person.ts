import type { APIButtonComponentWithCustomId, APIStringSelectComponent } from 'discord-api-types/v10';
import { FORMS, type Upload, validate } from './forms.ts';
import type { Channel, Guild, Message, User } from './guild.ts';
import type { Interaction, Interactions } from './interactions.ts';

const OPTION_TYPE = { string: 3, number: 10, boolean: 5 };

/** Someone in the fake Discord. Each method throws if Discord's own app would not let a person do that. */
export class Person {
  constructor(
    private readonly guild: Guild,
    private readonly interactions: Interactions,
    readonly user: User,
    private readonly home: Channel,
  ) {}

  /** Posts `@bot text`, in the fake's first channel unless another is given. */
  mention(text: string, options: { in?: { id: string }; files?: readonly Upload[] } = {}): Message {
    return this.reply(options.in ?? this.home, `<@${this.guild.bot.id}> ${text}`, options);
  }

  /** Posts in a thread or channel, with no mention. */
  reply(where: { id: string }, content: string, options: { files?: readonly Upload[] } = {}): Message {
    validate(FORMS.message, { content });
    return this.guild.post(where.id, this.user, { content, files: options.files });
  }

  directMessage(content: string): Message {
    return this.reply(this.guild.directChannel(this.user), content);
  }

  /** Uses a slash command that the bot has registered. */
  command(where: { id: string }, name: string, values: Record<string, string | number | boolean> = {}): Interaction {
    const { commands } = this.interactions;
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
    return this.interactions.start(this.user, where.id, `/${command.name}`, data);
  }

  /** Picks the option with this value or label in a message's menu. */
  pick(message: Message, choice: string): Interaction {
    for (const menu of menusOf(message)) {
      const option =
        menu.options.find(({ value }) => value === choice) ?? menu.options.find(({ label }) => label === choice);
      if (!option) continue;
      const data = { custom_id: menu.custom_id, component_type: 3, values: [option.value] };
      return this.interactions.start(this.user, message.channel_id, `picks "${option.label}"`, data, message);
    }
    const offered = menusOf(message).flatMap((menu) => menu.options.map(({ value }) => value));
    throw new Error(`The message offers no option "${choice}". It has: ${offered.join(', ') || 'no menu'}.`);
  }

  /** Presses the button with this label or custom id. */
  press(message: Message, name: string): Interaction {
    const button = buttonsOf(message).find(({ label, custom_id }) => label === name || custom_id === name);
    if (!button) throw new Error(`The message has no button "${name}" that can be pressed.`);
    const data = { custom_id: button.custom_id, component_type: 2 };
    return this.interactions.start(this.user, message.channel_id, `presses "${button.label ?? name}"`, data, message);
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
