import { randomBytes } from 'node:crypto';
import { runningTime } from '../../base/running-time.mjs';
import { type Draft, MAX_FILE_BYTES } from './forms.ts';
import type { Guild, Message, User } from './guild.ts';
import { memberOf, permissionsIn } from './payloads.ts';
import { Refusal } from './refusals.ts';

const TOKEN_LIFE_MS = 15 * 60_000;
const CALLBACK = { reply: 4, defer: 5, deferUpdate: 6, update: 7 };

/** One use of a slash command, menu or button. It fills in as the bot answers. */
export interface Interaction {
  readonly id: string;
  readonly token: string;
  readonly channelId: string;
  readonly user: User;
  readonly bot: User;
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
  /** What the bot sent after its answer, ephemeral or not. */
  readonly followUps: Message[];
  /** Why Discord refused each answer that it refused. */
  readonly refusals: string[];
}

/** The interactions that users have started. */
export class Interactions {
  readonly all: Interaction[] = [];
  private readonly deferredFlags = new Map<Interaction, number | undefined>();

  constructor(
    private readonly guild: Guild,
    readonly deadlineMs: number,
  ) {}

  start(use: Pick<Interaction, 'user' | 'bot' | 'channelId' | 'action' | 'source'>, data: object): Interaction {
    const { user, bot, channelId, source } = use;
    const { guild } = this;
    const channel = guild.channel(channelId);
    const ids = { id: guild.nextId(), token: randomBytes(24).toString('base64url') };
    const state = { startedAt: runningTime(), acknowledged: false, followUps: [], refusals: [] };
    const interaction = { ...ids, ...use, ...state };
    this.all.push(interaction);
    const member = { ...memberOf(guild, user), permissions: permissionsIn(guild) };
    guild.emit('event', 'INTERACTION_CREATE', {
      ...ids,
      type: source ? 3 : 2,
      application_id: bot.id,
      channel_id: channelId,
      channel,
      ...(channel.guild_id ? { guild_id: guild.id, guild_locale: 'en-US', member, context: 0 } : { user, context: 1 }),
      data,
      message: source,
      version: 1,
      locale: 'en-US',
      app_permissions: permissionsIn(guild),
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
    if (type === CALLBACK.reply) interaction.message = this.post(interaction, draft);
    if (type === CALLBACK.update) interaction.message = this.edit(interaction.source as Message, draft);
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
    const message = this.post(interaction, draft);
    interaction.followUps.push(message);
    return message;
  }

  editOriginal(interaction: Interaction, draft: Draft): Message {
    const { deferredFlags } = this;
    interaction.message = deferredFlags.has(interaction)
      ? this.post(interaction, { ...draft, flags: deferredFlags.get(interaction) })
      : this.edit((interaction.message ?? interaction.source) as Message, draft);
    deferredFlags.delete(interaction);
    interaction.answer = interaction.message.content;
    return interaction.message;
  }

  edit(message: Message, draft: Draft): Message {
    return this.guild.messages.edit(message, withDefaults(draft));
  }

  private post({ channelId, bot }: Interaction, draft: Draft): Message {
    return this.guild.messages.post(channelId, bot, withDefaults(draft));
  }
}

/** Unlike in a bot's own message, only users are mentioned unless the bot allows more. */
function withDefaults(draft: Draft): Draft {
  return { ...draft, allowedMentions: draft.allowedMentions ?? { parse: ['users'] } };
}
