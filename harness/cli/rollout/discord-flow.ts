import type { GatewayAdapter } from '../../config/gateway-adapter.ts';
import type { Home } from '../../engine/launch.ts';
import type { Lab } from '../../engine/scenario.ts';
import { notApplicable, observed, pass, type Verdict } from '../../evidence/verdict.ts';
import { Changes } from '../../fakes/discord/changes.ts';
import { LiveChat } from '../../layers/discord/chats/live-chat.ts';
import type { Host } from '../../layers/discord/hosts/host.ts';
import { Stage } from '../../layers/discord/stage.ts';
import type { LocalProcess } from '../../runtime/process/local-process.ts';
import type { Container } from './container.ts';

/** Shows that the token and the channel work, which is better known before a change than after it. */
export async function reachDiscord(lab: Lab): Promise<Verdict> {
  const live = lab.target.gateway?.live;
  if (!live) return notApplicable('Live Discord is not configured.');
  const chat = await LiveChat.open(lab, live, new Changes());
  return pass("The bot's token works, and it sees the channel.", observed('channel', chat.link(chat.channelId)));
}

/** A person mentions the deployed bot, which answers with its own agent, model and home. */
export async function talkOnDiscord(
  lab: Lab,
  adapter: GatewayAdapter | undefined,
  container: Container,
): Promise<Verdict> {
  const settings = lab.target.gateway;
  if (!settings?.live || !adapter) return notApplicable('Live Discord is not configured.');
  const changes = new Changes();
  const chat = await LiveChat.open(lab, settings.live, changes);
  const home: Home = { place: await lab.place(), command: [], env: {}, model: undefined };
  const stage = new Stage({ lab, adapter, settings, home, chat, host: followerOf(container), changes });
  lab.defer(async () => void (await stage.stop('kill')));
  await stage.start();
  const turn = await stage.converse();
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
