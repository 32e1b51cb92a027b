// Whom a message mentions. The text alone does not decide it: `allowed_mentions` and the author's permissions do too.

import type { AllowedMentions } from './forms.ts';
import type { Guild, Message, User } from './guild.ts';

export type Mentions = Pick<Message, 'mentions' | 'mention_roles' | 'mention_everyone'>;

const EVERYTHING: AllowedMentions = { parse: ['users', 'roles', 'everyone'], replied_user: true };

export function mentionsIn(guild: Guild, message: Message, allowed: AllowedMentions = EVERYTHING): Mentions {
  const { content, author, guild_id, referenced_message } = message;
  const named = (kind: 'users' | 'roles', pattern: RegExp): string[] =>
    [...content.matchAll(pattern)]
      .map((match) => match[1] as string)
      .filter((id) => allowed.parse?.includes(kind) || allowed[kind]?.includes(id));
  const replied = allowed.replied_user && referenced_message ? [referenced_message.author.id] : [];
  const mayMentionAll = guild_id !== undefined && guild.mentionEveryone;
  const users = new Set([...named('users', /<@!?(\d+)>/g), ...replied.filter((id) => id !== author.id)]);
  const roles = new Set(guild_id ? named('roles', /<@&(\d+)>/g) : []);
  return {
    mentions: [...users].flatMap((id) => guild.users.get(id) ?? []),
    mention_roles: [...roles].filter(
      (id) => guild.roles.has(id) && (mayMentionAll || guild.roles.get(id)?.mentionable),
    ),
    mention_everyone: mayMentionAll && Boolean(allowed.parse?.includes('everyone')) && /@(everyone|here)/.test(content),
  };
}

/** Everyone but the author whom the message's mentions reach. */
export function pingedBy(guild: Guild, message: Message): User[] {
  const inRole = (user: User): boolean =>
    message.mention_roles.some((id) => guild.roles.get(id)?.members.includes(user));
  return [...guild.users.values()].filter(
    (user) =>
      user !== message.author &&
      guild.canSee(user, message.channel_id) &&
      (message.mention_everyone || message.mentions.includes(user) || inRole(user)),
  );
}
