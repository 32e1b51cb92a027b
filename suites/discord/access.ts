import type { FakeDiscord, Message } from '../../discord.ts';
import type { ChatTurn } from '../../experimental/discord.ts';
import { type Check, fromFindings, marker, observed, pass } from '../../layer.ts';
import { defineGatewayScenario } from './conversation.ts';
import { defineTopic } from './layer.ts';

interface Intrusion {
  what: string;
  tag: string;
  posted: Message;
}

interface Intrusions {
  user: Intrusion[];
  channel: Intrusion[];
  /** An allowed message that came after all of them. */
  allowed: ChatTurn;
}

const intruding = defineGatewayScenario<Intrusions>(
  'access',
  'access.other-user',
  async (driver, record) => {
    const fake = driver.chat.fake as FakeDiscord;
    const stranger = fake.addPerson('stranger');
    const thread = { id: (await driver.converse()).thread };
    const intrude = (what: string, post: (text: string) => Message): Intrusion => {
      const tag = marker('intruder');
      driver.prepared.model?.script(tag, [{ say: 'This should have been ignored.' }]);
      return { what, tag, posted: post(`Say hello. (Request ${tag})`) };
    };
    record('user', [
      intrude("Another user's mention in the channel", (text) => stranger.mention(text)),
      intrude("Another user's mention in the thread", (text) => stranger.mention(text, { in: thread })),
      intrude("Another user's message in the thread", (text) => stranger.reply(thread, text)),
    ]);
    const elsewhere = fake.addChannel('elsewhere');
    record('channel', [
      intrude('A mention in another channel', (text) => fake.person.mention(text, { in: elsewhere })),
    ]);
    // Once this is answered, the gateway has had every chance to act on the others.
    record('allowed', await driver.converse(thread.id));
  },
  { fakeDiscord: true },
);

function ignores(kind: 'user' | 'channel', reason: string): Check {
  return async ({ observation }) => {
    const allowed = await observation(intruding, 'allowed');
    const { log, prepared, chat } = allowed.driver;
    const intrusions = await observation(intruding, kind);
    const findings = intrusions.flatMap(({ what, tag, posted }) => {
      const prompt = log.calls.find(({ params }) => JSON.stringify(params ?? '').includes(tag));
      const proof = [observed('message', posted.content), prompt?.entry];
      if (prompt || prepared.model?.requests.some(({ messages }) => messages.some(({ text }) => text.includes(tag)))) {
        return [{ text: `${what} reached the agent.`, proof }];
      }
      const inChannel = kind === 'channel' && chat.messages(posted.channel_id).length > 1;
      const got = observed('it got', posted.thread ? 'a thread' : 'a reply in its channel');
      return posted.thread || inChannel ? [{ text: `${what} got a thread or a reply.`, proof: [...proof, got] }] : [];
    });
    if (findings.length > 0)
      return fromFindings(findings, `Check the ${kind} against the allow-list before anything else.`);
    return pass(reason, observed('ignored', intrusions.map(({ what }) => what).join('\n')), ...allowed.proof);
  };
}

export const access = defineTopic({
  scenarios: [intruding],
  checks: {
    'access.other-user': ignores('user', "Another user's messages got no thread and did not reach the agent."),
    'access.other-channel': ignores(
      'channel',
      'A mention in another channel got no reply and did not reach the agent.',
    ),
  },
});
