import { type Exchange, type Frame, NoAnswer, Turn } from '../../acp.ts';
import { describeAnswer, describeError, ERROR_CODES, framesFrom, methodOf } from '../../experimental/acp.ts';
import { isObject, type JsonObject, withCause } from '../../experimental/layer.ts';
import { CAUSES, type CauseKey, type Check, type Finding, fromFindings, observed, pass, warn } from '../../layer.ts';
import { type BadRequests, badRequests, type Provocation } from './bad-requests-scenario.ts';
import { losesBatchedRequests } from './framing.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { providerFailures } from './provider-failures.ts';
import { asMinor, refusalFindings, unanswered } from './refusal.ts';
import { settings } from './settings-scenario.ts';
import { watch } from './watch.ts';

const PROVOCATIONS: Record<keyof BadRequests, string> = {
  methods: 'an unknown method',
  params: 'malformed parameters',
  sessions: 'a request for a made-up session',
  notification: 'an unknown notification',
  noise: 'a line that is not JSON',
};

export const UNKNOWN_METHOD_UNANSWERED: CauseKey = { key: 'acp.unknown-method-unanswered' };

const SAYS_NOTHING =
  /^\W*((an? )?(internal|unknown|unexpected|server|request|operation) ?)*(error|failure|failed)?( occurred)?\W*$|^something went wrong\W*$/i;

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function namesNoCause({ message, data }: JsonObject): boolean {
  return stringsIn([message, data]).every((text) => text.length < 100 && SAYS_NOTHING.test(text));
}

function errorsIn(frames: Frame[]): Frame[] {
  return frames.filter((frame) => frame.kind === 'response' && frame.partner && isObject(frame.message.error));
}

export function survived({ afterwards }: Provocation): boolean {
  return !(afterwards instanceof NoAnswer) && !afterwards.error;
}

function causeOfSilence(key: keyof BadRequests, { verdict }: NoAnswer): CauseKey | undefined {
  return key === 'methods' ? UNKNOWN_METHOD_UNANSWERED : verdict.findings?.[0]?.cause;
}

function refuses(
  key: keyof BadRequests,
  code: number,
  weigh: (findings: Finding[]) => Finding[] = (all) => all,
): Check {
  return async (context) => {
    const provocation = await context.observation(badRequests, key);
    const answers = [...provocation.answers];
    if (answers.some(([, answer]) => answer instanceof NoAnswer)) {
      if (!survived(provocation)) return blockedBy('error.survives');
      if (await losesBatchedRequests(context)) return blockedBy('wire.chunked-input');
    }
    const findings = answers.flatMap(([what, answer]) => {
      const cause = answer instanceof NoAnswer ? causeOfSilence(key, answer) : undefined;
      return withCause(cause, refusalFindings(what, answer, code));
    });
    if (findings.length > 0)
      return fromFindings(weigh(findings), `Answer it with error ${code}, and say why in the message.`);
    const responses = answers.map(([, answer]) => (answer as Exchange).response.entry);
    return pass(`Refused with ${code}.`, observed('sent', answers.map(([what]) => what).join('; ')), ...responses);
  };
}

export const errors = defineTopic({
  scenarios: [badRequests],
  checks: {
    'error.unknown-method': refuses('methods', ERROR_CODES.methodNotFound),
    'error.invalid-params': refuses('params', ERROR_CODES.invalidParams, asMinor),
    'error.unknown-session': refuses('sessions', ERROR_CODES.notFound),

    'error.unknown-notification': async ({ observation }) => {
      const provocation = await observation(badRequests, 'notification');
      const { strays, sent } = provocation;
      if (strays.length > 0)
        return warn('An unknown notification got a response.', 'Ignore it.', sent.entry, strays[0]?.entry);
      return survived(provocation)
        ? pass('An unknown notification was ignored.', sent.entry)
        : blockedBy('error.survives');
    },

    'error.actionable': watch({
      provokedBy: [badRequests, settings, providerFailures],
      find: async (agents, { observationIfAny }) => {
        // The provider checks hold these errors to a stricter form of the same rule.
        const elsewhere = new Set<unknown>();
        for (const key of ['unauthorized', 'rateLimited', 'serverError', 'brokenStream'] as const) {
          const ending = (await observationIfAny(providerFailures, key))?.ending;
          if (ending instanceof Turn) elsewhere.add(ending.exchange.response);
        }
        return agents.flatMap((agent) =>
          errorsIn(framesFrom([agent]))
            .filter((frame) => !elsewhere.has(frame) && namesNoCause(frame.message.error as JsonObject))
            .map((frame) => ({
              text: `${methodOf(frame)} gave ${describeError(frame.message.error as JsonObject)}, which names no cause.`,
              cause: methodOf(frame) === 'session/new' ? { explainedBy: [CAUSES.noSession.key] } : undefined,
              proof: [frame.entry, agent.connection.stderr.tail()],
            })),
        );
      },
      advice: 'Put the reason in the message or in `data`: the user of a client never sees stderr.',
      otherwise: async (agents, { observation }) => {
        await observation(badRequests, 'sessions');
        const [first, ...more] = errorsIn(framesFrom(agents));
        return first
          ? pass(`Each of ${more.length + 1} errors named a cause.`, first.entry)
          : blockedBy('error.unknown-method');
      },
    }),

    'error.survives': async ({ observation }) => {
      const findings: Finding[] = [];
      for (const [key, name] of Object.entries(PROVOCATIONS)) {
        const { afterwards, sent } = await observation(badRequests, key as keyof BadRequests);
        const what = `A good request after ${name}`;
        // A client must not send such a line, whereas a correct one can send each of the others.
        const minor = key === 'noise';
        if (afterwards instanceof NoAnswer) findings.push({ ...unanswered(what, afterwards), minor });
        else if (afterwards.error)
          findings.push({
            text: `${what} gave ${describeAnswer(afterwards)}.`,
            proof: [sent.entry, afterwards.response.entry],
            minor,
          });
      }
      if (findings.length > 0) return fromFindings(findings, 'Refuse or skip bad input, and read on.');
      const last = (await observation(badRequests, 'noise')).afterwards as Exchange;
      return pass(
        'A good request worked after each kind of bad input.',
        observed('sent', Object.values(PROVOCATIONS).join('; ')),
        last.response.entry,
      );
    },
  },
});
