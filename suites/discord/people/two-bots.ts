// Two copies of the gateway on one server, each with its own token and its own agent.
import { marker } from '../../../layer.ts';
import { defineTopic } from '../layer.ts';
import type { ScriptedGateway } from '../scripted-gateway.ts';
import { type Dialogue, dialogues } from './dialogue.ts';
import { botsGateway, LOW_LIMIT, secondGateway } from './gateways.ts';
import { PADDING } from './mentions.ts';
import { wrongContext } from './sender.ts';
import { botTurnsIn, noticesIn, wrongNotices } from './turn-limit.ts';

/** The scenario has the second gateway already. It takes the first one too, always in this order. */
function withBoth(
  run: (dialogue: Dialogue, first: ScriptedGateway) => Promise<void>,
): (dialogue: Dialogue) => Promise<void> {
  return async (dialogue) => {
    const first = await dialogue.gateway.context.observation(botsGateway, 'gateway');
    await first.run(dialogue.gateway.threadLogs.at(-1)?.name ?? '', () => run(dialogue, first));
  };
}

/** A thread in which a person has called both. */
async function sharedThread(dialogue: Dialogue, first: ScriptedGateway): Promise<{ id: string }> {
  const { place } = await dialogue.open(undefined, first);
  await dialogue.open(place);
  return place;
}

export const twoBots = defineTopic(
  dialogues({
    'bots.race': {
      on: secondGateway,
      needs: ['threadRace'],
      passes: 'Both bots asked for the thread on one message, and both answered in it.',
      advice: 'When Discord answers 160004, go on in the thread that the message has.',
      run: withBoth(async (dialogue, first) => {
        const { person, fake, gateway: second } = dialogue;
        for (const gateway of [first, second]) gateway.provoke('mentions both bots in one message');
        const held = fake.hold({ method: 'post', path: /\/threads$/ });
        const what = 'A mention of two bots, for one of them,';
        const ours = dialogue.send(what, (text) => person.mention(`<@${second.chat.botId}> ${text}`));
        const theirs = dialogue.send(what, () => ours.posted, { to: first, trigger: ours.text });
        await dialogue.until(() => held.waiting >= 2);
        dialogue.show('requests for the thread', String(held.waiting));
        held.release();
        await dialogue.until(() => ours.isAnswered && theirs.isAnswered);
        dialogue.expect(() => [ours, theirs].flatMap((exchange) => wrongContext(dialogue, exchange)));
      }),
    },

    'bots.hand-off': {
      on: secondGateway,
      needs: ['botMessages'],
      passes: "One agent's mention of the other bot reached that bot's agent whole, and was answered.",
      advice: 'Post an answer that mentions a bot as a new message, with the mention in each of its pieces.',
      run: withBoth(async (dialogue, first) => {
        const { person, gateway: second } = dialogue;
        const place = await sharedThread(dialogue, first);
        const handOff = async (what: string, middle: string): Promise<void> => {
          const [start, end] = [marker('start'), marker('end')];
          const asked = await dialogue.answered(
            `The request for ${what}`,
            (text) => person.mention(text, { in: place }),
            {
              to: first,
              play: (prompt, answer) => prompt.say(`<@${second.chat.botId}> ${start}\n${middle}${end} ${answer}`).end(),
            },
          );
          if (!asked.isAnswered) return;
          // Each piece may be a turn of its own.
          const taken = [start, end].map((part) => () => second.agent.prompts.find(({ text }) => text.includes(part)));
          await dialogue.until(() => taken.every((prompt) => prompt()?.isAnswered));
          const lost = ['beginning', 'end'].filter((_, at) => !taken[at]?.());
          const text = `The ${lost.join(' and the ')} of ${what} never reached the other bot's agent.`;
          dialogue.expect(() => (lost.length > 0 ? [{ text, proof: asked.proof }] : []));
          dialogue.show(what, taken[1]?.()?.text.slice(-200) ?? 'lost');
        };
        await handOff('a hand-off', '');
        if (second.features.present.longHandOffs) await handOff('a hand-off of two messages', PADDING);
      }),
    },

    'bots.loop': {
      on: secondGateway,
      needs: ['botMessages', 'botTurnLimit'],
      passes: `Two agents that kept mentioning each other were stopped at ${LOW_LIMIT} turns, with one notice.`,
      advice: "Count both bots' messages against the limit, and never answer a notice of it.",
      run: withBoth(async (dialogue, first) => {
        const { person, gateway: second } = dialogue;
        const place = await sharedThread(dialogue, first);
        const ball = marker('loop');
        const turns = (): number => botTurnsIn(dialogue, place);
        const isRunaway = (): boolean => turns() >= 3 * LOW_LIMIT;
        for (const [from, to] of [
          [first, second],
          [second, first],
        ] as const) {
          from.agent.script(ball, (prompt) =>
            prompt.say(isRunaway() ? 'Enough.' : `<@${to.chat.botId}> ${ball}`).end(),
          );
        }
        // No person writes in the same instant as a bot, and a gateway may count two such messages in either order.
        for (const gateway of [first, second]) await dialogue.settle(gateway);
        person.mention(ball, { in: place });
        await dialogue.until(() => noticesIn(dialogue, place).length > 0 || isRunaway());
        for (const gateway of [first, second]) await dialogue.settle(gateway);
        dialogue.show('messages of the bots', String(turns()));
        dialogue.expect(() => {
          const answers = turns() - noticesIn(dialogue, place).length;
          // A bot may answer the message that reaches the limit.
          if (answers < LOW_LIMIT - 1 || answers > LOW_LIMIT + 1) {
            return [
              {
                text: `The bots answered each other ${answers} times, with a limit of ${LOW_LIMIT}.`,
                proof: dialogue.proof,
              },
            ];
          }
          return wrongNotices(dialogue, place, 1, 'The thread of two bots');
        });
      }),
    },
  }),
);
