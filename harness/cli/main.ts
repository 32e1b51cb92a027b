import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { printable } from '../../reports/render/printable.mjs';
import { HarnessError, UsageError } from '../base/errors.ts';
import { SUBCOMMANDS } from './subcommands.ts';

const EXIT_FAILED = 1;
const EXIT_USAGE = 2;

export async function main(args: string[]): Promise<void> {
  // `agent-canary ... | head` closes the pipe early, which is no fault of ours.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  try {
    const program = await programFor(args);
    await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    process.exitCode = explain(error);
  }
}

async function programFor(args: string[]): Promise<Command> {
  const manifest = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const program = new Command('agent-canary')
    .description(`${manifest.description}\nThe checks themselves run with \`npx vitest\`.`)
    .version(manifest.version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();
  const wanted = args[0] === 'help' ? args[1] : args[0];
  for (const [name, { summary, load }] of Object.entries(SUBCOMMANDS)) {
    const command = program.command(name).description(summary).summary(summary);
    if (name === wanted) (await load()).define(command);
  }
  return program;
}

/** Prints the error and gives the exit code. Only a bug of ours deserves a stack. */
function explain(error: unknown): number {
  // Commander has already printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  const isExpected = error instanceof UsageError || error instanceof HarnessError;
  // A message may quote a fork's report, or the name of its job.
  console.error(isExpected ? `error: ${printable(error.message)}` : error);
  return error instanceof UsageError ? EXIT_USAGE : EXIT_FAILED;
}
