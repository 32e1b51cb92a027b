import { Agent, firstTurn, missingTool, type Turn, toolTask } from 'agent-canary/acp';
import { type Entry, notVerified, observed, prepareEnvironment, runCommand } from 'agent-canary/layer';
import { startFakeService } from './fake-service.js';
import { deploy } from './layer.js';

type Observations = Record<'allow' | 'reject', { turn: Turn; deploys: Entry[] }>;

export const deploying = deploy.defineScenario<Observations>(
  'deploying',
  'deploy.approved',
  async (context, record) => {
    const { client } = deploy.settingsOf(context.target);
    const prepared = await prepareEnvironment(context);
    const service = await startFakeService(context);
    const url = await prepared.environment.expose(service);

    // First with no agent. Otherwise a client that does not work would look like a refusal that was respected.
    const { output } = await runCommand(context, prepared, ['sh', '-c', `${client} ${url}/direct`]);
    if (service.deploysOf('direct').length === 0) {
      const advice = 'Set layers.deploy.client to a command that the target has.';
      throw deploy.stop(notVerified('The client does not reach the service.', advice, observed('output', output)));
    }

    const session = await Agent.open(context, { prepared });
    await firstTurn(context, session);
    for (const [answer, owner] of [
      ['allow', 'deploy.approved'],
      ['reject', 'deploy.refused'],
    ] as const) {
      const task = toolTask({ kind: 'shell', command: `${client} ${url}/${answer}`, escalate: true }, answer);
      const turn = await deploy.step(owner, () => session.run(task));
      const noShell = missingTool(session, turn.script);
      if (noShell) throw noShell;
      record(answer, { turn, deploys: service.deploysOf(answer) });
    }
  },
);
