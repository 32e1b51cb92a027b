import { expect, test } from 'agent-canary/test';

test('a thread keeps its history', async ({ discord, model }) => {
  model.next({ say: 'Noted.' });
  const first = await discord.mention('The release is on Friday.');
  expect(first).toReply('Noted.');

  expect(await discord.reply(first, 'When is it?')).toHaveToldModel('The release is on Friday.');
});

test('the OpenClaw gateway passes the reply on', async ({ openclaw, model }) => {
  model.next({ say: 'All is well.' });

  expect(await openclaw.send('Status?')).toReply('All is well.');
});

test('Canopy refuses a call with no key', async ({ canopy, evidence }) => {
  const { status } = await fetch(`${canopy.localUrl}/api/v1/agents/me`);
  evidence.add('status', status);

  expect(status).toBe(401);
});
