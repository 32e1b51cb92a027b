// Valid requests, sent in ways that a careless reader gets wrong.

import { type Exchange, NoAnswer, type Session } from '../../acp.ts';
import { describeAnswer, type PreparedRequest, Prober } from '../../experimental/acp.ts';
import { show } from '../../experimental/layer.ts';
import { type CheckContext, type Finding, fromFindings, observed, pass, type Verdict } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { defineScenario, defineTopic } from './layer.ts';
import { unanswered } from './refusal.ts';

const IDS = [0, Number.MAX_SAFE_INTEGER, 'canary-request'];
const TOGETHER = 'Two requests in one write';
const SEPARATORS = 'A request, in one write, with U+2028 and U+2029 in a string';
const CHUNKED_ADVICE: Record<string, string> = {
  [TOGETHER]: 'Handle every line of a read, not only the first.',
  [SEPARATORS]:
    "Split lines on \\n alone: JSON allows U+2028 and U+2029 in a string. Some line readers, such as Node's readline in recent releases, end a line there.",
};
const WIDE_CHARACTER = '😀';

/** By what was sent, in words. */
type Answers = Map<string, Exchange[] | NoAnswer>;

export const framingProbes = defineScenario<{ ids: Answers; chunked: Answers; large: Answers }>(
  'framing',
  'wire.id-echo',
  async (context, record) => {
    await context.observation(conversation, 'session');
    const prober = new Prober(context);
    const { method, params } = await prober.goodRequest();
    const prepare = ({ agent }: Session, padding?: string, id?: number | string): PreparedRequest => {
      const padded = padding === undefined ? params : { ...params, _meta: { 'canary/padding': padding } };
      return agent.connection.prepare(method, padded, context.target.timeouts.control, id);
    };
    const sendTogether = (session: Session, ...requests: PreparedRequest[]): Promise<Exchange[]> => {
      session.agent.connection.write(Buffer.concat(requests.map(({ bytes }) => bytes)));
      return Promise.all(requests.map(({ answer }) => answer));
    };

    const ids: Answers = new Map();
    for (const id of IDS) {
      ids.set(
        `A request with the id ${show(id)}`,
        await prober.attempt((session) => sendTogether(session, prepare(session, undefined, id))),
      );
    }
    record('ids', ids);

    const last = [...ids.values()].at(-1);
    const echoesStrings = Array.isArray(last) && !last.some(wrongId);
    const split = await prober.attempt((session) => {
      // In an id the character comes back, which shows whether it was decoded whole.
      const text = WIDE_CHARACTER;
      return sendSplit(session, prepare(session), [
        { prepare: () => prepare(session), cut: () => 10 },
        {
          prepare: () => prepare(session, text, echoesStrings ? text : undefined),
          cut: (bytes) => bytes.indexOf(WIDE_CHARACTER) + 2,
        },
        { prepare: () => prepare(session), cut: (bytes) => bytes.length - 1 },
      ]);
    });
    const joined = await prober.attempt((session) => sendTogether(session, prepare(session), prepare(session)));
    const separated = await prober.attempt((session) => sendTogether(session, prepare(session, 'a\u2028b\u2029c')));
    record(
      'chunked',
      new Map([
        ['Requests split over two writes, one inside a character', split],
        [TOGETHER, joined],
        [SEPARATORS, separated],
      ]),
    );

    const large = await prober.attempt(async (session) => [
      ...(await sendTogether(session, prepare(session, 'x'.repeat(2 ** 20)))),
      ...(await sendTogether(session, prepare(session))),
    ]);
    record('large', new Map([['A request of 1 MiB, and a small one after it', large]]));
  },
);

interface Split {
  prepare(): PreparedRequest;
  /** Where the first of its two writes ends. */
  cut(bytes: Buffer): number;
}

/**
 * Each write ends one request and begins the next. The answer to the one shows that the agent has read the beginning
 * of the other without its end, however busy the machine is.
 */
async function sendSplit({ agent }: Session, first: PreparedRequest, splits: Split[]): Promise<Exchange[]> {
  const answers: Exchange[] = [];
  let [open, rest] = [first, first.bytes];
  const finishOpen = async (...more: Buffer[]): Promise<void> => {
    agent.connection.write(Buffer.concat([rest, ...more]));
    open.restartClock();
    answers.push(await open.answer);
  };
  for (const { prepare, cut } of splits) {
    const next = prepare();
    await finishOpen(next.bytes.subarray(0, cut(next.bytes)));
    [open, rest] = [next, next.bytes.subarray(cut(next.bytes))];
  }
  await finishOpen();
  return answers;
}

function evaluateAnswers(
  all: Answers,
  adviceOn: (what: string) => string,
  wrong: (exchange: Exchange) => string | undefined,
): Verdict {
  const findingsOf = ([what, answers]: [string, Exchange[] | NoAnswer]): Finding[] => {
    if (answers instanceof NoAnswer) return [unanswered(what, answers)];
    return answers
      .filter(wrong)
      .map((answer) => ({ text: `${what} got ${wrong(answer)}.`, proof: [answer.response.entry] }));
  };
  const failed = [...all].filter((probe) => findingsOf(probe).length > 0);
  const advice = new Set(failed.map(([what]) => adviceOn(what)));
  if (failed.length > 0) return fromFindings(failed.flatMap(findingsOf), [...advice].join(' '));
  const responses = ([...all.values()] as Exchange[][]).flat().map(({ response }) => response.entry);
  return pass('Each was answered as it should be.', observed('sent', [...all.keys()].join('; ')), ...responses);
}

function refused(exchange: Exchange): string | undefined {
  return exchange.error && describeAnswer(exchange);
}

function wrongId({ request, response }: Exchange): string | undefined {
  return response.message.id === request.message.id ? undefined : `a response with the id ${show(response.message.id)}`;
}

/** Whether the agent loses one of two requests that arrive together, which explains other unanswered requests. */
export async function losesBatchedRequests({ observationIfAny }: CheckContext): Promise<boolean> {
  return (await observationIfAny(framingProbes, 'chunked'))?.get(TOGETHER) instanceof NoAnswer;
}

export const framing = defineTopic({
  scenarios: [framingProbes],
  checks: {
    'wire.id-echo': async ({ observation }) =>
      evaluateAnswers(
        await observation(framingProbes, 'ids'),
        () => 'Copy the id as it came, and test for its presence, not its truth.',
        wrongId,
      ),
    'wire.chunked-input': async ({ observation }) =>
      evaluateAnswers(
        await observation(framingProbes, 'chunked'),
        (what) => CHUNKED_ADVICE[what] ?? 'Collect bytes until a \\n has come, and only then decode.',
        (exchange) => refused(exchange) ?? wrongId(exchange),
      ),
    'wire.large-input': async ({ observation }) =>
      evaluateAnswers(
        await observation(framingProbes, 'large'),
        () => 'Raise the limit on a line: prompts carry images and whole files.',
        refused,
      ),
  },
});
