import { Agent, BARE_CLIENT } from '../../harness/acp/agent.ts';
import type { Session } from '../../harness/acp/session.ts';
import type { Topic } from '../../harness/engine/describe-layer.ts';
import { toVerdictError } from '../../harness/engine/recording.ts';
import { defineScenario, type Scenario, type ScenarioContext } from '../../harness/engine/scenario.ts';
import type { Entry } from '../../harness/evidence/transcript.ts';
import { pass, type VerdictError } from '../../harness/evidence/verdict.ts';
import { deploy } from '../../harness/layers/discord/deploy.ts';
import type { GatewayDriver } from '../../harness/layers/discord/gateway-driver.ts';
import type { DiscordCheck } from './layer.ts';

interface Deployed {
  driver: GatewayDriver;
  ready: Entry;
  /** A session of the same agent with no gateway in between, or why there is none. */
  direct: Session | VerdictError;
}

export const deployed: Scenario<Deployed> = {
  ...defineScenario<Deployed>('gateway', 'gateway.ready', async (context, record) => {
    const driver = await deploy(context);
    const direct = openDirectly(context, driver).catch(toVerdictError);
    try {
      record('ready', await driver.start());
    } finally {
      record('direct', await direct);
    }
    record('driver', driver);
  }),
  lasting: true,
};

async function openDirectly(context: ScenarioContext, { prepared }: GatewayDriver): Promise<Session> {
  const agent = await Agent.spawn(context, { prepared, client: BARE_CLIENT });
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
    'gateway.ready': async ({ observation }) =>
      pass('The gateway connected to Discord.', await observation(deployed, 'ready')),
  },
};
