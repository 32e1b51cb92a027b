import { expect, test } from 'agent-canary/test';

test('a cancel stops a running command', async ({ agent, model }) => {
  model.next({ tool: { kind: 'shell', command: 'sleep 600' } });
  const running = await agent.begin('Run the long job.', { permission: 'allow' });
  await running.waitForProcess('sleep 600');

  expect(await running.cancel()).toStopWith('cancelled');
  await expect(agent).not.toHaveProcess('sleep 600');
});
