// Full objects, because a typed client silently drops an event that lacks one field.

import { CHANNEL, type Guild, type Role, type User } from './guild.ts';

/** View channels, send messages, read history, react, attach files, and start and write in threads. */
const EVERYDAY = 309_237_763_136n;
const MENTION_EVERYONE = 1n << 17n;

/** What every member may do. */
export function permissionsIn(guild: Guild): string {
  return String(guild.mentionEveryone ? EVERYDAY | MENTION_EVERYONE : EVERYDAY);
}

export function memberOf(guild: Guild, user: User): object {
  const roles = [...guild.roles.values()].filter(({ members }) => members.includes(user)).map(({ id }) => id);
  const nick = guild.nicknames.get(user.id) ?? null;
  return { user, roles, nick, joined_at: guild.createdAt, deaf: false, mute: false, flags: 0, avatar: null };
}

export function rolePayload(guild: Guild, { id, name, mentionable }: Omit<Role, 'members'>): object {
  const colors = { primary_color: 0, secondary_color: null, tertiary_color: null };
  const rank = id === guild.id ? { permissions: permissionsIn(guild), position: 0 } : { permissions: '0', position: 1 };
  return { id, name, mentionable, ...rank, flags: 0, color: 0, colors, hoist: false, managed: false };
}

export function gatewayUrl(guild: Guild): string {
  return guild.origin.replace(/^http/, 'ws');
}

export function readyPayload(guild: Guild, bot: User, sessionId: string): object {
  return {
    v: 10,
    user: { ...bot, verified: true, mfa_enabled: false, flags: 0 },
    guilds: [{ id: guild.id, unavailable: true }],
    session_id: sessionId,
    resume_gateway_url: gatewayUrl(guild),
    shard: [0, 1],
    application: { id: bot.id, flags: 0 },
  };
}

export function guildPayload(guild: Guild, bot: User): object {
  const visible = [...guild.channels.values()].filter(({ id, guild_id }) => guild_id && guild.accessTo(id) !== 'none');
  const everyone = { id: guild.id, name: '@everyone', mentionable: false };
  return {
    id: guild.id,
    name: 'Canary',
    icon: null,
    owner_id: [...guild.users.keys()][1] ?? guild.bot.id,
    preferred_locale: 'en-US',
    joined_at: guild.createdAt,
    unavailable: false,
    large: false,
    premium_progress_bar_enabled: false,
    member_count: guild.users.size,
    afk_timeout: 300,
    afk_channel_id: null,
    verification_level: 0,
    default_message_notifications: 0,
    explicit_content_filter: 0,
    mfa_level: 0,
    system_channel_flags: 0,
    premium_tier: 0,
    nsfw_level: 0,
    roles: [everyone, ...guild.roles.values()].map((role) => rolePayload(guild, role)),
    members: [memberOf(guild, bot)],
    channels: visible.filter(({ type }) => type !== CHANNEL.thread),
    threads: visible.filter(({ thread_metadata }) => thread_metadata?.archived === false),
    emojis: [],
    features: [],
    stickers: [],
    voice_states: [],
    presences: [],
    stage_instances: [],
    guild_scheduled_events: [],
    soundboard_sounds: [],
  };
}
