import { answerOf, NoAnswer, newTask, type Step, type Turn } from '../../acp.ts';
import { Prober, updateKind } from '../../experimental/acp.ts';
import { duration, show } from '../../experimental/layer.ts';
import {
  type Check,
  causedBy,
  fail,
  fromFindings,
  marker,
  notVerified,
  pass,
  pollUntil,
  settlesWithin,
  type Verdict,
  warn,
} from '../../layer.ts';
import { requireScriptedModel } from './conversation.ts';
import { blockedBy, defineScenario, defineTopic, step } from './layer.ts';
import { unanswered } from './refusal.ts';

// The 401 comes last, because an agent may take it to mean that it is logged out. `cause` is what counts as naming the
// cause in the agent's own words; passing on the provider's message counts too.
export const FAILURES = {
  badRequest: { name: 'a 400', status: 400, cause: /\b400\b|bad request|invalid request/i },
  rateLimited: { name: 'a 429', status: 429, cause: /\b429\b|rate.?limit|too many requests|quota/i },
  serverError: { name: 'a 500', status: 500, cause: /\b500\b|server.?error|overloaded|high demand|unavailable/i },
  brokenStream: {
    name: 'a stream that broke off',
    status: undefined,
    cause:
      /stream|connection|socket|network|terminated|ECONNRESET|premature|incomplete|(read|decod)\w* (the )?response|unexpected(ly)? (end|eof|closed)/i,
  },
  unauthorized: {
    name: 'a 401',
    status: 401,
    cause: /\b401\b|unauthori[sz]ed|authenticat|api.?key|credential|log ?in/i,
  },
};
type Failure = keyof typeof FAILURES;

interface Outcome {
  /** In the provider's error message. */
  marker: string;
  requests: number;
  ending: Turn | NoAnswer | 'still running';
}

export const providerFailures = defineScenario<Record<Failure, Outcome>>(
  'provider-failures',
  'turn.failure-visible',
  async (context, record) => {
    await requireScriptedModel(context);
    const { timeouts } = context.target;
    const prober = new Prober(context, { shared: 'last' });
    for (const [key, { status }] of Object.entries(FAILURES)) {
      const cause = marker('cause');
      const failure: Step = status
        ? { fail: status, message: `Scripted failure ${cause}` }
        : { breakAfter: 'The answer is ' };
      const outcome = await prober.attempt(async ({ agent }): Promise<Outcome> => {
        const session = await step('session.new', () => agent.newSession());
        const running = session.begin(newTask('Reply with the word yes.', [failure]));
        const { script } = running;
        const ending = answerOf(running.done);
        // The short limit is for retries, so it starts with the first model request.
        await Promise.race([
          ending,
          pollUntil(async () => running.over || Boolean(script?.requests.length), timeouts.turn),
        ]);
        const ended = status === 400 || (await settlesWithin(ending, timeouts.retry));
        return {
          marker: cause,
          ending: ended ? await ending : 'still running',
          requests: script?.requests.length ?? 0,
        };
      });
      if (outcome instanceof NoAnswer) throw outcome;
      if (outcome.ending === 'still running') prober.discard();
      // The others would only meet the same hang or crash.
      if (status === 400 && outcome.ending instanceof NoAnswer) throw outcome.ending;
      if (outcome.ending instanceof NoAnswer) prober.discard();
      record(key as Failure, outcome);
    }
  },
  { typicalSeconds: 20 },
);

const ADVICE = "Answer the prompt with a JSON-RPC error that carries the provider's status or message.";

/** The verdict on a turn that did not end with an error. */
function swallowed(name: string, turn: Turn): Verdict {
  const shown = turn.reply.trim() ? `the message text ${show(turn.reply.trim())}` : 'no text';
  const text = `After ${name}, the prompt ended with ${turn.ending} and ${shown}, not with an error.`;
  const said = turn.frames.find((frame) => updateKind(frame) === 'agent_message_chunk');
  const summary = `After ${name} from the provider, the turn ends with no error, so a client cannot tell that it failed.`;
  return causedBy({ summary }, fail(text, ADVICE, turn.exchange.response.entry, said?.entry, turn.script?.lastReply));
}

function neverAsked(name: string): Verdict {
  return notVerified(`The agent did not call the model, so it never met ${name}.`, 'Read the transcript of that turn.');
}

function namesCause(key: Failure): Check {
  const { name, cause } = FAILURES[key];
  return async ({ observation, target }) => {
    const { ending, requests, marker: quoted } = await observation(providerFailures, key);
    if (requests === 0) return neverAsked(name);
    if (ending instanceof NoAnswer && ending.kind !== 'timeout')
      return fromFindings([unanswered(`After ${name}`, ending)], ADVICE);
    if (ending === 'still running' || ending instanceof NoAnswer) {
      const doing = requests > 1 ? 'still retrying' : 'still waiting, perhaps to retry,';
      const text = `After ${name}, the agent was ${doing} at the limit of ${duration(target.timeouts.retry)}.`;
      const advice = "Turn the agent's retries down in its adapter, or raise `timeouts.retry` to see how it ends.";
      return warn(text, advice, { label: 'model', text: `${requests} requests` });
    }
    const { error, response } = ending.exchange;
    if (!error) {
      const plain = (await observation(providerFailures, 'badRequest')).ending as Turn;
      return plain.exchange.error ? swallowed(name, ending) : blockedBy('turn.failure-visible');
    }
    const words = JSON.stringify([error.message, error.data]);
    if (words.includes(quoted) || cause.test(words))
      return pass(`The error named ${name} as its cause.`, response.entry);
    return fail(
      `After ${name}, the prompt ended with ${ending.ending}, which does not name the cause.`,
      ADVICE,
      response.entry,
      ending.script?.lastReply,
    );
  };
}

export const provider = defineTopic({
  scenarios: [providerFailures],
  checks: {
    'turn.failure-visible': async ({ observation }) => {
      const { ending, requests } = await observation(providerFailures, 'badRequest');
      const turn = ending as Turn;
      if (requests === 0) return neverAsked('a 400');
      if (!turn.exchange.error) return swallowed('a 400', turn);
      return pass('After a 400, the prompt ended with an error.', turn.exchange.response.entry);
    },
    'provider.unauthorized': namesCause('unauthorized'),
    'provider.rate-limited': namesCause('rateLimited'),
    'provider.server-error': namesCause('serverError'),
    'provider.broken-stream': namesCause('brokenStream'),
  },
});
