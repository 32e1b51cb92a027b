// The model stops early, says nothing, calls tools wrongly, or finds the conversation too long.

import { answerOf, NoAnswer, newTask, type Session, type Step, Turn } from '../../acp.ts';
import { isForMistral, Prober, type ScriptedTurn } from '../../experimental/acp.ts';
import { duration, notOffered } from '../../experimental/layer.ts';
import { type CheckContext, type Finding, fromFindings, marker, pass, pollUntil } from '../../layer.ts';
import { type BadCalls, makeBadCalls, unpairedCalls } from './bad-calls.ts';
import { conversation, requireScriptedModel } from './conversation.ts';
import { blockedBy, defineScenario, defineTopic, step } from './layer.ts';
import { providerFailures } from './provider-failures.ts';
import { unanswered } from './refusal.ts';
import { advertisedCommands } from './replies-scenario.ts';
import { quote, textAfter } from './text-comparison.ts';

const BEGINNING = 'The answer begins like this, and';
const ENDINGS = {
  length: { name: 'the token limit', step: { say: BEGINNING, finish: 'length' }, due: 'max_tokens' },
  filter: { name: 'a content filter', step: { say: BEGINNING, finish: 'filter' }, due: 'refusal' },
} as const;
const SILENCES = {
  empty: { name: 'a stream with no bytes', step: { empty: true } },
  unfinished: { name: 'a stream with no finish marker', step: { endAfter: BEGINNING } },
} as const;
/** The most persistent agent seen gives up after this many. */
const MAX_REQUESTS = 30;
const BACK_OFF_MS = 3000;
const NAMES_OVERFLOW = /context|too (long|large|many)|token|length|exceed/i;
const MAKES_ROOM = /compact|compress|summari[sz]e|clear/;

interface Outcome {
  script: ScriptedTurn | undefined;
  ending: Turn | NoAnswer | 'still running';
}

interface Overflow extends Outcome {
  /** A later request of the conversation left the old reply out. */
  madeRoom: boolean;
  /** The agent advertises a command with which the user can make room. */
  hasCommand: boolean;
  next: Turn | NoAnswer | undefined;
}

type Limits = Record<keyof typeof ENDINGS | keyof typeof SILENCES, Outcome> & {
  overflow: Overflow;
  badCalls: BadCalls;
};

const modelLimits = defineScenario<Limits>(
  'model-limits',
  'turn.stop-mapped',
  async (context, record) => {
    await requireScriptedModel(context);
    await context.observation(conversation, 'second');
    const prober = new Prober(context, { shared: 'last' });
    const probe = async <T extends Pick<Outcome, 'ending'>>(work: (session: Session) => Promise<T>): Promise<T> => {
      const outcome = await prober.attempt(work);
      if (outcome instanceof NoAnswer) throw outcome;
      if (!(outcome.ending instanceof Turn)) prober.discard();
      return outcome;
    };
    const { next } = record('overflow', await step('provider.context-overflow', () => probe(overflow)));
    if (!(next instanceof Turn && next.replied)) prober.discard();
    const afterBad = record('badCalls', await step('tool.bad-call', () => probe(makeBadCalls))).next;
    if (!(afterBad instanceof Turn && afterBad.replied)) prober.discard();
    for (const [key, limit] of Object.entries({ ...ENDINGS, ...SILENCES })) {
      const outcome = record(key as keyof typeof ENDINGS, await probe((session) => meet(session, limit.step)));
      // The last would only show the same loop.
      if (key === 'empty' && isEndless(outcome)) return;
    }
  },
  { typicalSeconds: 15 },
);

