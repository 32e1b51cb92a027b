import { once } from 'node:events';
import { Events, GatewayIntentBits } from 'discord.js';
import { expect, test } from 'vitest';
import { connect, logIn, refusal } from './client.ts';

async function twoBots(intents = undefined) {
  const first = await connect({}, intents);
  const bot = first.discord.addBot('second');
  return { discord: first.discord, first, bot, second: await logIn(first.discord, bot.token, intents) };
}

test('each bot is itself, hears the other, and has a connection of its own', async () => {
  const { discord, first, second, bot } = await twoBots();
  expect([first.client.user.id, second.client.user.id]).toEqual([discord.bot.id, bot.user.id]);
  const arrived = once(first.client, Events.MessageCreate);
  await second.channel.send('from the second');
  const [message] = await arrived;
  expect([message.author.id, message.author.bot]).toEqual([bot.user.id, true]);
  await expect(message.edit('mine')).rejects.toEqual(refusal(403, 50005));
  expect(discord.calls.slice(-2).map(({ botId }) => botId)).toEqual([bot.user.id, discord.bot.id]);
  bot.disconnect();
  expect([discord.connected, bot.connected]).toEqual([1, 0]);
  await discord.until(() => bot.connected);
});

test('of two bots that start a thread on one message, the later one is refused and can find the thread', async () => {
  const { discord, first, second, bot } = await twoBots();
  const posted = discord.person.mention(`<@${bot.user.id}> both of you`);
  const [ours, theirs] = await Promise.all([first.heard(posted), second.heard(posted)]);
  const held = discord.hold({ method: 'post', path: /threads$/ });
  const won = theirs.startThread({ name: 'won' });
  await discord.until(() => held.waiting === 1);
  const lost = ours.startThread({ name: 'lost' }).catch((error) => error);
  await discord.until(() => held.waiting === 2);
  expect(discord.threads()).toEqual([]);
  held.release();
  expect((await won).ownerId).toBe(bot.user.id);
  expect(await lost).toMatchObject({ code: 160004, message: 'A thread has already been created for this message' });

  const { thread, hasThread } = await ours.fetch(true);
  expect([hasThread, thread.name]).toEqual([true, 'won']);
  await thread.send('joined');
  await expect(thread.setName('ours')).rejects.toEqual(refusal(403, 50013));
  const [, starter] = (await thread.messages.fetch()).values();
  expect([starter.system, starter.content, starter.reference.messageId]).toEqual([true, '', posted.id]);
  expect(discord.messages(thread).map(({ content }) => content)).toEqual(['joined']);
});

test("a direct channel is one bot's alone", async () => {
  const { discord, first, second, bot } = await twoBots();
  const overheard = [];
  first.client.on(Events.MessageCreate, ({ content }) => overheard.push(content));
  const secret = await second.heard(discord.person.directMessage('secret', { bot: bot.user }));
  await first.heard(discord.person.directMessage('hello'));
  expect(overheard).toEqual(['hello']);
  await expect(first.client.channels.fetch(secret.channelId)).rejects.toEqual(refusal(403, 50001));
  expect((await second.client.users.send(discord.person.user.id, 'back')).channelId).toBe(secret.channelId);
  await expect(second.client.users.send(discord.bot.id, 'bot to bot')).rejects.toEqual(refusal(400, 50007));
});

test('commands belong to a bot and a scope, and every write is kept', async () => {
  const { discord, first, second, bot } = await twoBots();
  const { person, channel } = discord;
  const listed = (where, options) => person.commandsIn(where, options).map(({ name }) => name);
  const reset = [{ name: 'reset', description: 'd' }];
  bot.register(['reset', 'old'], 'guild');
  await second.client.application.commands.set(reset);
  await first.client.application.commands.set(reset);
  expect(listed(channel, { bot: bot.user })).toEqual(['reset', 'old', 'reset']);
  expect(listed(person.directChannel(bot.user))).toEqual(['reset']);
  await second.channel.guild.commands.delete(bot.commands[1].id);
  await second.channel.guild.commands.set([]);
  expect(bot.registrations.map(({ scope, names }) => `${scope} ${names}`)).toEqual([
    'guild reset,old',
    'global reset',
    'guild reset',
    'guild ',
  ]);
  const foreign = first.client.rest.put(`/applications/${bot.user.id}/commands`, { body: [] });
  await expect(foreign).rejects.toEqual(refusal(403, 50001));

  const overheard = [];
  first.client.on(Events.InteractionCreate, ({ id }) => overheard.push(id));
  const asked = person.command(channel, 'reset', {}, { bot: bot.user });
  const command = await second.heard(asked);
  await command.reply('done');
  await command.followUp({ content: 'for you', flags: 64 });
  expect([asked.message.author, asked.followUps[0].content]).toEqual([bot.user, 'for you']);
  const own = await first.heard(person.command(channel, 'reset'));
  expect(overheard).toEqual([own.id]);
});

test('a reaction is counted for each who adds it', async () => {
  const { Guilds, GuildMessages, GuildMessageReactions } = GatewayIntentBits;
  const { discord, first, second } = await twoBots([Guilds, GuildMessages, GuildMessageReactions]);
  const posted = discord.person.mention('hi');
  const [ours, theirs] = await Promise.all([first.heard(posted), second.heard(posted)]);
  const added = once(first.client, Events.MessageReactionAdd);
  discord.person.react(posted, '👍');
  expect((await added)[1].id).toBe(discord.person.user.id);
  await theirs.react('👍');
  const seen = async ({ client }) =>
    (await client.rest.get(`/channels/${ours.channelId}/messages/${ours.id}`)).reactions;
  expect([await seen(first), await seen(second)]).toMatchObject([[{ count: 2, me: false }], [{ count: 2, me: true }]]);
});
