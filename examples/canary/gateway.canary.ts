import { expect, test } from 'agent-canary/test';

test('a quota error reaches the thread', async ({ discord, scriptedAgent }) => {
  scriptedAgent.script('Summarise', (prompt) => prompt.fail({ message: 'Out of credit' }));

  expect(await discord.mention('Summarise the release.')).toReply('Out of credit');
});

test('a thread outlives its agent', async ({ discord, scriptedAgent }) => {
  scriptedAgent.script('Build', (prompt) => prompt.say('Half an ans').process.kill());
  scriptedAgent.script('Again', (prompt) => prompt.say('Built.').end());
  const first = await discord.mention('Build it.');

  expect(await discord.reply(first, 'Again, please.')).toReply('Built.');
  expect(scriptedAgent.requests.map(({ method }) => method)).toContain('session/load');
});
