import { expect, test } from 'agent-canary/test';

test('a refused write leaves no file', async ({ agent, model, workspace }) => {
  await agent.enterMode('asks');
  model.next({ tool: { kind: 'write', path: workspace.path('deploy.sh'), content: 'exit 1\n' } });

  const turn = await agent.prompt('Write the deploy script.', { permission: 'reject' });

  expect(turn).toHaveAskedPermission();
  expect(turn).toHaveUpdate('tool_call', { kind: 'edit' });
  await expect(workspace).not.toHaveFile('deploy.sh');
});

test('a file that it reads reaches the model', async ({ agent, model, workspace, evidence }) => {
  const codeWord = evidence.marker();
  await workspace.write('NOTES.md', `The code word is ${codeWord}.`);
  model.next({ tool: { kind: 'read', path: workspace.path('NOTES.md') } }, { say: 'I have read it.' });

  const turn = await agent.prompt('Read the notes.', { permission: 'allow' });

  expect(turn).toHaveToldModel(codeWord);
  expect(turn).toReply('I have read it.');
  expect(turn).toStopWith('end_turn');
});
