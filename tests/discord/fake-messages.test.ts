import { describe, expect, test } from 'vitest';
import { connect, refusal } from './client.ts';

const namesOf = (users) => users.map(({ username }) => username).join(' ');

describe('who is pinged', () => {
  async function server(options = {}) {
    const connected = await connect(options);
    const { discord } = connected;
    const [ann, bob] = ['ann', 'bob'].map((name) => discord.addPerson(name).user);
    const role = discord.addRole('admins', { members: [bob], mentionable: false });
    const pinged = async (sent) => namesOf(discord.pinged(await sent));
    return { ...connected, ann, role, pinged, content: `@here <@${ann.id}> <@&${role.id}>` };
  }

  test('follows allowed_mentions', async () => {
    const { discord, channel, ann, role, pinged, content } = await server();
    const send = (allowedMentions) => channel.send({ content, allowedMentions });
    const { mentions } = await send(undefined);
    expect([mentions.everyone, mentions.users.size, mentions.roles.first().name]).toEqual([true, 1, 'admins']);
    expect(await pinged(send(undefined))).toBe('tester ann bob');
    expect(await pinged(send({ parse: [] }))).toBe('');
    expect(await pinged(send({ parse: ['users'], users: [] }))).toBe('ann');
    expect(await pinged(send({ roles: [role.id], users: [discord.person.user.id] }))).toBe('bob');
    expect(await pinged(channel.send('@\u200beveryone'))).toBe('');
    await expect(send({ parse: ['users'], users: [ann.id] })).rejects.toEqual(refusal(400, 50035));
  });

  test('needs the permission for everyone, and for a role that is not mentionable', async () => {
    const { discord, channel, pinged, content } = await server({ mentionEveryone: false });
    expect(await pinged(channel.send(content))).toBe('ann');
    const open = discord.addRole('open', { members: [discord.person.user] });
    expect(await pinged(channel.send(`<@&${open.id}>`))).toBe('tester');
  });

  test('is nobody for an edit, only users for an answer to a command, and no outsider for a direct message', async () => {
    const { discord, client, channel, heard, pinged, content } = await server();
    const edited = await (await channel.send('…')).edit(content);
    expect([edited.mentions.everyone, await pinged(edited)]).toEqual([true, '']);
    await client.application.commands.set([{ name: 'say', description: 'd' }]);
    const asked = discord.person.command(channel, 'say');
    await (await heard(asked)).reply(content);
    expect(await pinged(asked.message)).toBe('ann');
    expect(await pinged(client.users.send(discord.person.user.id, content))).toBe('');
  });

  test('is the author of what a reply answers, unless that is turned off', async () => {
    const { discord, client, channel, heard, pinged } = await server();
    const ours = await channel.send('ours');
    const loud = await heard(discord.person.reply(channel, 'loud', { to: ours }));
    const quiet = await heard(discord.person.reply(channel, 'quiet', { to: ours, ping: false }));
    expect([loud, quiet].map(({ mentions }) => mentions.users.has(client.user.id))).toEqual([true, false]);
    expect([quiet.mentions.repliedUser.id, quiet.reference.messageId]).toEqual([client.user.id, ours.id]);
    expect(await pinged(loud.reply('back'))).toBe('tester');
    expect(await pinged(loud.reply({ content: 'back', allowedMentions: { parse: [] } }))).toBe('');
    const toNothing = (failIfNotExists) =>
      channel.send({ content: 'x', reply: { messageReference: '1', failIfNotExists } });
    await expect(toNothing(true)).rejects.toEqual(refusal(400, 50035));
    expect((await toNothing(false)).reference).toBeNull();
  });
});

test("a member's names and roles come with the message, and a pin is a notice", async () => {
  const { discord, heard } = await connect();
  const ann = discord.addPerson('ann', { displayName: 'Ann A.', nickname: 'Annie' });
  const role = discord.addRole('staff', { members: [ann.user] });
  const posted = ann.mention('hi');
  const { author, member } = await heard(posted);
  expect([author.displayName, member.displayName, member.roles.cache.has(role.id)]).toEqual(['Ann A.', 'Annie', true]);
  const notice = await heard(ann.pin(posted));
  expect([notice.system, notice.author.id]).toEqual([true, ann.user.id]);
  expect(discord.messages(discord.channel)).toEqual([posted]);
});

test('the log keeps every edit, and deleted messages', async () => {
  const { discord, channel } = await connect();
  const message = await channel.send('…');
  await message.edit('half');
  discord.outage({ method: 'patch', times: 1 });
  await message.edit('whole');
  await message.delete();
  expect(discord.calls.filter(({ method }) => method === 'PATCH').map(({ status }) => status)).toEqual([200, 500, 200]);
  expect(discord.revisions(message).map(({ content }) => content)).toEqual(['…', 'half', 'whole']);
  expect(discord.messageLog(channel)).toMatchObject([{ deleted: true, message: { content: 'whole' } }]);
  expect(discord.messages(channel)).toEqual([]);
  const own = discord.person.edit(discord.person.reply(channel, 'tpyo'), 'typo');
  expect((await channel.messages.fetch({ message: own.id, force: true })).content).toBe('typo');
});

test('an image is measured, a voice note is marked, and a link works only while it is signed', async () => {
  const { discord, channel, heard } = await connect();
  const png = Buffer.from('89504e470d0a1a0a0000000d494844520000000300000002', 'hex');
  const posted = discord.person.directMessage('', { files: [{ name: 'Shot.PNG', content: png }] });
  const image = (await heard(posted)).attachments.first();
  expect(image).toMatchObject({ contentType: 'image/png', width: 3, height: 2, size: png.length });
  expect(Buffer.from(await (await fetch(image.url)).arrayBuffer())).toEqual(png);
  expect((await fetch(image.url.split('?')[0])).status).toBe(404);
  discord.expire(posted.attachments[0]);
  expect((await fetch(image.url)).status).toBe(404);

  const note = await heard(discord.person.voiceNote(channel, Buffer.from('OggS'), 2.5));
  expect(note.flags.has('IsVoiceMessage')).toBe(true);
  expect(note.attachments.first()).toMatchObject({ contentType: 'audio/ogg', duration: 2.5 });
  expect(discord.download(note.attachments.first()).toString()).toBe('OggS');
  expect(discord.unknownRoutes).toEqual([]);
});
