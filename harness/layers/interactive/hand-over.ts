// One manual session of a person at the agent's CLI.

import { HarnessError } from '../../base/errors.ts';
import type { Adapter } from '../../config/adapter.ts';
import type { Target } from '../../config/target.ts';
import { runStandalone } from '../../engine/run-standalone.ts';
import { defineScenario, type ScenarioContext } from '../../engine/scenario.ts';
import { redactEvidence, redactValues } from '../../evidence/redact-records.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import { DEFAULT_MODE, operationsFor, prepareCli, readVersion } from './cli.ts';
import { modeOf } from './mode.ts';
import { OPERATIONS } from './operations.ts';
import { type Outcome, type Outcomes, perform } from './perform.ts';
import { PersonDriver } from './person-driver.ts';
import { type PersonRecord, RECORD_VERSION, subjectOf } from './record.ts';
import { NEXT, type OperatorConsole, Quit } from './terminal/operator-console.ts';

export interface ManualSession {
  target: Target;
  adapter: Adapter;
  operator: OperatorConsole;
  /** They replace the adapter's, which select the mode. */
  args: string[] | undefined;
  mode: string | undefined;
  /** Called after each step, with all so far, so that no ending loses them. The record is redacted. */
  save(record: PersonRecord): Promise<void>;
}

/** Resolves when the person has done every step or has stopped, and nothing of the target is left. */
export async function handOver(manualSession: ManualSession): Promise<void> {
  const { target, adapter, operator } = manualSession;
  const scenario = defineScenario('person', 'interactive.person', (context) =>
    walkThrough(context, manualSession)
      .catch((error: unknown) => {
        if (!(error instanceof Quit)) throw error;
      })
      .finally(operator.close),
  );
  // No transcript is kept. The record has the screens.
  await runStandalone({ target, adapter, layerId: 'interactive' }, scenario);
}

async function walkThrough(context: ScenarioContext, { operator, args, mode, save }: ManualSession): Promise<void> {
  const { target, adapter, redactor } = context;
  const cli = await prepareCli(context, args);
  if (!cli.prepared.model && target.model !== 'live') {
    throw new HarnessError(`The adapter ${adapter.name} has no way to the scripted model. Set CANARY_MODEL=live.`);
  }
  const version = await readVersion(context, cli);
  const subject = subjectOf(target, version.line);
  if (!subject) {
    throw new HarnessError(
      `With --version, the CLI ${version.ending} and stated no version, so no record can be bound to it.`,
    );
  }
  const usualMode = args ? undefined : modeOf(context).words;
  const start = {
    subject: redactValues(subject, redactor),
    command: redactor.text(cli.commandLine),
    mode: redactor.text(mode ?? usualMode ?? (args ? 'as in the command' : DEFAULT_MODE)),
  };
  const driver = new PersonDriver(context, cli, operator, usualMode !== undefined);
  const ids = operationsFor(target);
  const operations: Outcomes = {};

  operator.open();
  for (const [index, id] of ids.entries()) {
    operator.heading = `Step ${index + 1} of ${ids.length}: ${OPERATIONS[id].title}`;
    const outcome = await perform(context, driver, id, operations);
    operations[id] = redactOutcome(outcome, redactor);
    if (operations.turn?.state === 'unknown') throw new HarnessError(`Nothing was recorded. ${outcome.text}`);
    await save({ recordVersion: RECORD_VERSION, recordedAt: new Date().toISOString(), ...start, operations });
    if (outcome.state === 'failed')
      await operator.ask([NEXT.key], 'That failed. The summary will say how.', `Press ${NEXT.name} to go on.`);
  }
}

/** Only its text, because a secret may equal one of the record's own keys or states. */
function redactOutcome(outcome: Outcome, redactor: Redactor): Outcome {
  const { text, changes, evidence, advice } = outcome;
  return {
    ...outcome,
    text: redactor.text(text),
    changes: redactor.value(changes),
    evidence: evidence.map((each) => redactEvidence(each, redactor)),
    advice: redactor.value(advice),
  };
}
