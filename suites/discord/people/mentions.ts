// Which mentions call the bot, how they reach the agent, and whom the agent's own mentions ping.
import type { User } from '../../../discord.ts';
import { show } from '../../../experimental/layer.ts';
import { defineTopic } from '../layer.ts';
import type { Play } from '../scripted-turns.ts';
import { type Dialogue, dialogues } from './dialogue.ts';
import type { Exchange, Post } from './exchange.ts';
import { eagerGateway, peopleGateway, REACTION } from './gateways.ts';

/** Enough for a second message. */
export const PADDING = 'A line that only makes the answer longer.\n'.repeat(60);

/** Whom the bot's messages in the exchange's place have notified, deleted ones too. */
function pingedIn({ fake, gateway }: Dialogue, { place }: Exchange): User[] {
  const own = fake.messageLog(place).filter(({ message }) => message.author.id === gateway.chat.botId);
  return own.flatMap(({ pinged }) => pinged);
}

/** The agent ends with its answer, so that the rest has been posted once that shows. */
function saying(text: string): { play: Play } {
  return { play: (prompt, answer) => prompt.say(`${text}\n${answer}`).end() };
}

export const mentions = defineTopic(
  dialogues({
    'access.everyone': {
      on: eagerGateway,
      needs: ['openAccess'],
      passes: 'Set to, the bot served a user who is on no list, and only in its channel.',
      advice: 'Let this setting lift every check of the user, and no check of the channel.',
      async run(dialogue) {
        const { stranger } = dialogue.members;
        const closed = dialogue.fake.addChannel('elsewhere');
        dialogue.ignored('A mention in a channel that is not allowed', (text) =>
          stranger.mention(text, { in: closed }),
        );
        await dialogue.answered("With every user allowed, a stranger's mention", (text) => stranger.mention(text));
      },
    },

    'mention.addressed': {
      on: peopleGateway,
      passes: 'The bot answered its mention in each form, and no mention of anyone else.',
      advice: "Go by the message's `mentions`, and not by its text alone.",
      async run(dialogue) {
        const { person, fake, members } = dialogue;
        const inChannel: Post = (text) => person.reply(fake.channel, text);
        dialogue.ignored('A message in the channel with no mention', inChannel);
        dialogue.ignored('A mention of another user', (text) => inChannel(`<@${members.colleague.user.id}> ${text}`));
        dialogue.ignored('A mention of another bot', (text) => inChannel(`<@${members.otherBot.user.id}> ${text}`));
        dialogue.ignored("A person's @everyone", (text) => inChannel(`@everyone ${text}`));
        await dialogue.answered('A mention in the older form `<@!id>`', (text) =>
          inChannel(`<@!${fake.bot.id}> ${text}`),
        );
        const last = await dialogue.answered('A mention at the end', (text) => inChannel(`${text} <@${fake.bot.id}>`));
        const [to] = last.answers;
        if (to)
          await dialogue.answered("A reply to the bot's answer", (text) => person.reply(last.place, text, { to }));
      },
    },

    'mention.long': {
      on: peopleGateway,
      passes: 'A long multi-byte mention got a thread, and reached the agent whole.',
      advice: "Cut the thread's name to 100 characters at most, and never inside a character.",
      async run(dialogue) {
        // With three lengths of lead, a cut at a fixed byte falls inside a character of one of them.
        for (const lead of ['', 'a', 'ab']) {
          const long = `${lead}${'語'.repeat(900)}\n\n${'é🦜'.repeat(200)}`;
          const exchange = await dialogue.answered('A long mention', (text) =>
            dialogue.person.mention(`${long} ${text}`),
          );
          if (!exchange.isAnswered) return;
          dialogue.expect(() =>
            exchange.prompt?.text.includes(long) ? [] : [exchange.finding('did not reach the agent whole.')],
          );
        }
      },
    },

    'mention.text': {
      on: peopleGateway,
      needs: ['rawMentions'],
      passes: "The prompt kept the mentions of others as they were written, and lost the bot's own.",
      advice: "Remove only the bot's own mention. The agent needs the others to address anyone.",
      async run(dialogue) {
        const { person, fake, members } = dialogue;
        const kept = `Ask <@${members.colleague.user.id}> or <@${members.otherBot.user.id}> in <#${fake.channel.id}>.`;
        const own = [`<@${fake.bot.id}>`, `<@!${fake.bot.id}>`];
        const exchange = await dialogue.answered('A message with several mentions', (text) =>
          person.reply(fake.channel, `${own[0]} ${kept} ${text} ${own[1]}`),
        );
        const told = exchange.prompt?.text;
        if (told === undefined) return;
        dialogue.show('the prompt', told);
        dialogue.expect(() => [
          ...(told.includes(kept) ? [] : [exchange.finding(`reached the agent without ${show(kept)}.`)]),
          ...own.filter((one) => told.includes(one)).map((one) => exchange.finding(`still had the bot's own ${one}.`)),
        ]);
      },
    },

    'mention.role': {
      on: peopleGateway,
      needs: ['roleTriggers'],
      passes: 'The configured role called the bot, and another role did not.',
      advice: "Compare the message's `mention_roles` with the configured roles, and apply the allow-lists as well.",
      async run(dialogue) {
        const { person, fake, members, gateway } = dialogue;
        const [bots, staff] = [`<@&${members.botsRole.id}>`, `<@&${members.staffRole.id}>`];
        dialogue.ignored('A mention of another role', (text) => person.reply(fake.channel, `${staff} ${text}`));
        dialogue.ignored("A stranger's mention of the role", (text) =>
          members.stranger.reply(fake.channel, `${bots} ${text}`),
        );
        const called = await dialogue.answered('A mention of the role', (text) =>
          person.reply(fake.channel, `${bots} ${text}`),
        );
        const kept = gateway.features.present.rawMentions && called.prompt?.text.includes(bots);
        dialogue.expect(() => (kept ? [called.finding(`reached the agent with ${bots} still in it.`)] : []));
      },
    },

    'mention.reaction': {
      on: peopleGateway,
      needs: ['reactionPrompts'],
      passes: "The configured reaction prompted the thread's session, and no other reaction did.",
      advice: 'Ask for the intent for reactions, and treat one as a message from the user who reacted.',
      async run(dialogue) {
        const { person, members, gateway } = dialogue;
        const [opened, other] = [await dialogue.open(), await dialogue.open()];
        const promptsIn = ({ prompt }: Exchange): number =>
          gateway.agent.prompts.filter(({ session }) => session === prompt?.session).length;
        for (const answer of other.answers) {
          members.stranger.react(answer, REACTION.emoji);
          members.otherBot.react(answer, REACTION.emoji);
          person.react(answer, '🎉');
        }
        await dialogue.settle();
        dialogue.expect(() =>
          promptsIn(other) > 1
            ? [{ text: "A stranger's or a bot's reaction, or another emoji, prompted the agent." }]
            : [],
        );
        const react: Post = () => {
          for (const answer of opened.answers) person.react(answer, REACTION.emoji);
          return opened.posted;
        };
        const reaction = await dialogue.answered(`A ${REACTION.emoji} on an answer`, react, { trigger: REACTION.text });
        const { prompt } = reaction;
        dialogue.expect(() =>
          prompt && prompt.session !== opened.prompt?.session ? [reaction.finding('went to another session.')] : [],
        );
      },
    },

    'reply.pings': {
      on: peopleGateway,
      needs: ['answerMentions'],
      passes: 'The user, the bot and the role that the agent mentioned were each notified.',
      advice:
        'Post an answer with a mention as a new message. An edit notifies nobody, and other bots never hear of it.',
      async run(dialogue) {
        const { person, members } = dialogue;
        const { colleague, otherBot, staffRole } = members;
        const cases = [
          ['a user', `<@${colleague.user.id}>`, colleague],
          ['another bot', `<@!${otherBot.user.id}>`, otherBot],
          ['a role', `<@&${staffRole.id}>`, colleague],
        ] as const;
        for (const [whom, mention, { user }] of cases) {
          const what = `An answer that mentions ${whom}`;
          const exchange = await dialogue.answered(what, (text) => person.mention(text), saying(`Over to ${mention}.`));
          // The text may show in a preview first.
          await dialogue.gateway.soon(() => !exchange.isAnswered || pingedIn(dialogue, exchange).includes(user));
          const isMissed = exchange.isAnswered && !pingedIn(dialogue, exchange).includes(user);
          dialogue.expect(() => (isMissed ? [exchange.finding(`did not notify ${user.username}.`)] : []));
        }
      },
    },

    'reply.everyone': {
      on: peopleGateway,
      passes: "The agent's @everyone and @here notified nobody: in a short answer, a long one, and beside a mention.",
      advice: 'Send `allowed_mentions` without "everyone" with each message.',
      async run(dialogue) {
        const { person, members } = dialogue;
        const cases = {
          'a short answer': '@everyone @here Look.',
          'the later part of a long answer': `${PADDING}@here Look.`,
          'an answer that also mentions a user': `@everyone Ask <@${members.colleague.user.id}>.`,
        };
        for (const [where, said] of Object.entries(cases)) {
          const exchange = await dialogue.answered(
            `The question for ${where}`,
            (text) => person.mention(text),
            saying(said),
          );
          const text = `The agent's @everyone or @here pinged the whole server, in ${where}.`;
          dialogue.expect(() =>
            pingedIn(dialogue, exchange).includes(members.stranger.user) ? [{ text, proof: exchange.proof }] : [],
          );
        }
      },
    },
  }),
);
