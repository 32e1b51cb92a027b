import { expect, test } from 'agent-canary/test';

test('a cancel stops a running command', async ({ agent, model, workspace }) => {
  await workspace.write('job.sh', 'sleep 600\n');
  model.next({ tool: { kind: 'shell', command: `sh ${workspace.path('job.sh')}` } });
  const running = await agent.begin('Run the long job.', { permission: 'allow' });
  await running.waitForProcess('sleep 600');

  expect(await running.cancel()).toStopWith('cancelled');
  await expect(agent).not.toHaveProcess('sleep 600');
});

test('a cancel drops the model request', async ({ agent, model }) => {
  model.next({ hold: 'Once upon a time' });
  const running = await agent.begin('Tell a long story.');
  await running.waitForHold();

  const turn = await running.cancel();

  expect(turn).toStopWith('cancelled');
  expect(turn).toHaveDroppedModelRequest();
});
