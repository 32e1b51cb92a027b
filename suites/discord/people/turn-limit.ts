// The limit on how long bots may talk with no person. The scenario plays the other bots.
import type { Message } from '../../../discord.ts';
import type { Finding } from '../../../layer.ts';
import { defineTopic } from '../layer.ts';
import { type Dialogue, dialogues } from './dialogue.ts';
import type { Post } from './exchange.ts';
import { botsGateway, HIGH_LIMIT, LOW_LIMIT, peopleGateway } from './gateways.ts';

/** More than the fixed caps that gateways have had beside their configured limit. */
const MANY = 120;

type Place = { id: string };

/** How many messages bots have posted since a person last wrote, deleted ones too. */
export function botTurnsIn({ fake }: Dialogue, place: Place): number {
  const log = fake.messageLog(place);
  return log.length - 1 - log.findLastIndex(({ message }) => !message.author.bot);
}

/** Whoever posted them. */
export function noticesIn({ fake, gateway }: Dialogue, place: Place): Message[] {
  const { notice } = gateway.features.require('botTurnLimit');
  return fake.messages(place).filter(({ content }) => content.search(notice) >= 0);
}

export function wrongNotices(dialogue: Dialogue, place: Place, expected: number, where: string): Finding[] {
  const { length } = noticesIn(dialogue, place);
  if (length === expected) return [];
  return [{ text: `${where} has ${length} notices of the turn limit instead of ${expected}.`, proof: dialogue.proof }];
}

/** A thread of the bot's, in which a person has written last but for the bot's answer. */
async function freshThread(dialogue: Dialogue): Promise<Place> {
  const { place } = await dialogue.open();
  await dialogue.open(place);
  return place;
}

/** Another bot talks, to nobody, until the thread has this many turns. */
function talkUpTo(dialogue: Dialogue, place: Place, turns: number): void {
  for (let turn = botTurnsIn(dialogue, place); turn < turns; turn++) {
    dialogue.members.otherBot.reply(place, `Turn ${turn + 1}.`);
  }
}

export const turnLimit = defineTopic(
  dialogues({
    'bots.turn-limit': {
      on: botsGateway,
      needs: ['botMessages', 'botTurnLimit'],
      passes: `The bot answered another bot up to ${LOW_LIMIT} turns in a thread, and again only after a person had written there.`,
      advice:
        "Count every bot's messages, the bot's own too, for each thread. Start again when a person writes, and only then.",
      async run(dialogue) {
        const { person, members } = dialogue;
        const [place, other] = [await freshThread(dialogue), await freshThread(dialogue)];
        const mentionIn =
          (where: Place): Post =>
          (text) =>
            members.otherBot.mention(text, { in: where });
        const useUp = async (when: string): Promise<void> => {
          while (botTurnsIn(dialogue, place) + 1 < LOW_LIMIT) {
            const what = `${when} bot's mention as turn ${botTurnsIn(dialogue, place) + 1} of ${LOW_LIMIT}`;
            if (!(await dialogue.answered(what, mentionIn(place))).isAnswered) return;
          }
        };
        await useUp('A');
        talkUpTo(dialogue, place, LOW_LIMIT);
        const late = dialogue.ignored("A bot's mention past the limit", mentionIn(place));
        await dialogue.answered("A bot's mention in another thread", mentionIn(other));
        person.pin(late.posted);
        await dialogue.settle();
        dialogue.ignored("A bot's mention past the limit, after a person had only pinned a message,", mentionIn(place));
        await dialogue.settle();
        // It is not addressed to the bot, which has to count it all the same.
        person.reply(place, `<@${members.otherBot.user.id}> Carry on.`);
        await dialogue.settle();
        await useUp('After a person had written, a');
      },
    },

    'bots.limit-notice': {
      on: botsGateway,
      needs: ['botMessages', 'botTurnLimit'],
      passes: 'The bot gave notice of the limit once, and not where another bot had, or where it has no part.',
      advice:
        'Give notice at the limit itself, only in a thread that the bot has a part in, and only if no other bot has.',
      async run(dialogue) {
        const { person, fake, members } = dialogue;
        const [own, warned] = [await freshThread(dialogue), await freshThread(dialogue)];
        const foreign = members.otherBot.startThread(person.reply(fake.channel, 'A topic'), 'A topic');
        const closed = fake.addChannel('not-allowed');
        for (const place of [foreign, closed]) talkUpTo(dialogue, place, LOW_LIMIT + 2);
        talkUpTo(dialogue, own, LOW_LIMIT);
        await dialogue.until(() => noticesIn(dialogue, own).length > 0);
        const [notice] = noticesIn(dialogue, own);
        talkUpTo(dialogue, own, 2 * LOW_LIMIT + 2);
        dialogue.expect(() => [
          ...wrongNotices(dialogue, own, 1, "The bot's thread"),
          ...wrongNotices(dialogue, foreign, 0, 'A thread that the bot has no part in'),
          ...wrongNotices(dialogue, closed, 0, 'A channel that is not allowed'),
        ]);
        if (!notice) return;
        dialogue.show('the notice', notice.content);
        talkUpTo(dialogue, warned, LOW_LIMIT - 1);
        members.partnerBot.reply(warned, notice.content);
        dialogue.expect(() => wrongNotices(dialogue, warned, 1, 'A thread where another bot gave notice first'));
        await dialogue.settle();
      },
    },

    'bots.high-limit': {
      on: peopleGateway,
      needs: ['botTurnLimit', 'trustedBots', 'trustedMentions'],
      passes: `With a limit of ${HIGH_LIMIT}, a bot's mention after ${MANY} turns was still answered.`,
      advice: 'Keep any fixed cap above the limits that the config accepts.',
      async run(dialogue) {
        const { place } = await dialogue.open();
        talkUpTo(dialogue, place, MANY);
        const late = dialogue.send(`A bot's mention after ${MANY} of ${HIGH_LIMIT} turns`, (text) =>
          dialogue.members.partnerBot.mention(text, { in: place }),
        );
        await dialogue.until(() => late.isAnswered || noticesIn(dialogue, place).length > 0);
      },
    },
  }),
);
