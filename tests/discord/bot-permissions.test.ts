import { readFileSync } from 'node:fs';
import { PermissionFlagsBits as Bits } from 'discord-api-types/v10';
import { expect, test } from 'vitest';
import { BotApi } from '../../harness/layers/discord/chats/bot-api.ts';
import {
  checkBotSetUp,
  missingPermissions,
  NEEDED_PERMISSIONS,
} from '../../harness/layers/discord/chats/bot-permissions.ts';
import { startFake } from './client.ts';

const ALL = Object.values(NEEDED_PERMISSIONS).reduce((all, bit) => all | bit);
const THREADS = Bits.SendMessagesInThreads;
const deny = (id) => ({ id, allow: '0', deny: String(THREADS) });
const allow = (id) => ({ id, allow: String(THREADS), deny: '0' });

test("the permissions have Discord's bits, and the manual's list and invitation have them all", () => {
  const manual = readFileSync(new URL('../../docs/discord-live.md', import.meta.url), 'utf8');
  for (const [name, bit] of Object.entries(NEEDED_PERMISSIONS)) {
    expect(Bits[name.replace(/ (.)/g, (_, letter) => letter.toUpperCase())], name).toBe(bit);
    expect(manual).toContain(`| ${name} |`);
  }
  expect(manual).toContain(`&permissions=${ALL}\``);
});

test.for([
  ['no role gives it', false, 0n, []],
  ["the bot's role gives it", true, THREADS, []],
  ['the channel takes it from everyone', false, THREADS, [deny('server')]],
  ['the channel gives it back to a role', true, 0n, [allow('ours'), deny('server')]],
  ['one role is allowed and another denied', true, 0n, [allow('ours'), deny('second')]],
  ['the channel takes it from the bot itself', false, THREADS, [deny('bot'), allow('ours')]],
  ['only others are allowed', false, 0n, [allow('theirs')]],
  ['the bot is an administrator', true, Bits.Administrator, [deny('bot')]],
])('writing in threads when %s: %s', ([, allowed, ours, overwrites]) => {
  const given = { server: ALL & ~THREADS, ours, second: 0n, theirs: ALL };
  const roles = Object.entries(given).map(([id, bits]) => ({ id, permissions: String(bits) }));
  const missing = missingPermissions({ id: 'server', roles }, { permission_overwrites: overwrites }, 'bot', [
    'ours',
    'second',
  ]);
  expect(missing).toEqual(allowed ? [] : ['Send Messages in Threads']);
});

test('a bot without the intent is told where to turn it on', async () => {
  const discord = await startFake({ privilegedIntents: false });
  const checked = checkBotSetUp(new BotApi(discord.token, discord.apiUrl), discord.channel, discord.bot.id);
  await expect(checked).rejects.toThrow(/^The bot lacks the Message Content intent.*Portal\.$/);
  expect(discord.unknownRoutes).toEqual([]);
});
