import { Agent, BARE_CLIENT, type Session } from '../../acp.ts';
import { deploy, type GatewayDriver } from '../../experimental/discord.ts';
import {
  type Attempted,
  attempt,
  type CauseKey,
  type Entry,
  pass,
  type Scenario,
  type ScenarioContext,
} from '../../layer.ts';
import { defineScenario, defineTopic, step } from './layer.ts';

const BROKEN_IMAGE: CauseKey = { explainedBy: ['image.entrypoint', 'image.stock-start'] };

interface Deployed {
  driver: GatewayDriver;
  ready: Entry;
  /** A session of the same agent with no gateway in between, or why there is none. */
  direct: Attempted<Session>;
}

export const deployed: Scenario<Deployed> = {
  ...defineScenario<Deployed>('gateway', 'gateway.ready', async (context, record) => {
    const driver = await deploy(context);
    const direct = attempt(openDirectly(context, driver));
    try {
      record('ready', await step('gateway.ready', () => driver.start(), BROKEN_IMAGE));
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

export const start = defineTopic({
  scenarios: [deployed],
  checks: {
    'gateway.ready': async ({ observation }) =>
      pass('The gateway connected to Discord.', await observation(deployed, 'ready')),
  },
});
