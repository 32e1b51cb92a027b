import { newTask, sayTask } from '../../acp.ts';
import type { ChatTurn } from '../../experimental/discord.ts';
import { duration } from '../../experimental/layer.ts';
import { type Entry, type Finding, fail, fromFindings, marker, notVerified, observed, pass } from '../../layer.ts';
import { defineGatewayScenario } from './conversation.ts';
import { defineTopic, stop } from './layer.ts';

const LINES = 60;
/** Characters of two, three and four bytes, and one that is several code points. None of it is Markdown. */
const MIXED = 'éñ漢字かな한글🦜🐤👩‍💻'.repeat(3);

/** One line is longer than a message, so the gateway has to cut inside a line too. */
function longLines(): string[] {
  const line = (number: number): string =>
    `L${number}x${number === LINES / 2 ? '🦜語'.repeat(1100) : MIXED}x${number}E`;
  return [...Array.from({ length: LINES }, (_, index) => line(index + 1)), marker('end')];
}

const long = defineGatewayScenario<{ reply: { turn: ChatTurn; lines: string[] } }>(
  'long-reply',
  'reply.long',
  async (driver, record) => {
    const lines = longLines();
    const task = { ...newTask('Give a long answer.', [{ say: lines.join('\n') }]), expected: lines.at(-1) };
    record('reply', { lines, turn: await driver.finish(await driver.send(task)) });
  },
  { scriptedModel: true },
);

const limited = defineGatewayScenario<{ limited: { turn: ChatTurn; refused: number }; trouble: Entry }>(
  'rate-limit',
  'reply.rate-limited',
  async (driver, record) => {
    const { fake } = driver.chat;
    const turn = await driver.send(sayTask(!driver.prepared.model));
    const path = `/channels/${turn.thread}/messages`;
    record('trouble', driver.provoke('Discord will answer 429 to the first message in the thread'));
    fake?.rateLimit({ method: 'POST', path: new RegExp(`^${path}$`), seconds: 0.25 });
    await driver.finish(turn);
    record('limited', {
      turn,
      refused: fake?.calls.filter((call) => call.status === 429 && call.path === path).length ?? 0,
    });
  },
  { fakeDiscord: true },
);

const reconnecting = defineGatewayScenario<{
  turns: { before: ChatTurn; during: ChatTurn; after: ChatTurn };
  trouble: Entry;
}>(
  'reconnect',
  'reply.after-reconnect',
  async (driver, record) => {
    const { fake } = driver.chat;
    const { startup, grace } = driver.context.target.timeouts;
    const before = await driver.converse();
    const asked = record('trouble', driver.provoke('Discord asks the gateway to reconnect'));
    fake?.disconnect('reconnect');
    const during = await driver.send(sayTask(!driver.prepared.model), before.thread);
    if (!(await driver.until(() => fake?.connected, startup))) {
      await driver.stop('kill');
      throw stop(
        fail(`The gateway had not reconnected after ${duration(startup)}.`, 'Resume when Discord sends op 7.', asked),
      );
    }
    // A lost message leaves no trace at all, so that takes no whole turn's time to tell.
    const noticed = (): unknown => during.prompts.length || during.replies.length || during.script?.requests.length;
    if (await driver.until(noticed, driver.adapter.readLog || during.script ? grace : startup))
      await driver.finish(during);
    // A thread's messages are handled in order, so any repeat has shown by the end of one more turn.
    record('turns', { before, during, after: await driver.say(before.thread) });
  },
  { fakeDiscord: true },
);

/** Cites what the canary did to bring the findings about. */
function provokedBy(trouble: Entry, findings: Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, proof: [trouble, ...(finding.proof ?? [])] }));
}

function lineFindings(text: string, lines: string[]): string[] {
  // A cut between two messages may fall anywhere, as long as no character is harmed.
  const joined = text.replace(/\s+/g, '');
  const numbers = (wanted: (copies: number) => boolean): number[] =>
    lines.flatMap((line, index) => (wanted(joined.split(line).length - 1) ? [index + 1] : []));
  const [missing, repeated] = [numbers((copies) => copies === 0), numbers((copies) => copies > 1)];
  const places = lines.map((line) => joined.indexOf(line)).filter((place) => place >= 0);
  const some = (found: number[]): string => `${found.length} of ${lines.length} lines, from line ${found[0]} on,`;
  return [
    joined.includes('\ufffd') && 'The reply was cut inside a character.',
    missing.length > 0 && `${some(missing)} are missing or damaged.`,
    repeated.length > 0 && `${some(repeated)} arrived more than once.`,
    places.some((place, index) => place < (places[index - 1] ?? 0)) && 'The lines arrived out of order.',
  ].filter((finding) => finding !== false);
}

export const delivery = defineTopic({
  scenarios: [long, limited, reconnecting],
  checks: {
    'reply.long': async ({ observation }) => {
      const { turn, lines } = await observation(long, 'reply');
      const sizes = observed(
        'characters in each message',
        turn.replies.map(({ content }) => [...content].length).join(', '),
      );
      const findings = lineFindings(turn.text, lines).map((text) => ({ text, proof: [sizes, ...turn.proof] }));
      if (findings.length > 0) return fromFindings(findings, 'Split at 2,000 code points, and post each piece once.');
      return pass(`All ${lines.length} lines arrived once, in ${turn.replies.length} messages.`, sizes, ...turn.proof);
    },

    'reply.rate-limited': async ({ observation }) => {
      const { turn, refused } = await observation(limited, 'limited');
      const what = 'A message whose reply met a 429';
      const findings = provokedBy(await observation(limited, 'trouble'), [
        ...turn.unanswered(what),
        ...turn.repeats(what),
      ]);
      if (findings.length > 0) return fromFindings(findings, 'Wait as long as `Retry-After` says, and send it again.');
      if (refused === 0)
        return notVerified('The reply did not meet the 429.', 'Read the transcript for how it was posted.');
      return pass('The answer arrived once, after a 429.', ...turn.proof);
    },

    'reply.after-reconnect': async ({ observation }) => {
      const { before, during, after } = await observation(reconnecting, 'turns');
      const findings = provokedBy(await observation(reconnecting, 'trouble'), [
        ...before.repeats('The message before the reconnect'),
        ...during.unanswered('The message sent during the reconnect'),
        ...during.repeats('The message sent during the reconnect'),
        ...after.unanswered('The message after the reconnect'),
      ]);
      if (findings.length > 0)
        return fromFindings(findings, 'Resume from the last sequence number, and handle each replayed event once.');
      return pass('The message sent during the reconnect was answered once.', ...during.proof);
    },
  },
});
