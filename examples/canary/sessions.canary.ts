import { expect, test } from 'agent-canary/test';

test('a second session knows nothing of the first', async ({ agent, evidence }) => {
  const codeWord = evidence.marker();
  await agent.prompt(`The code word is ${codeWord}.`);

  const other = await agent.newSession();

  expect(await other.prompt('What is the code word?')).not.toHaveToldModel(codeWord);
});

test.for(['clean', 'kill'])('a session survives a %s restart', async (how, { agent, evidence }) => {
  const codeWord = evidence.marker();
  await agent.prompt(`The code word is ${codeWord}.`);

  await agent.restart(how);

  await expect(agent).toHaveSentUpdate('user_message_chunk');
  expect(await agent.prompt('What is the code word?')).toHaveToldModel(codeWord);
});

test("the client's MCP server is started", async ({ agent, mcp }) => {
  await agent.start({ mcpServers: [mcp.server] });
  await agent.prompt('Hello.');

  await expect(mcp).toHaveReceived('initialize');
});
