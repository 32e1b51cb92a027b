import { describe, expect, test } from 'vitest';
import { connect, refusal, startFake } from './client.ts';

const row = (...components) => ({ type: 1, components });
const options = (count, more = {}) =>
  Array.from({ length: count }, (_, n) => ({ label: `L${n}`, value: `v${n}`, ...more }));
const menu = (more) => row({ type: 3, custom_id: 'menu', options: options(2), ...more });
const button = (id) => ({ type: 2, style: 1, label: 'Go', custom_id: `b${id}` });

describe('with discord.js as the bot', () => {
  test('a mention, its thread, an edit, reactions and a deletion', async () => {
    const { discord, client, heard, channel } = await connect();
    expect(channel.parent.name).toBe('Text channels');
    const mention = await heard(discord.person.mention('hello 🦜'));
    expect(mention.mentions.has(client.user)).toBe(true);
    expect(mention.member.user.username).toBe('tester');

    const thread = await mention.startThread({ name: 'hello' });
    expect([thread.id, thread.parentId, thread.ownerId]).toEqual([mention.id, channel.id, client.user.id]);
    await (await thread.send('…')).edit('the answer');
    await (await thread.send('gone')).delete();
    await mention.react('👨‍💻');
    await (await mention.react('👀')).users.remove();

    expect(discord.messages(thread).map(({ content }) => content)).toEqual(['the answer']);
    expect(discord.messages(channel)[0].reactions.map(({ emoji }) => emoji.name)).toEqual(['👨‍💻']);
    expect((await heard(discord.person.reply(thread, 'more'))).channel.isThread()).toBe(true);
    expect((await heard(discord.person.directMessage('psst'))).channel.isDMBased()).toBe(true);
    expect(discord.unknownRoutes).toEqual([]);
  });

  test('history is paged, newest first', async () => {
    const { discord, channel } = await connect();
    const ids = ['a', 'b', 'c', 'd'].map((text) => discord.person.reply(channel, text).id);
    const read = async (query) => (await channel.messages.fetch(query)).map(({ content }) => content).join('');
    expect(await read({ limit: 3 })).toBe('dcb');
    expect(await read({ limit: 2, before: ids[3] })).toBe('cb');
    expect(await read({ limit: 2, after: ids[0] })).toBe('cb');
    await expect(read({ limit: 101 })).rejects.toEqual(refusal(400, 50035));
  });

  test('attachments go both ways', async () => {
    const { discord, channel, heard } = await connect();
    const message = await heard(
      discord.person.mention('see', { files: [{ name: 'ü b.txt', content: 'from a person' }] }),
    );
    const sent = await channel.send({ files: [{ name: 'b.txt', attachment: Buffer.from('from the bot') }] });
    const download = async ({ attachments }) => (await fetch(attachments.first().url)).text();
    expect([await download(message), await download(sent)]).toEqual(['from a person', 'from the bot']);
    const huge = { name: 'huge', attachment: Buffer.alloc(10 * 1024 * 1024 + 1) };
    await expect(channel.send({ files: [huge] })).rejects.toEqual(refusal(413, 40005));
  });

  test('limits count code points, and one wrong field refuses the whole message', async () => {
    const { discord, client, channel } = await connect();
    const send = (body) => client.rest.post(`/channels/${channel.id}/messages`, { body });
    await send({ content: '🦜'.repeat(2000) });
    await send({ components: [menu({ options: options(25, { description: 'd'.repeat(100) }) })] });
    const wrong = {
      content: { content: 'x'.repeat(2001) },
      'components[0].components[0].options[': { components: [menu({ options: options(26) })] },
      'options[BASE_TYPE_BAD_LENGTH]': { components: [menu({ options: [] })] },
      'options[0].description': { components: [menu({ options: options(1, { description: 'd'.repeat(101) }) })] },
      'options[0].label': { components: [menu({ options: options(1, { label: 'l'.repeat(101) }) })] },
      VALUE_DUPLICATED: { components: [menu({ options: options(2, { value: 'same' }) })] },
      custom_id: { components: [menu({ custom_id: 'c'.repeat(101) })] },
      placeholder: { components: [menu({ placeholder: 'p'.repeat(151) })] },
      'components[0].components[BASE': { components: [row(...[1, 2, 3, 4, 5, 6].map(button))] },
      'components[BASE': { components: [1, 2, 3, 4, 5, 6].map((id) => row(button(id))) },
      CUSTOM_ID_DUPLICATED: { components: [row(button(1), button(1))] },
    };
    for (const [field, body] of Object.entries(wrong)) {
      await expect(send(body), field).rejects.toMatchObject({ code: 50035, message: expect.stringContaining(field) });
    }
    await expect(send({ content: ' \n' })).rejects.toEqual(refusal(400, 50006));
    expect(discord.messages(channel)).toHaveLength(2);
  });

  test("threads, access and reactions are refused with Discord's codes", async () => {
    const { discord, client, channel, heard } = await connect();
    const mention = await heard(discord.person.mention('hi'));
    const start = (where, id, name = 'n') =>
      client.rest.post(`/channels/${where}/messages/${id}/threads`, { body: { name } });
    await expect(start(channel.id, mention.id, 'n'.repeat(101))).rejects.toEqual(refusal(400, 50035));
    const thread = await mention.startThread({ name: 'first' });
    await expect(start(channel.id, mention.id)).rejects.toThrow('A thread has already been created for this message');
    const inner = await thread.send('inner');
    await expect(start(thread.id, inner.id)).rejects.toEqual(refusal(400, 50024));
    await expect(start(channel.id, '1')).rejects.toEqual(refusal(404, 10008));
    await expect(start('1', mention.id)).rejects.toEqual(refusal(404, 10003));
    await expect(mention.edit('mine now')).rejects.toEqual(refusal(403, 50005));

    for (let n = 0; n < 20; n++) await inner.react(String.fromCodePoint(0x1f600 + n));
    await expect(inner.react('🦜')).rejects.toEqual(refusal(400, 30010));
    discord.archive(thread);
    await expect(inner.edit('late')).rejects.toEqual(refusal(400, 50083));
    discord.archive(thread, { locked: true });
    await expect(thread.send('later')).rejects.toEqual(refusal(403, 160005));

    const post = ({ id }) => client.rest.post(`/channels/${id}/messages`, { body: { content: 'x' } });
    await expect(post(discord.addChannel('hidden', { access: 'none' }))).rejects.toEqual(refusal(403, 50001));
    await expect(post(discord.addChannel('news', { access: 'read' }))).rejects.toEqual(refusal(403, 50013));
    await expect(post(channel.parent)).rejects.toEqual(refusal(400, 50008));
  });

  test('an injected 429 is waited out', async () => {
    const { discord, channel } = await connect();
    discord.rateLimit({ method: 'post', path: /messages$/, seconds: 0.2 });
    await channel.send('patient');
    expect(discord.calls.filter(({ method }) => method === 'POST').map(({ status }) => status)).toEqual([429, 200]);
    expect(discord.messages(channel)).toHaveLength(1);
  });

  test('a command, its menu, a pick, a deferred answer and a follow-up', async () => {
    const { discord, client, channel, heard } = await connect();
    expect(() => discord.person.command(channel, 'models')).toThrow('no command "models". It has: none');
    await expect(client.application.commands.set([{ name: 'Bad Name', description: 'd' }])).rejects.toEqual(
      refusal(400, 50035),
    );
    await client.application.commands.set([
      { name: 'models', description: 'd', options: [{ type: 3, name: 'filter', description: 'd' }] },
    ]);

    const asked = discord.person.command(channel, '/models', { filter: 'big' });
    const command = await heard(asked);
    expect(command.options.getString('filter')).toBe('big');
    await command.reply({ content: 'Pick', components: [menu()], flags: 64, withResponse: true });
    const shown = await discord.answerTo(asked);
    expect(discord.messages(channel)).toEqual([]);
    const again = client.rest.post(`/interactions/${asked.id}/${asked.token}/callback`, { body: { type: 5 } });
    await expect(again).rejects.toEqual(refusal(400, 40060));

    expect(() => discord.person.pick(shown, 'v9')).toThrow('It has: v0, v1');
    const picked = discord.person.pick(shown, 'L1');
    const pick = await heard(picked);
    await pick.update({ content: `Now ${pick.values}`, components: [] });
    expect((await discord.answerTo(picked)).content).toBe('Now v1');

    const slow = discord.person.command(channel, 'models');
    const deferred = await heard(slow);
    await deferred.deferReply();
    await deferred.editReply('at last');
    await deferred.followUp('and more');
    expect((await discord.answerTo(slow)).content).toBe('at last');
    expect(discord.messages(channel).map(({ content }) => content)).toEqual(['at last', 'and more']);
    expect(JSON.stringify(discord.calls)).not.toContain(slow.token);
  });

  test('an answer after the deadline is refused', async () => {
    const { discord, client, channel, heard } = await connect({ interactionMs: -1 });
    await client.application.commands.set([{ name: 'cancel', description: 'd' }]);
    const asked = discord.person.command(channel, 'cancel');
    await expect((await heard(asked)).reply('late')).rejects.toEqual(refusal(404, 10062));
    await expect(discord.answerTo(asked)).rejects.toThrow(/did not respond to \/cancel.*Unknown interaction/);
  });
});

test('a wrong token, broken JSON, an unknown route and the global limit', async () => {
  const discord = await startFake();
  const call = async (fake, path, init = {}) => {
    const response = await fetch(`${fake.apiUrl}/v10${path}`, {
      headers: { authorization: `Bot ${fake.token}` },
      ...init,
    });
    return [response.status, (await response.json()).code];
  };
  expect(await call(discord, '/users/@me', { headers: { authorization: discord.token } })).toEqual([401, 0]);
  expect(await call(discord, `/channels/${discord.channel.id}/messages`, { method: 'POST', body: '{' })).toEqual([
    400, 50109,
  ]);
  expect(await call(discord, '/guilds/1/roles')).toEqual([404, 0]);
  expect(discord.unknownRoutes).toEqual(['GET /guilds/1/roles']);
  expect(await call(await startFake({ requestsPerSecond: 0 }), '/users/@me')).toEqual([429, undefined]);
});
