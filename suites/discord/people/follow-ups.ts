// Which messages without a mention the bot answers in a thread, alone and among other bots.
import { defineTopic } from '../layer.ts';
import { dialogues } from './dialogue.ts';
import type { Post } from './exchange.ts';
import { botsGateway, eagerGateway, secondGateway } from './gateways.ts';

export const followUps = defineTopic(
  dialogues({
    'follow-up.alone': {
      on: botsGateway,
      needs: ['followUps'],
      passes:
        'The bot needed no mention where it was the only bot to have written, and one elsewhere, also after a restart.',
      advice: 'Note each message of another bot before anything filters it, and keep that note across a restart.',
      async run(dialogue) {
        const { person, fake, members } = dialogue;
        const unaddressed =
          (where: { id: string }): Post =>
          (text) =>
            person.reply(where, text);
        const joined = person.startThread(person.reply(fake.channel, 'A topic'), 'A topic');
        dialogue.ignored('A message in a thread that the bot has no part in', unaddressed(joined));
        const { place: shared } = await dialogue.open();
        await dialogue.open(joined);
        await dialogue.answered('A message in a thread that the bot was called into', unaddressed(joined));
        await dialogue.answered('A message in its own thread', unaddressed(shared));

        members.otherBot.reply(shared, 'I am here too.');
        await dialogue.open(shared);
        dialogue.ignored('A message with no mention, after another bot had written,', unaddressed(shared));
        dialogue.ignored('A mention of only the other bot', (text) =>
          person.mention(text, { in: shared, bot: members.otherBot.user }),
        );
        await dialogue.settle();

        await dialogue.restart();
        dialogue.ignored('After a restart, a message with no mention beside another bot', unaddressed(shared));
        await dialogue.answered(
          'After a restart, a message in a thread that the bot was called into',
          unaddressed(joined),
        );
      },
    },

    'follow-up.always': {
      on: eagerGateway,
      needs: ['followUps'],
      passes:
        'Set to, the bot answered without a mention beside another bot, but not in a thread that it has no part in.',
      advice: 'Answer a message without a mention only where the bot has started the thread or written in it.',
      async run(dialogue) {
        const { person, fake, members } = dialogue;
        const foreign = members.otherBot.startThread(person.reply(fake.channel, 'A topic'), 'A topic');
        dialogue.ignored("A message in another bot's thread", (text) => person.reply(foreign, text));
        const { place } = await dialogue.open();
        members.otherBot.reply(place, 'I am here too.');
        await dialogue.open(place);
        await dialogue.answered('A message with no mention beside another bot', (text) => person.reply(place, text));
      },
    },

    'follow-up.never': {
      on: secondGateway,
      needs: ['followUps'],
      passes: 'Set to, the bot needed a mention even in its own thread.',
      advice: 'With this setting, answer only mentions.',
      async run(dialogue) {
        const { place } = await dialogue.open();
        dialogue.ignored('A message with no mention in its own thread', (text) => dialogue.person.reply(place, text));
        await dialogue.open(place);
      },
    },
  }),
);
