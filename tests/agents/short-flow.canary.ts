import { expect, test } from 'agent-canary/test';

test('short flow', async ({ agent, model, workspace, evidence }) => {
  const [first, second, content] = [evidence.marker(), evidence.marker(), evidence.marker()];

  model.next({ say: first });
  expect(await agent.prompt('Say the first word.')).toReply(first);

  const command = `echo ${content} > ${workspace.path('note.txt')}`;
  model.next({ tool: { kind: 'shell', command } }, { say: second });
  const turn = await agent.prompt('Write the note.', { permission: 'allow' });
  expect(turn).toHaveToldModel(first);
  expect(turn).toReply(second);
  expect(turn).toStopWith('end_turn');
  await expect(workspace).toHaveFile('note.txt', content);

  model.next({ hold: 'Once upon a time' });
  const running = await agent.begin('Tell a long story.');
  await running.waitForHold();
  expect(await running.cancel()).toStopWith('cancelled');
});
