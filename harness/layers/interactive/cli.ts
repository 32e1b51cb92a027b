// Finds the agent's own CLI in an environment, and sets it up there.
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { joinWords } from '../../base/shell-words.ts';
import type { Target } from '../../config/target.ts';
import { type PreparedEnvironment, prepareEnvironment } from '../../engine/prepare-environment.ts';
import { runCommand } from '../../engine/run-command.ts';
import type { RunContext, ScenarioContext } from '../../engine/scenario.ts';
import { inTrouble, notApplicable, notVerified, VerdictError } from '../../evidence/verdict.ts';
import { maskSecrets } from '../../runtime/command/words.ts';
import type { TerminalSize } from '../../runtime/runtime.ts';
import { modeOf } from './mode.ts';
import { OPERATION_IDS, type OperationId } from './operations.ts';
import { Terminal } from './terminal/terminal.ts';

export const DEFAULT_MODE = "the CLI's default";

/** Prints the CLI that the ACP program's package brings along, then the one on PATH. Either may be empty. */
const LOCATE = `cli=$1 folder=$(readlink -f "$(command -v "$2")" 2>/dev/null) found=
shift 2
while [ -z "$found" ] && [ "$folder" != "\${folder%/*}" ]; do
  folder=\${folder%/*}
  for file; do [ -z "$found" ] && [ -x "$folder/node_modules/$file" ] && found=$folder/node_modules/$file; done
done
printf 'bundled=%s\\npath=%s\\n' "$found" "$(command -v "$cli")"`;

export interface Cli {
  prepared: PreparedEnvironment;
  /** Without the arguments that start a conversation. */
  program: string[];
  /** The whole command as a person would type it, for the report. */
  commandLine: string;
  open(size: TerminalSize): Promise<Terminal>;
}

export interface Version {
  /** The first line that holds a version. Absent when the CLI gave none. */
  line?: string;
  /** How it ended, to follow its subject in a sentence. */
  ending: string;
  output: string;
}

function speaksAcp({ speaks = ['acp'] }: Target): boolean {
  return speaks.includes('acp');
}

/** The target's command is the CLI itself. */
export function isCliOnly(target: Target): boolean {
  return !speaksAcp(target) && Boolean(target.speaks?.includes('cli'));
}

export function operationsFor(target: Target): readonly OperationId[] {
  return isCliOnly(target) ? ['turn'] : OPERATION_IDS;
}

export function hasCli({ target, adapter }: Pick<RunContext, 'target' | 'adapter'>): boolean {
  return isCliOnly(target) || (speaksAcp(target) && Boolean(adapter.cli || adapter.interactive?.sameCommand));
}

export function requireCli(context: RunContext): void {
  if (hasCli(context)) return;
  throw new VerdictError(notApplicable(`The adapter ${context.adapter.name} names no \`cli\` of the agent's own.`));
}

/** The home is set up as for ACP. `args` replace those that select the mode. */
export async function prepareCli(context: ScenarioContext, args = modeOf(context).args): Promise<Cli> {
  requireCli(context);
  const { target, adapter, notes } = context;
  const prepared = await prepareEnvironment(context);
  const { environment } = prepared;
  const isTarget = isCliOnly(target) || adapter.interactive?.sameCommand;
  const program = isTarget ? target.command : [await locate(context, prepared)];

  const firstRun = adapter.interactive?.firstRun?.({ paths: environment.paths, env: prepared.env }) ?? {};
  notes.changes.push(...(adapter.interactive?.changes ?? []));
  for (const [path, content] of Object.entries(firstRun.files ?? {})) {
    // A file that the user lent may hold their login.
    if (!target.credentials.files.includes(path))
      await environment.files.write(posix.join(environment.paths.home, path), content);
  }
  const command = [...(isTarget ? prepared.command : program), ...args, ...(firstRun.args ?? [])];
  const options = { env: { ...prepared.env, ...firstRun.env }, cwd: environment.paths.workspace };
  return {
    prepared,
    program,
    commandLine: `${isTarget ? target.commandLine : adapter.cli} ${maskSecrets(joinWords(args))}`.trim(),
    open: (size) => {
      context.transcript.add('canary', `started on a terminal: ${joinWords(command)}`);
      return Terminal.open(environment, command, { ...options, ...size });
    },
  };
}

export async function readVersion(context: ScenarioContext, { prepared, program }: Cli): Promise<Version> {
  const ran = await runCommand(context, prepared, [...program, '--version']);
  const output = stripVTControlCharacters(ran.output);
  const line = ran.code === 0 ? output.split('\n').find((each) => /\d\.\d/.test(each)) : undefined;
  const ending = ran.code === null ? 'did not finish' : `exited with code ${ran.code}`;
  return { ...(line && { line: line.trim().slice(0, 200) }), ending, output };
}

/** On this machine, the CLI on PATH may be another version than the one under the adapter. An image's is its own. */
export async function locateCli(context: ScenarioContext, prepared: PreparedEnvironment): Promise<string | undefined> {
  const { cli = '', interactive } = context.adapter;
  const [first = '', second = ''] = context.target.command;
  const acpProgram = /^(node|bun)$/.test(posix.basename(first)) ? second : first;
  const lookUp = ['/bin/sh', '-c', LOCATE, 'sh', cli, acpProgram, ...(interactive?.bundled ?? [])];
  const [, bundled, onPath] =
    /^bundled=(.*)\npath=(.*)$/m.exec((await runCommand(context, prepared, lookUp)).output) ?? [];
  const named = posix.basename(first) === cli ? first : '';
  return context.target.image ? onPath || bundled : named || bundled || onPath;
}

async function locate(context: ScenarioContext, prepared: PreparedEnvironment): Promise<string> {
  const found = await locateCli(context, prepared);
  if (found) return found;
  const { cli } = context.adapter;
  const where = context.target.image ? "the image's PATH" : 'PATH';
  // An image is what ships, so it has to be whole. On this machine, the CLI may never have been set up.
  const verdict = context.target.image ? inTrouble : notVerified;
  throw new VerdictError(
    verdict(`The agent's CLI, \`${cli}\`, is not on ${where}.`, "Install it, or correct the adapter's `cli`."),
  );
}
