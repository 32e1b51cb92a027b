import { Agent, BARE_CLIENT } from '../../harness/acp/agent.ts';
import type { Session } from '../../harness/acp/session.ts';
import type { Topic } from '../../harness/engine/describe-layer.ts';
import { haltFor } from '../../harness/engine/recording.ts';
import { defineScenario, type Lab, type Scenario } from '../../harness/engine/scenario.ts';
import type { Entry } from '../../harness/evidence/transcript.ts';
import { type Halt, pass } from '../../harness/evidence/verdict.ts';
import { deploy } from '../../harness/layers/discord/deploy.ts';
import type { Stage } from '../../harness/layers/discord/stage.ts';
import type { DiscordCheck } from './layer.ts';

interface Deployed {
  stage: Stage;
  ready: Entry;
  /** A session of the same agent with no gateway in between, or why there is none. */
  direct: Session | Halt;
}

export const deployed: Scenario<Deployed> = {
  ...defineScenario<Deployed>('gateway', 'gateway.ready', async (lab, record) => {
    const stage = await deploy(lab);
    const direct = openDirectly(lab, stage).catch(haltFor);
    try {
      record('ready', await stage.start());
    } finally {
      record('direct', await direct);
    }
    record('stage', stage);
  }),
  lasting: true,
};

async function openDirectly(lab: Lab, { home }: Stage): Promise<Session> {
  const agent = await Agent.spawn(lab, { home, client: BARE_CLIENT });
  try {
    agent.accepted(await agent.initialize());
    return await agent.newSession();
  } finally {
    agent.connection.detach();
    await agent.connection.process.killTree();
  }
}

export const start: Topic<DiscordCheck> = {
  scenarios: [deployed],
  checks: {
    'gateway.ready': async ({ seen }) => pass('The gateway connected to Discord.', await seen(deployed, 'ready')),
  },
};
