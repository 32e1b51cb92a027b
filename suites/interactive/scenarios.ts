import { prepareHome } from '../../harness/engine/launch.ts';
import { defineScenario, type Lab, type Recorder, type Setting } from '../../harness/engine/scenario.ts';
import { AcpDriver } from '../../harness/layers/interactive/acp-driver.ts';
import {
  DEFAULT_MODE,
  isCliOnly,
  operationsFor,
  prepareCli,
  readVersion,
  type Version,
} from '../../harness/layers/interactive/cli.ts';
import type { Driver } from '../../harness/layers/interactive/driver.ts';
import { modeOf } from '../../harness/layers/interactive/mode.ts';
import type { OperationId } from '../../harness/layers/interactive/operations.ts';
import { type Outcome, type Outcomes, perform } from '../../harness/layers/interactive/perform.ts';
import {
  mismatch,
  type PersonRecord,
  readRecord,
  recordPath,
  subjectOf,
} from '../../harness/layers/interactive/record.ts';
import { ScriptDriver } from '../../harness/layers/interactive/script-driver.ts';

/** The operations on one side of the adapter, and how the agent was started for them. */
export type Side = Record<OperationId, Outcome> & { start: { command: string; mode: string } };

export const cliVersion = defineScenario<{ version: Version }>(
  'version',
  'interactive.version',
  async (lab, record) => {
    const { line } = record('version', await readVersion(lab, await prepareCli(lab)));
    if (line) lab.notes.facts.CLI = line;
  },
);

export const inCli = defineScenario<Side>('cli', 'interactive.turn', async (lab, record) => {
  const cli = await prepareCli(lab);
  record('start', { command: cli.commandLine, mode: modeOf(lab).words ?? DEFAULT_MODE });
  const outcomes = await performAll(lab, new ScriptDriver(lab, cli), record);
  const screen = Object.values(outcomes)
    .flatMap(({ evidence }) => evidence.slice(-1))
    .at(-1);
  if (!screen) return;
  lab.notes.basis.push('a script chose in the CLI');
  lab.notes.sections.push({
    kind: 'text',
    view: 'screen',
    title: `The last screen of ${cli.commandLine}`,
    text: screen.text,
  });
});

export const overAcp = defineScenario<Side>('acp', 'interactive.turn', async (lab, record) => {
  const driver = new AcpDriver(lab, await prepareHome(lab));
  record('start', { command: lab.target.commandLine, mode: driver.mode ?? "the session's default" });
  await performAll(lab, driver, record);
});

async function performAll(lab: Lab, driver: Driver, record: Recorder<Side>): Promise<Outcomes> {
  const outcomes: Outcomes = {};
  for (const id of operationsFor(lab.target)) {
    outcomes[id] = record(id, await perform(lab, driver, id, outcomes));
  }
  return outcomes;
}

/** A person's record for this very digest or version, or else why the one at hand is not. */
export const recorded = defineScenario<{ found: { record?: PersonRecord; stale?: string } }>(
  'person',
  'interactive.person',
  async (lab, record) => {
    const saved = await readRecord(recordPath(lab.plan.out, lab.target));
    if (!saved) return void record('found', {});
    const { line } = await lab.seen(cliVersion, 'version');
    const stale = mismatch(saved, subjectOf(lab.target, line));
    if (!stale) lab.notes.basis.push(`a person chose in the CLI, on ${saved.recordedAt.slice(0, 10)}`);
    record('found', stale ? { stale } : { record: saved });
  },
);

/** One turn needs no description. The other operations need the CLI in a known mode. */
export function scriptCanDrive({ target, adapter }: Setting): boolean {
  return isCliOnly(target) || adapter.interactive !== undefined;
}
