// A bot that may not write in threads, or not read messages, would look like a gateway that does not answer.

import type { APIApplication, APIGuild, APIGuildMember, APIOverwrite } from 'discord-api-types/v10';
import { HarnessError } from '../../../base/errors.ts';
import type { BotApi } from './bot-api.ts';

/** What the gateway and live mode need in the channel, by their names in Discord's settings. */
export const NEEDED_PERMISSIONS = {
  'View Channel': 1n << 10n,
  'Read Message History': 1n << 16n,
  'Send Messages': 1n << 11n,
  'Create Public Threads': 1n << 35n,
  'Send Messages in Threads': 1n << 38n,
  'Add Reactions': 1n << 6n,
};
const ADMINISTRATOR = 1n << 3n;
/** An application's flags for the intent: one for those that Discord has approved, and one for small ones. */
const MESSAGE_CONTENT = (1 << 18) | (1 << 19);

interface GuildChannel {
  id: string;
  guild_id?: string;
  permission_overwrites?: APIOverwrite[];
}

/** Throws unless the bot has the intent and the permissions. What a stand-in for Discord does not tell is not checked. */
export async function checkBotSetUp(api: BotApi, channel: GuildChannel, botId: string): Promise<void> {
  const [application, guild, member] = await Promise.all([
    api.request<Partial<APIApplication>>('GET', '/applications/@me'),
    api.request<APIGuild>('GET', `/guilds/${channel.guild_id}`),
    api.request<APIGuildMember>('GET', `/guilds/${channel.guild_id}/members/${botId}`),
  ]);
  const problems: string[] = [];
  if (application?.flags !== undefined && !(application.flags & MESSAGE_CONTENT)) {
    problems.push("The bot lacks the Message Content intent. Turn it on under Bot in Discord's Developer Portal.");
  }
  const missing = guild && member ? missingPermissions(guild, channel, botId, member.roles) : [];
  if (missing.length > 0) {
    problems.push(
      `In channel ${channel.id} the bot lacks ${missing.join(', ')}. Allow that in the channel's settings.`,
    );
  }
  if (problems.length > 0) throw new HarnessError(problems.join(' '));
}

/** The server's roles add up. Then the channel's overwrites apply: for everyone, for the bot's roles, and for the bot. */
export function missingPermissions(guild: APIGuild, channel: GuildChannel, botId: string, roles: string[]): string[] {
  const union = (sets: string[]): bigint => sets.reduce((all, set) => all | BigInt(set), 0n);
  // The role @everyone has the server's id.
  const held = guild.roles.filter(({ id }) => id === guild.id || roles.includes(id));
  let granted = union(held.map(({ permissions }) => permissions));
  if (guild.owner_id === botId || granted & ADMINISTRATOR) return [];
  for (const ids of [[guild.id], roles, [botId]]) {
    const overwrites = (channel.permission_overwrites ?? []).filter(({ id }) => ids.includes(id));
    granted = (granted & ~union(overwrites.map(({ deny }) => deny))) | union(overwrites.map(({ allow }) => allow));
  }
  return Object.entries(NEEDED_PERMISSIONS).flatMap(([name, bit]) => (granted & bit ? [] : name));
}
