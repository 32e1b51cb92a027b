import type { Check, Hearing } from '../../harness/engine/check.ts';
import type { Topic } from '../../harness/engine/describe-layer.ts';
import { Halt, notApplicable, notVerified } from '../../harness/evidence/verdict.ts';
import { isCliOnly, requireCli } from '../../harness/layers/interactive/cli.ts';
import { OPERATION_IDS, OPERATIONS, type OperationId } from '../../harness/layers/interactive/operations.ts';
import type { Outcome } from '../../harness/layers/interactive/perform.ts';
import { type Chooser, classify } from './classify.ts';
import type { InteractiveCheck } from './layer.ts';
import { inCli, overAcp, recorded, type Side, scriptCanDrive } from './scenarios.ts';
import { addToComparison, describeOutcome } from './tables.ts';

interface InCli {
  outcome: Outcome;
  chooser: Chooser;
  start: Side['start'];
}

/** What the script saw. Where it could not tell, a person's record stands in. */
export async function outcomeInCli(hearing: Hearing, id: OperationId): Promise<InCli> {
  const { seen, seenIfAny, adapter } = hearing;
  const scripted: InCli | undefined = scriptCanDrive(hearing)
    ? { outcome: await seen(inCli, id), chooser: 'a script', start: await seen(inCli, 'start') }
    : undefined;
  if (scripted && (scripted.outcome.state !== 'unknown' || scripted.outcome.blockedBy)) return scripted;

  const { record, stale } = (await seenIfAny(recorded, 'found')) ?? {};
  const outcome = record?.operations[id];
  if (record && outcome) return { outcome, chooser: 'a person', start: record };
  if (scripted) return scripted;
  const reason = `The adapter ${adapter.name} does not describe its CLI's screen, and no person has recorded this step.`;
  const advice = 'Do the steps yourself with `agent-canary interactive`, or give the adapter an `interactive` key.';
  throw new Halt(notVerified(stale ? `${reason} An earlier record does not count: ${stale}.` : reason, advice));
}

function compare(id: OperationId): Check {
  return async (hearing) => {
    const { seen, target, notes } = hearing;
    requireCli(hearing);
    const alone = isCliOnly(target);
    if (alone && id !== 'turn') return notApplicable('An agent with no ACP gets its version and one turn.');

    // Started now, to play beside the CLI. A failure to start is met again below.
    if (!alone && scriptCanDrive(hearing)) seen(overAcp, 'start').catch(() => {});
    const { outcome, chooser, start } = await outcomeInCli(hearing, id);
    const acp = alone ? undefined : { outcome: await seen(overAcp, id), ...(await seen(overAcp, 'start')) };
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

export const operations: Topic<InteractiveCheck> = {
  scenarios: [inCli, overAcp],
  checks: Object.fromEntries(OPERATION_IDS.map((id) => [`interactive.${id}`, compare(id)])),
};