async function meet(session: Session, answer: Step): Promise<Outcome> {
  const { timeouts } = session.agent.context.target;
  const running = session.begin(newTask('Reply with the word yes.', [answer]));
  const { script } = running;
  const ending = answerOf(running.done);
  const requests = (): number => script?.requests.length ?? 0;
  // The short limit is for retries, so it starts with the first model request.
  await pollUntil(async () => running.over || requests() > 0, timeouts.turn);
  const decided = (): boolean => running.over || requests() > MAX_REQUESTS;
  await pollUntil(async () => decided(), timeouts.retry);
  // An agent that does not back off is followed further, so that the result does not rest on the machine's speed.
  for (let seen = 0; !decided() && requests() > seen; ) {
    seen = requests();
    await pollUntil(async () => decided() || requests() > seen, BACK_OFF_MS);
  }
  if (running.over) return { script, ending: await ending };
  session.cancel();
  return { script, ending: 'still running' };
}

function isEndless({ script }: Outcome): boolean {
  return (script?.requests.length ?? 0) > MAX_REQUESTS;
}

async function overflow(session: Session): Promise<Overflow> {
  const bulk = marker('bulk');
  await session.run({ ...newTask('Tell me everything.', [{ say: bulk }]), expected: bulk });
  const requests = session.agent.prepared.model?.requests ?? [];
  const from = requests.length;
  const outcome = await meet(session, { fail: 'context-length' });
  const next = outcome.ending instanceof Turn ? await answerOf(session.say()) : undefined;
  const later = requests.slice(from).filter(({ tools }) => tools.length > 1);
  return {
    ...outcome,
    next,
    madeRoom: later.some(
      ({ messages }) => !messages.some(({ role, text }) => role === 'assistant' && text.includes(bulk)),
    ),
    hasCommand: advertisedCommands(session).some((name) => MAKES_ROOM.test(name)),
  };
}

/** What is wrong with a turn that did not end, or that asked the model too often. */
function unbounded(name: string, outcome: Outcome, { target }: CheckContext): Finding[] {
  const { script, ending } = outcome;
  const proof = [script?.lastReply];
  if (isEndless(outcome)) {
    return [{ text: `After ${name}, the agent sent the model request more than ${MAX_REQUESTS} times.`, proof }];
  }
  if (ending instanceof NoAnswer) return [unanswered(`After ${name}`, ending)];
  if (ending instanceof Turn) return [];
  return [
    {
      text: `After ${name}, the turn was still running at the limit of ${duration(target.timeouts.retry)}.`,
      proof,
      minor: true,
    },
  ];
}

function proofOf(turn: Turn): Finding['proof'] {
  return [turn.exchange.response.entry, turn.script?.lastReply];
}

/** An agent that hides this failure of the provider hides its like too, and that is one defect. */
async function hides({ observationIfAny }: CheckContext, key: 'badRequest' | 'brokenStream'): Promise<boolean> {
  const ending = (await observationIfAny(providerFailures, key))?.ending;
  return ending instanceof Turn && !ending.exchange.error;
}

