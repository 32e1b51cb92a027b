// The gateways that these scenarios share. Each has the settings of whichever of its features the gateway has.
import type { FakeDiscord } from '../../../discord.ts';
import { FakeSpeech, type GatewayDriver } from '../../../experimental/discord.ts';
import { defineScenario } from '../layer.ts';
import { defineSharedGateway, type SharedGateway, startScriptedGateway } from '../scripted-gateway.ts';
import { onScriptedAgent } from '../tested-against.ts';
import { loginScript } from './login-script.ts';
import { membersOf } from './members.ts';

export const REACTION = { emoji: '👍', text: 'Approved by a reaction' };
export const LOW_LIMIT = 8;
export const HIGH_LIMIT = 200;

const speechByServer = new WeakMap<FakeDiscord, FakeSpeech>();

/** The speech service that `peopleGateway` has been pointed at. */
export function speechOf({ chat }: GatewayDriver): FakeSpeech {
  return speechByServer.get(chat.fake as FakeDiscord) as FakeSpeech;
}

/** It serves two people, in direct messages too. It ignores bots, though it trusts one. */
export const peopleGateway: SharedGateway = defineSharedGateway(
  'people',
  'mention.addressed',
  async ({ context, features: { present }, fake, environment }) => {
    const { colleague, partnerBot, botsRole } = membersOf(fake);
    if (present.commandCleanup) fake.bots[0].register(['models', 'cancel'], 'guild');
    const speech = await FakeSpeech.start();
    context.defer(() => speech.close());
    speechByServer.set(fake, speech);
    return {
      settings: [
        present.userList?.settings([fake.person.user.id, colleague.user.id]),
        present.roleTriggers?.settings([botsRole.id]),
        present.reactionPrompts?.settings({ [REACTION.emoji]: REACTION.text }),
        present.directMessages?.settings,
        present.speechToText?.settings({ url: `${await environment.expose(speech)}/v1`, key: speech.key }),
        present.trustedBots?.settings([partnerBot.user.id]),
        present.botTurnLimit?.settings(HIGH_LIMIT),
      ],
      env: present.loginCommand && { [present.loginCommand.variable]: loginScript(environment) },
    };
  },
);

/** It answers any bot that mentions it, up to a low limit. */
export const botsGateway: SharedGateway = defineSharedGateway('bots', 'bots.mentions', ({ features: { present } }) => ({
  settings: [
    present.botMessages?.settings('mentions'),
    present.followUps?.settings('alone'),
    present.botTurnLimit?.settings(LOW_LIMIT),
  ],
}));

/** Another bot on the server of `botsGateway`. It differs only in that it always needs a mention. */
export const secondGateway: SharedGateway = onScriptedAgent({
  ...defineScenario('second-bot', 'bots.hand-off', async (context, record) => {
    const joins = await context.observation(botsGateway, 'gateway');
    const bot = (joins.chat.fake as FakeDiscord).addBot('second-bot');
    const gateway = await startScriptedGateway(context, 'second-bot', {
      joins,
      bot,
      setUp: ({ features: { present } }) => ({
        settings: [
          present.botMessages?.settings('mentions'),
          present.followUps?.settings('never'),
          present.botTurnLimit?.settings(LOW_LIMIT),
        ],
      }),
    });
    record('gateway', gateway);
  }),
  lasting: true,
});

/** In its threads it answers whatever anyone writes, and whatever the one bot that it trusts writes. */
export const eagerGateway: SharedGateway = defineSharedGateway(
  'eager',
  'bots.all',
  ({ features: { present }, fake }) => ({
    settings: [
      present.openAccess?.settings,
      present.botMessages?.settings('all'),
      present.trustedBots?.settings([membersOf(fake).partnerBot.user.id]),
      present.followUps?.settings('always'),
      present.botTurnLimit?.settings(HIGH_LIMIT),
    ],
  }),
);
