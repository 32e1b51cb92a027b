// What the agent is told about who wrote a message, and where.
import type { SenderContext } from '../../../experimental/discord.ts';
import { show } from '../../../experimental/layer.ts';
import type { Finding } from '../../../layer.ts';
import { defineTopic } from '../layer.ts';
import { type Dialogue, dialogues } from './dialogue.ts';
import type { Exchange, Post } from './exchange.ts';
import { peopleGateway } from './gateways.ts';
import { NICKNAME } from './members.ts';

const NAMES: Record<keyof SenderContext, string> = {
  senderId: "the sender's id",
  senderName: "the sender's name",
  displayName: "the sender's display name",
  isBot: 'whether the sender is a bot',
  channelId: 'the channel',
  threadId: 'the thread',
  messageId: 'the message',
  receiverId: "the bot's own id",
};

/** Nothing for a gateway that gives no context, or for a message that never reached the agent. */
export function wrongContext({ fake }: Dialogue, exchange: Exchange, displayName?: string): Finding[] {
  const { gateway, prompt, posted, place } = exchange;
  const { senderContext, messageIds } = gateway.features.present;
  if (!senderContext || !prompt) return [];
  const told = senderContext.read(prompt.text);
  if (!told) return [exchange.finding("reached the agent without the sender's context.")];
  const { author, guild_id } = posted;
  const truth: SenderContext = {
    senderId: author.id,
    senderName: author.username,
    displayName: displayName ?? author.global_name ?? author.username,
    isBot: author.bot ?? false,
    channelId: guild_id ? fake.channel.id : place.id,
    threadId: guild_id && place.id,
    ...(messageIds && { messageId: posted.id, receiverId: gateway.chat.botId }),
  };
  const words = (value: unknown): string => (value === undefined ? 'nothing' : show(value));
  return (Object.keys(truth) as (keyof SenderContext)[])
    .filter((field) => field in told && (told[field] ?? undefined) !== truth[field])
    .map((field) => ({
      ...exchange.finding(`came with ${words(told[field])} for ${NAMES[field]}, instead of ${words(truth[field])}.`),
      cause: { key: `discord.sender-context.${field}` },
    }));
}

export const sender = defineTopic(
  dialogues({
    'sender.context': {
      on: peopleGateway,
      needs: ['senderContext'],
      passes: 'Each prompt named the right sender, channel, thread and message.',
      advice: "Give a thread's parent as the channel, and the thread also in the turn that starts it.",
      async run(dialogue) {
        const { person, members, fake, gateway } = dialogue;
        const { userList, directMessages } = gateway.features.present;
        const told = (exchange: Exchange, displayName?: string): Exchange => {
          dialogue.expect(() => wrongContext(dialogue, exchange, displayName));
          return exchange;
        };
        const first = told(await dialogue.answered('A mention in the channel', (text) => person.mention(text)));
        if (!first.isAnswered) return;
        told(await dialogue.answered('A later message in its thread', (text) => person.reply(first.place, text)));
        const own = person.startThread(person.reply(fake.channel, 'A topic'), 'A topic');
        told(await dialogue.answered("A mention in a person's thread", (text) => person.mention(text, { in: own })));
        if (directMessages) told(await dialogue.answered('A direct message', (text) => person.directMessage(text)));
        if (!userList) return;
        const { colleague } = members;
        const post: Post = (text) => colleague.reply(first.place, text);
        told(await dialogue.answered("A second person's message in the thread", post), NICKNAME);
      },
    },
  }),
);
