// Which messages of other bots the gateway answers. The scenario plays those bots.
import type { MessageRecord } from '../../../discord.ts';
import { marker } from '../../../layer.ts';
import { defineTopic } from '../layer.ts';
import { dialogues } from './dialogue.ts';
import type { Exchange, Post } from './exchange.ts';
import { botsGateway, eagerGateway, peopleGateway } from './gateways.ts';
import { wrongContext } from './sender.ts';

/** More than the small fixed caps that gateways have had beside their configured limit. */
const IN_A_ROW = 12;

export const botMessages = defineTopic(
  dialogues({
    'bots.ignored': {
      needs: ['botMessages'],
      passes: 'With the default settings, no message of another bot reached the agent.',
      advice: 'Ignore other bots unless the config admits them.',
      async run(dialogue) {
        const { otherBot } = dialogue.members;
        const { place } = await dialogue.open();
        dialogue.ignored("With bots off, a bot's mention in the channel", (text) => otherBot.mention(text));
        dialogue.ignored("With bots off, a bot's mention in a thread", (text) => otherBot.mention(text, { in: place }));
        dialogue.ignored("With bots off, a bot's message in a thread", (text) => otherBot.reply(place, text));
      },
    },

    'bots.mentions': {
      on: botsGateway,
      needs: ['botMessages'],
      passes: "Set to, the bot answered another bot's mention in its thread, and nothing else of that bot.",
      advice: 'Admit a bot by the setting for bots instead of the list of users, and keep to the list of channels.',
      async run(dialogue) {
        const { fake, members } = dialogue;
        const { otherBot } = members;
        const opened = await dialogue.open();
        const { place } = opened;
        dialogue.ignored("A bot's message with no mention", (text) => otherBot.reply(place, text));
        const closed = fake.addChannel('closed');
        dialogue.ignored("A bot's mention in a channel that is not allowed", (text) =>
          otherBot.mention(text, { in: closed }),
        );
        const called = await dialogue.answered("A bot's mention", (text) => otherBot.mention(text, { in: place }));
        const isElsewhere = called.prompt && called.prompt.session !== opened.prompt?.session;
        dialogue.expect(() => [
          ...wrongContext(dialogue, called),
          ...(isElsewhere ? [called.finding('went to another session.')] : []),
        ]);
      },
    },

    'bots.own-messages': {
      on: botsGateway,
      needs: ['botMessages'],
      passes: 'An answer in which the bot mentioned itself did not come back as a prompt.',
      advice: "Ignore the bot's own messages, whatever the setting for other bots.",
      async run(dialogue) {
        const { person, fake, members, gateway } = dialogue;
        const { place } = await dialogue.open();
        // Beside another bot, a gateway posts its answer instead of editing it in, so that it hears its own mention.
        members.otherBot.reply(place, 'I am here too.');
        const exchange = await dialogue.answered('A mention', (text) => person.mention(text, { in: place }), {
          play: (prompt, answer) => prompt.say(`I am <@${fake.bot.id}>. ${answer}`).end(),
        });
        await dialogue.settle();
        dialogue.expect(() => {
          const echo = gateway.agent.prompts.find(({ text }) => text.includes(exchange.answer));
          return echo
            ? [{ text: "The bot's own answer came back to its agent as a prompt.", proof: [echo.entry] }]
            : [];
        });
      },
    },

    'bots.all': {
      on: eagerGateway,
      needs: ['botMessages'],
      passes: `Set to, the bot answered ${IN_A_ROW} messages in a row of another bot in its thread, and none elsewhere.`,
      advice: 'Answer a bot without a mention only in a thread that the bot has a part in, up to the configured limit.',
      async run(dialogue) {
        const { person, fake, members } = dialogue;
        const { partnerBot } = members;
        const foreign = partnerBot.startThread(person.reply(fake.channel, 'A topic'), 'A topic');
        dialogue.ignored("A bot's message in the channel", (text) => partnerBot.reply(fake.channel, text));
        dialogue.ignored("A bot's message in a thread that the bot has no part in", (text) =>
          partnerBot.reply(foreign, text),
        );
        const { place } = await dialogue.open();
        const send = (): Exchange =>
          dialogue.send(`One of ${IN_A_ROW} messages in a row of a bot`, (text) => partnerBot.reply(place, text));
        const row = Array.from({ length: IN_A_ROW }, send);
        await dialogue.until(() => row.every(({ isAnswered }) => isAnswered));
      },
    },

    'bots.trusted': {
      on: eagerGateway,
      needs: ['botMessages', 'trustedBots'],
      passes: 'Only the bot on the list of trusted bots reached the agent.',
      advice: "Check each bot's id against the list, also when it mentions the bot.",
      async run(dialogue) {
        const { partnerBot, otherBot } = dialogue.members;
        const { place } = await dialogue.open();
        dialogue.ignored("An untrusted bot's message", (text) => otherBot.reply(place, text));
        dialogue.ignored("An untrusted bot's mention", (text) => otherBot.mention(text, { in: place }));
        await dialogue.answered("A trusted bot's mention", (text) => partnerBot.mention(text, { in: place }));
      },
    },

    'bots.trusted-mention': {
      on: peopleGateway,
      needs: ['trustedBots', 'trustedMentions'],
      passes: "With bots off, a trusted bot's mention still brought the bot into a thread, and nothing else did.",
      advice: "Treat a trusted bot's mention as an allowed person's, though the bot is not on the list of users.",
      async run(dialogue) {
        const { person, fake, members } = dialogue;
        const { partnerBot, otherBot } = members;
        const thread = partnerBot.startThread(person.reply(fake.channel, 'A topic'), 'A topic');
        await dialogue.answered("With bots off, a trusted bot's mention", (text) =>
          partnerBot.mention(text, { in: thread }),
        );
        dialogue.ignored("With bots off, a trusted bot's message with no mention", (text) =>
          partnerBot.reply(thread, text),
        );
        dialogue.ignored("With bots off, an untrusted bot's mention", (text) => otherBot.mention(text, { in: thread }));
      },
    },

    'bots.involvement': {
      on: botsGateway,
      needs: ['botMessages', 'involvementGate'],
      passes: "An untrusted bot's mention reached the agent only after a person had called the bot into the thread.",
      advice: "Drop an untrusted bot's mention in a thread that the bot has neither started nor written in.",
      async run(dialogue) {
        const { person, fake, members } = dialogue;
        const { otherBot } = members;
        const thread = otherBot.startThread(person.reply(fake.channel, 'A topic'), 'A topic');
        const mention: Post = (text) => otherBot.mention(text, { in: thread });
        dialogue.ignored("An untrusted bot's mention in a thread that the bot has no part in", mention);
        await dialogue.settle();
        await dialogue.open(thread);
        await dialogue.answered("That bot's mention after a person's", mention);
      },
    },

    'bots.no-streaming': {
      on: botsGateway,
      needs: ['noStreamingWithBots'],
      passes: 'Beside another bot, each answer was posted once and never edited.',
      advice: 'Decide for each turn whether another bot has written in the thread, also when it got no answer.',
      async run(dialogue) {
        const { person, fake, members, gateway } = dialogue;
        const joined = members.otherBot.startThread(person.reply(fake.channel, 'A topic'), 'A topic');
        const own = (await dialogue.open()).place;
        for (const place of [own, joined]) members.otherBot.reply(place, 'I am here too.');
        await dialogue.settle();
        for (const [where, place] of [
          ['its own thread', own],
          ["another bot's thread", joined],
        ] as const) {
          const exchange = await dialogue.answered(`A mention in ${where}`, (text) =>
            person.mention(text, { in: place }),
          );
          dialogue.expect(() => {
            const isReply = ({ message }: MessageRecord): boolean =>
              message.author.id === gateway.chat.botId && BigInt(message.id) > BigInt(exchange.posted.id);
            const changed = fake
              .messageLog(place)
              .filter((one) => isReply(one) && (one.deleted || one.revisions.length > 1));
            return changed.length > 0 ? [exchange.finding('got a reply that was edited, beside another bot.')] : [];
          });
        }
      },
    },

    'bots.final-answer': {
      on: botsGateway,
      needs: ['finalAnswerOnly'],
      passes: 'Beside another bot, the reply was what the agent said after its last tool call.',
      advice: 'Post the text that follows the last tool call, and read directives from the start of the turn.',
      async run(dialogue) {
        const { person, members, gateway } = dialogue;
        const { place, posted } = await dialogue.open((await dialogue.open()).place);
        members.otherBot.reply(place, 'I am here too.');
        await dialogue.settle();
        const directive = gateway.features.present.replyDirective?.text(posted.id) ?? '';
        const [remark, start] = [marker('remark'), marker('start')];
        const exchange = await dialogue.answered(
          'A turn with a tool call',
          (text) => person.mention(text, { in: place }),
          {
            play: (prompt, answer) => {
              prompt.say(`${directive}確認します ${remark}`);
              prompt.update({ sessionUpdate: 'tool_call', toolCallId: 'a', title: 'look', status: 'in_progress' });
              prompt.update({ sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'completed' });
              prompt.say(`${start} `, answer).end();
            },
          },
        );
        dialogue.expect(() => {
          const [answer] = exchange.answers;
          if (!answer) return [];
          return [
            exchange.replies.some(({ content }) => content.includes(remark)) &&
              'also shows what the agent said before it.',
            !answer.content.includes(start) && 'lost the start of its answer.',
            directive && answer.message_reference?.message_id !== posted.id && 'lost the directive at its start.',
          ].flatMap((text) => (text ? exchange.finding(text) : []));
        });
      },
    },
  }),
);
