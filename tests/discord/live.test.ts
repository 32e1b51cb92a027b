import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bridgeAddress, CONTROL_IMAGE, needsTestBed } from '../support/test-bed.ts';
import { startFake } from './client.ts';
import { obey } from './person.ts';
import { bridged, notApplicable, runLayer, startLayer, withOutcomes } from './run-layer.ts';

function liveOptions(discord, { token = discord.token, wait = 120_000, args = [] } = {}) {
  const live = { channel: discord.channel.id, user: discord.person.user.id, api: discord.apiUrl, wait };
  return { args, config: bridged({}, { live }), env: { CANARY_DISCORD: 'live', DISCORD_BOT_TOKEN: token } };
}

function asBot(discord, method, path, body = undefined) {
  const headers = { authorization: `Bot ${discord.token}` };
  return fetch(`${discord.apiUrl}/v10${path}`, { method, headers, body: body && JSON.stringify(body) });
}

const notices = (discord) => discord.messages(discord.channel).filter(({ author }) => author.bot);

function commandLines() {
  const pids = process.platform === 'linux' ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  return pids.flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return [];
    }
  });
}

test('a person who follows the terminal gets a Pass, and a second canary on the token is refused', async () => {
  // Not in the shape of a token, so that only knowing it can hide it.
  const discord = await startFake({ token: `plain-words-${process.pid}` });
  const started = startLayer(liveOptions(discord, { wait: 280_000 }));
  // The first run holds the token for as long as the person keeps it waiting.
  await started.waitForOutput('agent-canary: In ');
  const second = await runLayer(liveOptions(discord));
  obey(started, discord);
  await discord.until(() => discord.threads().length > 0, 200_000);
  expect(commandLines().some((line) => line.includes(discord.token))).toBe(false);

  const run = withOutcomes(await started.done);
  expect(run.outcomes, run.why).toEqual({});
  expect(notApplicable(run)).toEqual([
    'reply.rate-limited',
    'reply.after-reconnect',
    'access.other-user',
    'access.other-channel',
    'gateway.requests',
    'log.regression',
  ]);
  expect(second.check('gateway.ready')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringContaining('Another canary is using this bot token (on this machine)'),
  });
  expect([discord.connected, notices(discord)]).toEqual([0, []]);
  expect(discord.calls.filter(({ status }) => status === 401)).toEqual([]);

  const files = readdirSync(run.out, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const written = files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join('\n');
  expect(written).toContain(`https://discord.com/channels/${discord.channel.guild_id}/${discord.threads()[0].id}`);
  expect(written + run.output).not.toContain(discord.token);
});

test("an image reaches Discord over the pod's normal network, with the model still scripted", async (context) => {
  needsTestBed(context);
  const discord = await startFake();
  const host = await bridgeAddress();
  const door = createServer((socket) => {
    const fake = connect(discord.port, '127.0.0.1').on('error', () => socket.destroy());
    socket
      .on('error', () => fake.destroy())
      .pipe(fake)
      .pipe(socket);
  });
  context.onTestFinished(() => void door.close());
  await once(door.listen(0, host), 'listening');
  discord.origin = `http://${host}:${door.address().port}`;

  const options = liveOptions(discord, { args: ['-t', 'mention.one-reply'] });
  const started = startLayer({
    ...options,
    env: { ...options.env, CANARY_TARGET: 'bridged', CANARY_IMAGE: CONTROL_IMAGE },
  });
  obey(started, discord);
  const run = withOutcomes(await started.done);
  expect(run.check('mention.one-reply').result, run.why).toBe('pass');
  expect(readFileSync(join(run.out, 'report.md'), 'utf8')).toContain('normal network');
  expect([discord.connected, notices(discord)]).toEqual([0, []]);
});

test('something that still answers after the stop fails the run', async () => {
  const discord = await startFake();
  const started = startLayer(liveOptions(discord, { args: ['-t', 'gateway.stops'] }));
  obey(started, discord, ({ id, channel_id }) => {
    if (discord.connected === 0)
      void asBot(discord, 'POST', `/channels/${channel_id}/messages/${id}/threads`, { name: 'n' });
  });
  expect((await started.done).check('gateway.stops')).toMatchObject({
    result: 'fail',
    reason: expect.stringContaining('still uses'),
  });
});

test("another machine's notice in the channel refuses the run before the gateway starts", async () => {
  const discord = await startFake();
  await asBot(discord, 'POST', `/channels/${discord.channel.id}/messages`, {
    content: 'agent-canary is using this bot.',
  });
  // As if that machine kept renewing it.
  notices(discord)[0].edited_timestamp = new Date(Date.now() + 3_600_000).toISOString();
  const run = await runLayer(liveOptions(discord));
  expect(run.check('gateway.ready').reason).toContain('its notice in the channel');
  expect([run.row.result, discord.connectionEvents, notices(discord).length]).toEqual(['not-verified', [], 1]);
});

test('a stale notice is cleared, and a person who sends nothing leaves the row Not verified', async () => {
  const discord = await startFake();
  await asBot(discord, 'POST', `/channels/${discord.channel.id}/messages`, {
    content: 'agent-canary is using this bot.',
  });
  notices(discord)[0].timestamp = new Date(Date.now() - 3_600_000).toISOString();
  const run = await runLayer(liveOptions(discord, { wait: 300 }));
  expect(run.check('gateway.ready').result).toBe('pass');
  expect(run.check('mention.one-reply').reason).toContain('did not send what the terminal asked for');
  expect([run.row.result, discord.connected, notices(discord)]).toEqual(['not-verified', 0, []]);
});

test('a bot that may not write in threads is Not verified, before the gateway starts', async () => {
  const discord = await startFake();
  discord.channel.permission_overwrites.push({ id: discord.bot.id, type: 1, allow: '0', deny: String(1n << 38n) });
  const run = await runLayer(liveOptions(discord));
  expect(run.check('gateway.ready').reason).toContain('the bot lacks Send Messages in Threads.');
  expect([run.row.result, discord.connectionEvents, notices(discord)]).toEqual(['not-verified', [], []]);
});

test('a wrong token is Not verified, with the fix', async () => {
  const run = await runLayer(liveOptions(await startFake(), { token: 'not-the-token' }));
  expect(run.check('gateway.ready')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringMatching(/401.*Set DISCORD_BOT_TOKEN/),
  });
});
