import { excerpt } from '../../evidence/excerpt.ts';
import type { Section } from '../../evidence/records.ts';
import type { Interaction, Message } from '../../fakes/discord/fake-discord.ts';
import type { GatewayDriver, ThreadLog } from './gateway-driver.ts';

const MESSAGE_LENGTH = 300;
const DISCORD_EPOCH = 1_420_070_400_000;

interface Said {
  at: number;
  who: string;
  text: string;
}

/** Each thread as its reader would see it, with what the canary did in between. */
export function threadSections(driver: GatewayDriver): Section[] {
  return driver.threadLogs.flatMap((threadLog) =>
    threadLog.threads.map((thread, index): Section => {
      const number = threadLog.threads.length > 1 ? ` ${index + 1}` : '';
      const lines = saidIn(driver, threadLog, thread).map(({ who, text }) => {
        const short = excerpt(driver.context.redactor.text(text), MESSAGE_LENGTH);
        return `${who}: ${short.replaceAll(`<@${driver.chat.botId}>`, '@bot').replace(/\n+/g, '\n    ')}`;
      });
      const link = driver.chat.link(thread);
      return {
        kind: 'text',
        view: 'chat',
        label: `thread ${thread}`,
        title: `Discord thread: ${threadLog.name}${number}`,
        text: [...(link ? [link] : []), ...lines].join('\n'),
      };
    }),
  );
}

function saidIn({ chat }: GatewayDriver, threadLog: ThreadLog, thread: string): Said[] {
  const mention = chat.messages(chat.channelId).filter(({ id }) => id === thread);
  const interactions = chat.fake?.interactions.filter(({ channelId }) => channelId === thread) ?? [];
  const nameOf = ({ author }: Message): string =>
    author.id === chat.botId ? 'bot' : author.id === chat.userId ? 'user' : 'other user';
  // The canary's actions come first, so that one in the same millisecond as its effect stays before it.
  return [
    ...threadLog.actions.map(({ at, text }) => ({ at, who: 'canary', text })),
    ...[...mention, ...chat.messages(thread)].map((each) => ({
      at: timeOf(each.id),
      who: nameOf(each),
      text: textOf(each),
    })),
    ...interactions.flatMap(exchangeOf),
  ].sort((a, b) => a.at - b.at);
}

function textOf({ content, reactions = [], attachments }: Message): string {
  const extras = [...attachments.map(({ filename }) => filename), ...reactions.map(({ emoji }) => emoji.name)];
  return extras.length > 0 ? `${content}  [${extras.join(' ')}]` : content;
}

function exchangeOf({ id, action, answer, refusals }: Interaction): Said[] {
  const at = timeOf(id);
  return [
    { at, who: 'user', text: action },
    ...refusals.map((text) => ({ at, who: 'Discord refused the answer', text })),
    ...(answer === undefined ? [] : [{ at, who: 'bot, to this user', text: answer }]),
  ];
}

function timeOf(snowflake: string): number {
  return Number(BigInt(snowflake) >> 22n) + DISCORD_EPOCH;
}
