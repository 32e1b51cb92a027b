import type { Command } from 'commander';
import { UsageError } from '../base/errors.ts';
import { importModule } from '../base/import-module.mjs';
import type { Adapter } from '../config/adapter.ts';
import { outputFolder } from '../config/variables.ts';
import { hasCli, operationsFor } from '../layers/interactive/cli.ts';
import { handOver } from '../layers/interactive/hand-over.ts';
import { OPERATIONS } from '../layers/interactive/operations.ts';
import { STATE_NAMES } from '../layers/interactive/perform.ts';
import { type PersonRecord, recordPath, writeRecord } from '../layers/interactive/record.ts';
import { OperatorConsole } from '../layers/interactive/terminal/operator-console.ts';
import { print } from './print.ts';
import { resolveProjectTargets } from './project-targets.ts';

export function define(command: Command): void {
  command
    .argument('[arguments...]', "after --, arguments for the agent's CLI in place of the adapter's")
    .option('--mode <words>', 'the mode and approval policy that you select, for the report')
    .addHelpText(
      'after',
      '\nThe target is the one that a run would test: set CANARY_TARGET, CANARY_AGENT or CANARY_IMAGE.',
    )
    .action(sit);
}

async function sit(args: string[], { mode }: { mode?: string }): Promise<void> {
  const operator = new OperatorConsole(process.stdin, process.stdout);
  const targets = await resolveProjectTargets();
  const [target] = targets;
  if (!target || targets.length > 1) {
    throw new UsageError(
      `A person works one target at a time. Set CANARY_TARGET to one of: ${targets.map(({ name }) => name).join(', ')}.`,
    );
  }
  const adapter = (await importModule(target.adapterPath)).default as Adapter;
  if (!hasCli({ target, adapter })) {
    throw new UsageError(
      `The adapter ${adapter.name} names no \`cli\`. Add one, or for an agent with no ACP set \`speaks: ['cli']\` on the target.`,
    );
  }

  const path = recordPath(outputFolder(process.env, process.cwd()), target);
  const kept: { record?: PersonRecord } = {};
  const save = async (record: PersonRecord): Promise<void> => {
    await writeRecord(path, record);
    kept.record = record;
  };
  console.log(`Starting the CLI of ${target.name}.`);
  for (const signal of ['SIGTERM', 'SIGHUP']) process.once(signal, operator.quit);
  await handOver({ target, adapter, operator, args: args.length > 0 ? args : undefined, mode, save });

  const outcomes = operationsFor(target).map((id) => ({
    title: OPERATIONS[id].title,
    outcome: kept.record?.operations[id],
  }));
  const lines = [
    ...outcomes.map(
      ({ title, outcome }) => `${title}: ${outcome ? `${STATE_NAMES[outcome.state]}. ${outcome.text}` : 'Not done.'}`,
    ),
    kept.record ? `Recorded in ${path}. The next run of the interactive layer reports it.` : 'Nothing was recorded.',
  ];
  print(...lines);
  if (outcomes.some(({ outcome }) => outcome?.state !== 'worked' && outcome?.state !== 'not-applicable'))
    process.exitCode = 1;
}