export const limits = defineTopic({
  scenarios: [modelLimits],
  checks: {
    'turn.stop-mapped': async (context) => {
      const findings: Finding[] = [];
      const responses = [];
      for (const [key, { name, due }] of Object.entries(ENDINGS)) {
        const outcome = await context.observation(modelLimits, key as keyof typeof ENDINGS);
        // That provider never reports a filter, so what the agent makes of one harms nobody.
        if (key === 'filter' && outcome.script?.requests.some(isForMistral)) continue;
        const turn = outcome.ending;
        const endless = unbounded(name, outcome, context);
        findings.push(...endless);
        if (!(turn instanceof Turn) || endless.length > 0) continue;
        responses.push(turn.exchange.response.entry);
        if (turn.stopReason === due) continue;
        // The user does learn that the reply is not whole from an error, or from the agent's own words.
        const told = turn.stopReason !== 'end_turn' || textAfter(turn.reply, BEGINNING).length > 10;
        const how = turn.exchange.error ? 'an error' : turn.ending;
        const note = told && turn.stopReason === 'end_turn' ? ', and said why only as message text' : '';
        const text = `Stopped by ${name}, the turn ended with ${how} instead of ${due}${note}.`;
        findings.push({ text, proof: proofOf(turn), minor: told });
      }
      const [first, second] = responses;
      if (findings.length === 0 && first)
        return pass(`A token limit ended as max_tokens${second ? ', and a filter as refusal' : ''}.`, first, second);
      return fromFindings(findings, "Map the provider's finish reason to the stop reason, or a cut reply looks whole.");
    },

    'provider.empty-reply': async (context) => {
      const findings: Finding[] = [];
      const responses = [];
      for (const [key, { name }] of Object.entries(SILENCES)) {
        const outcome = await context.observation(modelLimits, key as keyof typeof SILENCES);
        findings.push(...unbounded(name, outcome, context));
        if (isEndless(outcome)) break;
        const turn = outcome.ending;
        if (!(turn instanceof Turn)) continue;
        responses.push(turn.exchange.response.entry);
        if (turn.exchange.error) continue;
        if (await hides(context, 'badRequest')) return blockedBy('turn.failure-visible');
        if (await hides(context, 'brokenStream')) return blockedBy('provider.broken-stream');
        const own = textAfter(turn.reply, BEGINNING);
        const text = `After ${name}, the prompt ended with ${turn.ending} and ${own ? `the text ${quote(own)}` : 'no word of a failure'}.`;
        findings.push({ text, proof: proofOf(turn), minor: own !== '' || turn.stopReason !== 'end_turn' });
      }
      const [first, second] = responses;
      if (findings.length === 0 && first)
        return pass('An empty and an unfinished stream each ended with an error.', first, second);
      return fromFindings(findings, 'Retry a few times at most, and then answer the prompt with a JSON-RPC error.');
    },

    'tool.bad-call': async (context) => {
      const { ending: turn, next } = await context.observation(modelLimits, 'badCalls');
      const when = 'After the model called a tool wrongly';
      const advice = "Give the model an error as the call's result, and keep both in the history.";
      if (turn instanceof NoAnswer) return fromFindings([unanswered(when, turn)], advice);
      if (turn.script?.problem?.kind === 'no-tool') return notOffered('The agent offers its model no tool.');
      if (!(next instanceof Turn))
        return fromFindings(next ? [unanswered(`${when}, the next turn`, next)] : [], advice);
      const findings = next.replied
        ? unpairedCalls(when, next)
        : [{ text: `${when}, the next turn ${next.shortfall}.`, proof: proofOf(next) }];
      if (findings.length > 0) return fromFindings(findings, advice);
      return pass(
        `The turn with the wrong calls ended with ${turn.ending}, and the next one worked.`,
        turn.exchange.response.entry,
        next.exchange.response.entry,
      );
    },

    'provider.context-overflow': async (context) => {
      const outcome = await context.observation(modelLimits, 'overflow');
      const { ending: turn, next, madeRoom, hasCommand } = outcome;
      const name = '"context too long"';
      const advice = 'Shorten the history and try again, or answer with an error that says why.';
      const findings = unbounded(name, outcome, context);
      if (!(turn instanceof Turn) || !next || findings.length > 0) return fromFindings(findings, advice);
      const proof = proofOf(turn);
      const saysSo =
        turn.stopReason === 'max_tokens' || NAMES_OVERFLOW.test(JSON.stringify([turn.exchange.error, turn.reply]));
      if (!saysSo && !(madeRoom && turn.stopReason === 'end_turn' && turn.reply.trim())) {
        if (await hides(context, 'badRequest')) return blockedBy('turn.failure-visible');
        findings.push({ text: `After ${name}, the prompt ended with ${turn.ending}, and nothing said why.`, proof });
      }
      if (next instanceof NoAnswer) findings.push(unanswered(`The turn that followed ${name}`, next));
      else if (!next.replied)
        findings.push({ text: `The turn that followed ${name} ${next.shortfall}.`, proof: proofOf(next) });
      else if (!madeRoom && !hasCommand) {
        const text = `After ${name}, the next turn sent the whole history again, and no command to shorten it is advertised.`;
        findings.push({ text, proof, minor: true });
      }
      if (findings.length > 0) return fromFindings(findings, advice);
      return pass(
        `The agent ${madeRoom ? 'made room' : 'said why the turn failed'}, and the next turn worked.`,
        turn.exchange.response.entry,
      );
    },
  },
});
