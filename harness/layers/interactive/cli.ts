// Finds the agent's own CLI in a place, and sets it up there.
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Target } from '../../config/target.ts';
import { type Home, prepareHome } from '../../engine/launch.ts';
import { runCommand } from '../../engine/run-command.ts';
import type { Lab, Setting } from '../../engine/scenario.ts';
import { Halt, inTrouble, notApplicable, notVerified } from '../../evidence/verdict.ts';
import { joinWords, maskSecrets } from '../../runtime/command/words.ts';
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
  home: Home;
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

export function hasCli({ target, adapter }: Pick<Setting, 'target' | 'adapter'>): boolean {
  return isCliOnly(target) || (speaksAcp(target) && Boolean(adapter.cli || adapter.interactive?.sameCommand));
}

export function requireCli(setting: Setting): void {
  if (hasCli(setting)) return;
  throw new Halt(notApplicable(`The adapter ${setting.adapter.name} names no \`cli\` of the agent's own.`));
}

/** The home is set up as for ACP. `args` replace those that select the mode. */
export async function prepareCli(lab: Lab, args = modeOf(lab).args): Promise<Cli> {
  requireCli(lab);
  const { target, adapter, notes } = lab;
  const home = await prepareHome(lab);
  const { place } = home;
  const isTarget = isCliOnly(target) || adapter.interactive?.sameCommand;
  const program = isTarget ? target.command : [await locate(lab, home)];

  const firstRun = adapter.interactive?.firstRun?.({ paths: place.paths, env: home.env }) ?? {};
  notes.changes.push(...(adapter.interactive?.changes ?? []));
  for (const [path, content] of Object.entries(firstRun.files ?? {})) {
    // A file that the user lent may hold their login.
    if (!target.credentials.files.includes(path)) await place.files.write(posix.join(place.paths.home, path), content);
  }
  const command = [...(isTarget ? home.command : program), ...args, ...(firstRun.args ?? [])];
  const options = { env: { ...home.env, ...firstRun.env }, cwd: place.paths.workspace };
  return {
    home,
    program,
    commandLine: `${isTarget ? target.commandLine : adapter.cli} ${maskSecrets(joinWords(args))}`.trim(),
    open: (size) => {
      lab.transcript.add('canary', `started on a terminal: ${joinWords(command)}`);
      return Terminal.open(place, command, { ...options, ...size });
    },
  };
}

export async function readVersion(lab: Lab, { home, program }: Cli): Promise<Version> {
  const ran = await runCommand(lab, home, [...program, '--version']);
  const output = stripVTControlCharacters(ran.output);
  const line = ran.code === 0 ? output.split('\n').find((each) => /\d\.\d/.test(each)) : undefined;
  const ending = ran.code === null ? 'did not finish' : `exited with code ${ran.code}`;
  return { ...(line && { line: line.trim().slice(0, 200) }), ending, output };
}

/** On this machine, the CLI on PATH may be another version than the one under the adapter. An image's is its own. */
export async function locateCli(lab: Lab, home: Home): Promise<string | undefined> {
  const { cli = '', interactive } = lab.adapter;
  const [first = '', second = ''] = lab.target.command;
  const acpProgram = /^(node|bun)$/.test(posix.basename(first)) ? second : first;
  const lookUp = ['/bin/sh', '-c', LOCATE, 'sh', cli, acpProgram, ...(interactive?.bundled ?? [])];
  const [, bundled, onPath] = /^bundled=(.*)\npath=(.*)$/m.exec((await runCommand(lab, home, lookUp)).output) ?? [];
  const named = posix.basename(first) === cli ? first : '';
  return lab.target.image ? onPath || bundled : named || bundled || onPath;
}

async function locate(lab: Lab, home: Home): Promise<string> {
  const found = await locateCli(lab, home);
  if (found) return found;
  const { cli } = lab.adapter;
  const where = lab.target.image ? "the image's PATH" : 'PATH';
  // An image is what ships, so it has to be whole. On this machine, the CLI may never have been set up.
  const verdict = lab.target.image ? inTrouble : notVerified;
  throw new Halt(
    verdict(`The agent's CLI, \`${cli}\`, is not on ${where}.`, "Install it, or correct the adapter's `cli`."),
  );
}
