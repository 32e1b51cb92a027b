import {
  AcpDriver,
  DEFAULT_MODE,
  type Driver,
  isCliOnly,
  mismatch,
  modeOf,
  type OperationId,
  type Outcome,
  type Outcomes,
  operationsFor,
  type PersonRecord,
  perform,
  prepareCli,
  readRecord,
  readVersion,
  recordPath,
  ScriptDriver,
  subjectOf,
  type Version,
} from '../../experimental/interactive.ts';
import { prepareEnvironment, type Recorder, type RunContext, type ScenarioContext } from '../../layer.ts';
import { defineScenario } from './layer.ts';

/** The operations on one side of the adapter, and how the agent was started for them. */
export type Side = Record<OperationId, Outcome> & { start: { command: string; mode: string } };

export const cliVersion = defineScenario<{ version: Version }>(
  'version',
  'interactive.version',
  async (context, record) => {
    const { line } = record('version', await readVersion(context, await prepareCli(context)));
    if (line) context.notes.facts.CLI = line;
  },
);

export const inCli = defineScenario<Side>('cli', 'interactive.turn', async (context, record) => {
  const cli = await prepareCli(context);
  record('start', { command: cli.commandLine, mode: modeOf(context).words ?? DEFAULT_MODE });
  const outcomes = await performAll(context, new ScriptDriver(context, cli), record);
  const screen = Object.values(outcomes)
    .flatMap(({ evidence }) => evidence.slice(-1))
    .at(-1);
  if (!screen) return;
  context.notes.basis.push('a script chose in the CLI');
  context.notes.sections.push({
    kind: 'text',
    view: 'screen',
    title: `The last screen of ${cli.commandLine}`,
    text: screen.text,
  });
});

export const overAcp = defineScenario<Side>('acp', 'interactive.turn', async (context, record) => {
  const driver = new AcpDriver(context, await prepareEnvironment(context));
  record('start', { command: context.target.commandLine, mode: driver.mode ?? "the session's default" });
  await performAll(context, driver, record);
});

async function performAll(context: ScenarioContext, driver: Driver, record: Recorder<Side>): Promise<Outcomes> {
  const outcomes: Outcomes = {};
  for (const id of operationsFor(context.target)) {
    outcomes[id] = record(id, await perform(context, driver, id, outcomes));
  }
  return outcomes;
}

/** A person's record for this very digest or version, or else why the one at hand is not. */
export const recorded = defineScenario<{ found: { record?: PersonRecord; stale?: string } }>(
  'person',
  'interactive.person',
  async (context, record) => {
    const saved = await readRecord(recordPath(context.plan.out, context.target));
    if (!saved) return void record('found', {});
    const { line } = await context.observation(cliVersion, 'version');
    const stale = mismatch(saved, subjectOf(context.target, line));
    if (!stale) context.notes.basis.push(`a person chose in the CLI, on ${saved.recordedAt.slice(0, 10)}`);
    record('found', stale ? { stale } : { record: saved });
  },
);

/** Somebody has said that the CLI holds a conversation, so a step that goes wrong in it counts. */
export function isDescribed({ target, adapter }: RunContext): boolean {
  return isCliOnly(target) || adapter.interactive !== undefined;
}
