import type { DirectRun } from '../../experimental/openclaw.ts';
import {
  type CauseKey,
  type CheckContext,
  type Finding,
  fromFindings,
  observed,
  pass,
  type Verdict,
} from '../../layer.ts';
import { direct } from './direct-runs.ts';
import { defineTopic } from './layer.ts';
import { describeEnding, isInMessages } from './traits.ts';

/** No backend can make up for it, unlike a text that only the events lack. */
export const TEXT_LOST = 'openclaw.text-lost';

const NO_ENDING: Record<string, CauseKey> = {
  'a provider error': { explainedBy: ['failure.provider-error'] },
  'an empty reply': { explainedBy: ['failure.empty-reply'] },
};

/** Holds each run against a rule. `what` completes "a run with". */
async function evaluateRuns(
  { observation }: CheckContext,
  breaches: (run: DirectRun, what: string) => Finding[],
  advice: string,
  reason: string,
): Promise<Verdict> {
  const runs = Object.entries(await observation(direct, 'runs'));
  const findings = runs.flatMap(([what, run]) => breaches(run, what));
  if (findings.length > 0) return fromFindings(findings, advice);
  const summary = runs.map(([what, { endings }]) => `With ${what}: ${endings.map(describeEnding).join(', ')}`);
  return pass(reason, observed('endings', summary.join('\n')), ...runs.map(([, { endings }]) => endings[0]?.entry));
}

function endingBreaches({ endings, events, turn }: DirectRun, what: string): Finding[] {
  if (endings.length === 0) {
    const proof = [events.at(-1)?.entry, turn.lastReply];
    return [{ text: `A run with ${what} had no terminal event.`, proof, cause: NO_ENDING[what] }];
  }
  const late = events.slice(events.findIndex(({ entry }) => entry === endings[0]?.entry));
  if (late.length === 1) return [];
  const text = `A run with ${what} went on after its terminal event: ${late.map(({ state }) => state).join(', then ')}.`;
  return [{ text, proof: late.map(({ entry }) => entry) }];
}

function seqBreaches({ events, endings }: DirectRun, what: string): Finding[] {
  return events.flatMap((event, index): Finding[] => {
    const last = events[index - 1];
    const proof = [last?.entry, event.entry];
    if (typeof event.seq !== 'number') return [{ text: `A ${event.state} event has no number in \`seq\`.`, proof }];
    if (typeof last?.seq !== 'number' || event.seq > last.seq) return [];
    if (event.seq === last.seq)
      return [{ text: 'An event has the same `seq` as the one before it.', proof, minor: true }];
    if (endings.slice(1).some(({ entry }) => entry === event.entry)) {
      const text = `In a run with ${what}, \`seq\` went back at a second terminal event.`;
      return [{ text, proof, cause: { explainedBy: ['events.one-ending'] } }];
    }
    return [{ text: `In a run with ${what}, \`seq\` went back from ${last.state} to ${event.state}.`, proof }];
  });
}

function abortBreaches({ endings }: DirectRun, what: string): Finding[] {
  return endings
    .filter(({ state }) => state === 'aborted' && what !== 'a cancel')
    .map((ending) => ({
      text: `Nobody canceled a run with ${what}, and it ended as ${describeEnding(ending)}.`,
      proof: [ending.entry],
    }));
}

export const events = defineTopic({
  scenarios: [direct],
  checks: {
    'events.one-ending': (context) =>
      evaluateRuns(
        context,
        endingBreaches,
        'A backend has to stop at the first terminal event of a run, and needs a time limit of its own.',
        'Each of the four runs had one terminal event, and nothing after it.',
      ),

    'events.seq-rises': (context) =>
      evaluateRuns(
        context,
        seqBreaches,
        'A backend must not sort or drop the events of a run by their `seq`.',
        'In each of the four runs, every event had a higher `seq` than the one before it.',
      ),

    'events.aborted-by-cancel': (context) =>
      evaluateRuns(
        context,
        abortBreaches,
        'A backend must take `aborted` for a cancel only if it asked for one.',
        'No run ended as aborted without a cancel.',
      ),

    async 'events.every-text'({ observation }) {
      const run = (await observation(direct, 'runs'))['a tool call'];
      const { history, ...texts } = await observation(direct, 'texts');
      const proof = [...run.messages.map(({ entry }) => entry), run.endings[0]?.entry];
      const findings = Object.entries(texts).flatMap(([when, text]): Finding[] => {
        if (isInMessages(run, text)) return [];
        const missing = `The text ${when} a tool call is in no \`session.message\``;
        return history.includes(text)
          ? [{ text: `${missing}, though \`chat.history\` has it.`, proof }]
          : [{ text: `${missing}, and not in \`chat.history\`.`, proof, cause: { key: TEXT_LOST } }];
      });
      if (findings.length > 0)
        return fromFindings(findings, 'A backend that streams from `session.message` alone loses this text.');
      return pass(
        'The texts before and after a tool call both came.',
        observed('texts', Object.values(texts).join('\n')),
        ...proof,
      );
    },
  },
});
