import { defineTopic } from '../layer.ts';
import { dialogues } from './dialogue.ts';
import { peopleGateway } from './gateways.ts';

export const direct = defineTopic(
  dialogues({
    'dm.answered': {
      on: peopleGateway,
      needs: ['directMessages'],
      passes: 'Direct messages were answered in place, each person in one session of their own.',
      advice: 'Treat a direct channel as a thread that needs no mention. Discord allows no thread inside it.',
      async run(dialogue) {
        const { person, members, gateway } = dialogue;
        const first = await dialogue.answered('A direct message', (text) => person.directMessage(text));
        if (!first.isAnswered) return;
        const other =
          gateway.features.present.userList &&
          (await dialogue.answered("Another person's direct message", (text) => members.colleague.directMessage(text)));
        const second = await dialogue.answered('A second direct message', (text) => person.directMessage(text));
        const session = first.prompt?.session;
        dialogue.expect(() => [
          ...(second.prompt && second.prompt.session !== session ? [second.finding('went to another session.')] : []),
          ...(other && other.prompt?.session === session ? [other.finding("went to the first person's session.")] : []),
        ]);
      },
    },

    'dm.other-user': {
      on: peopleGateway,
      needs: ['directMessages'],
      passes: 'The direct message of a user who is not on the allow-list did not reach the agent.',
      advice: 'Apply the allow-list of users to direct messages too.',
      async run(dialogue) {
        dialogue.ignored("A stranger's direct message", (text) => dialogue.members.stranger.directMessage(text));
      },
    },

    'dm.off': {
      needs: ['directMessages'],
      passes: 'With the default settings, a direct message did not reach the agent.',
      advice: 'Ignore direct messages unless the config turns them on.',
      async run(dialogue) {
        const { person, fake } = dialogue;
        dialogue.ignored('With direct messages off, one', (text) => person.directMessage(text));
        dialogue.ignored('With direct messages off, one with a mention', (text) =>
          person.directMessage(`<@${fake.bot.id}> ${text}`),
        );
      },
    },
  }),
);
