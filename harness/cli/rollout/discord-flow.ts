import { Changes } from '../../base/wait.ts';
import type { GatewayAdapter } from '../../config/gateway-adapter.ts';
import type { PreparedEnvironment } from '../../engine/prepare-environment.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { notApplicable, observed, pass, type Verdict } from '../../evidence/verdict.ts';
import { LiveChat } from '../../layers/discord/chats/live-chat.ts';
import { GatewayDriver } from '../../layers/discord/gateway-driver.ts';
import type { Host } from '../../layers/discord/hosts/host.ts';
import type { LocalProcess } from '../../runtime/process/local-process.ts';
import type { Container } from './container.ts';

/** Shows that the token and the channel work, which is better known before a change than after it. */
export async function reachDiscord(context: ScenarioContext): Promise<Verdict> {
  const live = context.target.gateway?.live;
  if (!live) return notApplicable('Live Discord is not configured.');
  const chat = await LiveChat.open(context, live, new Changes());
  return pass("The bot's token works, and it sees the channel.", observed('channel', chat.link(chat.channelId)));
}

/** A person mentions the deployed bot, which answers with its own agent, model and home. */
export async function talkOnDiscord(
  context: ScenarioContext,
  adapter: GatewayAdapter | undefined,
  container: Container,
): Promise<Verdict> {
  const settings = context.target.gateway;
  if (!settings?.live || !adapter) return notApplicable('Live Discord is not configured.');
  const changes = new Changes();
  const chat = await LiveChat.open(context, settings.live, changes);
  const prepared: PreparedEnvironment = {
    environment: await context.environment(),
    command: [],
    env: {},
    model: undefined,
  };
  const driver = new GatewayDriver({
    context,
    adapter,
    settings,
    prepared,
    chat,
    host: followerOf(container),
    changes,
  });
  context.defer(async () => void (await driver.stop('kill')));
  await driver.start();
  const turn = await driver.converse();
  return pass(`The deployed bot answered in ${chat.link(turn.thread)}.`, ...turn.proof);
}

/** The gateway is the cluster's to start and stop. All that starts and stops here is the reading of its log. */
function followerOf(container: Container): Host {
  let follower: LocalProcess | undefined;
  const stop = async (): Promise<void> => follower?.kill();
  process.once('exit', () => void stop());
  return {
    start: async () => {
      follower = container.logs('--follow');
      return follower;
    },
    terminate: stop,
    kill: stop,
    processIds: async () => [],
    shell: async () => '',
  };
}
