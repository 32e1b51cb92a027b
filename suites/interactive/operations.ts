import { isCliOnly, OPERATIONS, type OperationId, type Outcome, requireCli } from '../../experimental/interactive.ts';
import { type Check, type CheckContext, notApplicable, notVerified } from '../../layer.ts';
import { type Chooser, classify } from './classify.ts';
import { defineTopic, stop } from './layer.ts';
import { inCli, isDescribed, overAcp, recorded, type Side } from './scenarios.ts';
import { addToComparison, describeOutcome } from './tables.ts';

interface InCli {
  outcome: Outcome;
  chooser: Chooser;
  start: Side['start'];
}

/** What the script saw. A person's record stands in where it could not tell, and comes first for an undescribed CLI. */
export async function outcomeInCli(context: CheckContext, id: OperationId): Promise<InCli> {
  const { observation, observationIfAny, adapter } = context;
  const byScript = async (): Promise<InCli> => ({
    outcome: await observation(inCli, id),
    chooser: 'a script',
    start: await observation(inCli, 'start'),
  });
  const described = isDescribed(context) ? await byScript() : undefined;
  if (described && (described.outcome.state !== 'unknown' || described.outcome.blockedBy)) return described;

  const { record, stale } = (await observationIfAny(recorded, 'found')) ?? {};
  const outcome = record?.operations[id];
  if (record && outcome) return { outcome, chooser: 'a person', start: record };
  if (described) return described;

  const tried = await byScript();
  const seen = tried.outcome;
  if (seen.state === 'worked' || seen.state === 'not-applicable') return tried;
  const reason = `The adapter ${adapter.name} does not describe its CLI, and the script did not get through this step. ${seen.text}`;
  const advice =
    'If the screen shows a defect, give the adapter `interactive: {}`, so that it counts. Otherwise describe the CLI there, or do the steps yourself with `agent-canary interactive`.';
  const unused = stale ? ` An earlier record does not count: ${stale}.` : '';
  throw stop(notVerified(reason + unused, advice, ...seen.evidence.slice(-1)));
}

function compare(id: OperationId): Check {
  return async (context) => {
    const { observation, target, notes } = context;
    requireCli(context);
    const alone = isCliOnly(target);
    if (alone && id !== 'turn') return notApplicable('An agent with no ACP gets its version and one turn.');

    // Started now, to run beside the CLI. A failure to start is met again below.
    if (!alone && isDescribed(context)) void context.observationIfAny(overAcp, 'start');
    const { outcome, chooser, start } = await outcomeInCli(context, id);
    const acp = alone
      ? undefined
      : { outcome: await observation(overAcp, id), ...(await observation(overAcp, 'start')) };
    const { finding, verdict } = classify(outcome, chooser, acp?.outcome);
    addToComparison(
      notes,
      ['Command', start.command, acp?.command ?? 'No ACP', ''],
      ['Mode', start.mode, acp?.mode ?? 'No ACP', ''],
      [
        OPERATIONS[id].title,
        `By ${chooser}: ${describeOutcome(outcome)}`,
        acp ? describeOutcome(acp.outcome) : 'No ACP',
        finding,
      ],
    );
    return verdict;
  };
}

export const operations = defineTopic({
  scenarios: [inCli, overAcp],
  checks: {
    'interactive.turn': compare('turn'),
    'interactive.read': compare('read'),
    'interactive.write': compare('write'),
    'interactive.command': compare('command'),
    'interactive.deny-retry': compare('deny-retry'),
    'interactive.cancel': compare('cancel'),
    'interactive.cancel-command': compare('cancel-command'),
  },
});
