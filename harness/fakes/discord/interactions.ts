import { randomBytes } from 'node:crypto';
import { runningTime } from '../../base/running-time.mjs';
import { type CommandForm, type Draft, MAX_FILE_BYTES } from './forms.ts';
import type { Guild, Message, User } from './guild.ts';
import { memberOf, PERMISSIONS } from './payloads.ts';
import { Refusal } from './refusals.ts';

const TOKEN_LIFE_MS = 15 * 60_000;
const CALLBACK = { reply: 4, defer: 5, deferUpdate: 6, update: 7 };

export type Command = CommandForm & { id: string; guild_id?: string };

/** One use of a slash command, menu or button. It fills in as the bot answers. */
export interface Interaction {
  readonly id: string;
  readonly token: string;
  readonly channelId: string;
  readonly user: User;
  /** What the user did, in words. */
  readonly action: string;
  readonly startedAt: number;
  /** The message that holds the menu or button. */
  readonly source?: Message;
  acknowledged: boolean;
  /** The bot's answer, or the message that it updated. Undefined while the answer is deferred. */
  message?: Message;
  /** Its text as this interaction left it. A later one may change the message again. */
  answer?: string;
  /** Why Discord refused each answer that it refused. */
  readonly refusals: string[];
}

/** The application's commands, and the interactions that users have started. */
export class Interactions {
  commands: Command[] = [];
  readonly all: Interaction[] = [];
  private readonly deferredFlags = new Map<Interaction, number | undefined>();

  constructor(
    private readonly guild: Guild,
    readonly deadlineMs: number,
  ) {}

  /** Replaces the global commands, or those of the guild. */
  register(forms: readonly CommandForm[], guildId: string | undefined): Command[] {
    const before = this.commandsOf(guildId);
    const registered = forms.map((form) => ({
      ...form,
      id: before.find(({ name }) => name === form.name)?.id ?? this.guild.nextId(),
      type: form.type ?? 1,
      description: form.description ?? '',
      application_id: this.guild.bot.id,
      guild_id: guildId,
      version: this.guild.nextId(),
      default_member_permissions: null,
    }));
    this.commands = [...this.commands.filter((command) => !before.includes(command)), ...registered];
    return registered;
  }

  commandsOf(guildId: string | undefined): Command[] {
    return this.commands.filter((command) => command.guild_id === guildId);
  }

  start(user: User, channelId: string, action: string, data: object, source?: Message): Interaction {
    const { guild } = this;
    const channel = guild.channel(channelId);
    const ids = { id: guild.nextId(), token: randomBytes(24).toString('base64url') };
    const state = { startedAt: runningTime(), acknowledged: false, refusals: [] };
    const interaction = { ...ids, channelId, user, action, source, ...state };
    this.all.push(interaction);
    const member = { ...memberOf(guild, user), permissions: PERMISSIONS };
    guild.emit('event', 'INTERACTION_CREATE', {
      ...ids,
      type: source ? 3 : 2,
      application_id: guild.bot.id,
      channel_id: channelId,
      channel,
      ...(channel.guild_id ? { guild_id: guild.id, guild_locale: 'en-US', member, context: 0 } : { user, context: 1 }),
      data,
      message: source,
      version: 1,
      locale: 'en-US',
      app_permissions: PERMISSIONS,
      entitlements: [],
      authorizing_integration_owners: { 0: guild.id },
      attachment_size_limit: MAX_FILE_BYTES,
    });
    return interaction;
  }

  find(token: string): Interaction | undefined {
    return this.all.find((interaction) => interaction.token === token);
  }

  answer(interaction: Interaction, type: number, draft: Draft): void {
    if (interaction.acknowledged) throw new Refusal('alreadyAcknowledged');
    if (runningTime() - interaction.startedAt > this.deadlineMs) throw new Refusal('unknownInteraction');
    if (type >= CALLBACK.deferUpdate && !interaction.source) {
      const field = { path: 'type', code: 'BASE_TYPE_CHOICES', message: 'Value must be one of {4, 5, 9, 10, 12}.' };
      throw new Refusal('invalidForm', [field]);
    }
    if (type === CALLBACK.reply) interaction.message = this.guild.post(interaction.channelId, this.guild.bot, draft);
    if (type === CALLBACK.update) interaction.message = this.guild.edit(interaction.source as Message, draft);
    if (type === CALLBACK.defer) this.deferredFlags.set(interaction, draft.flags);
    interaction.answer = interaction.message?.content;
    interaction.acknowledged = true;
  }

  /** The interaction behind a webhook's token, which works only after the first answer. */
  webhook(token: string): Interaction {
    const interaction = this.find(token);
    if (!interaction || runningTime() - interaction.startedAt > TOKEN_LIFE_MS) throw new Refusal('invalidWebhookToken');
    if (!interaction.acknowledged) throw new Refusal('unknownWebhook');
    return interaction;
  }

  /** The first follow-up to a deferred answer becomes that answer. */
  followUp(interaction: Interaction, draft: Draft): Message {
    if (this.deferredFlags.has(interaction)) return this.editOriginal(interaction, draft);
    return this.guild.post(interaction.channelId, this.guild.bot, draft);
  }

  editOriginal(interaction: Interaction, draft: Draft): Message {
    const { guild, deferredFlags } = this;
    interaction.message = deferredFlags.has(interaction)
      ? guild.post(interaction.channelId, guild.bot, { ...draft, flags: deferredFlags.get(interaction) })
      : guild.edit((interaction.message ?? interaction.source) as Message, draft);
    deferredFlags.delete(interaction);
    interaction.answer = interaction.message.content;
    return interaction.message;
  }
}
