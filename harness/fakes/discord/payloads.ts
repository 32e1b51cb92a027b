// Full objects, because a typed client silently drops an event that lacks one field.

import { CHANNEL, type Guild, type User } from './guild.ts';

/** View channels, send messages, read history, react, attach files, and start and write in threads. */
export const PERMISSIONS = '309237763136';

export function memberOf(guild: Guild, user: User): object {
  return { user, roles: [], joined_at: guild.createdAt, deaf: false, mute: false, flags: 0, nick: null, avatar: null };
}

export function gatewayUrl(guild: Guild): string {
  return guild.origin.replace(/^http/, 'ws');
}

export function readyPayload(guild: Guild, sessionId: string): object {
  return {
    v: 10,
    user: { ...guild.bot, verified: true, mfa_enabled: false, flags: 0 },
    guilds: [{ id: guild.id, unavailable: true }],
    session_id: sessionId,
    resume_gateway_url: gatewayUrl(guild),
    shard: [0, 1],
    application: { id: guild.bot.id, flags: 0 },
  };
}

export function guildPayload(guild: Guild): object {
  const visible = [...guild.channels.values()].filter(({ id, guild_id }) => guild_id && guild.accessTo(id) !== 'none');
  const everyone = { id: guild.id, name: '@everyone', permissions: PERMISSIONS, position: 0, flags: 0, color: 0 };
  const colors = { primary_color: 0, secondary_color: null, tertiary_color: null };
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
    roles: [{ ...everyone, colors, hoist: false, managed: false, mentionable: false }],
    members: [memberOf(guild, guild.bot)],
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
