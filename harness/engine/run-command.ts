import { joinWords } from '../base/shell-words.ts';
import { runToEnd } from '../runtime/run-to-end.ts';
import type { PreparedEnvironment } from './prepare-environment.ts';
import type { ScenarioContext } from './scenario.ts';

const MAX_OUTPUT = 16 * 1024;

export interface RunResult {
  commandLine: string;
  /** Null if it was killed, or ran out of time. */
  code: number | null;
  /** Stdout and stderr together, redacted. */
  output: string;
}

/** Runs a command in the workspace with the agent's environment, but not through the agent. */
export async function runCommand(
  context: ScenarioContext,
  { environment, env }: PreparedEnvironment,
  command: readonly string[],
): Promise<RunResult> {
  const options = { env, cwd: environment.paths.workspace, limitMs: context.target.timeouts.control };
  const { code, merged } = await runToEnd(environment, command, { ...options, limitBytes: MAX_OUTPUT });
  const ran = { commandLine: joinWords(command), code, output: context.redactor.text(String(merged).trim()) };
  context.transcript.add('canary', describeRun(ran));
  return ran;
}

/** A command that is not there, or that never finished, says nothing about what it was meant to test. */
export function isConclusive({ code }: RunResult): boolean {
  return code !== null && code !== 126 && code !== 127;
}

export function describeRun({ commandLine, code, output }: RunResult): string {
  return `\`${commandLine}\` ${code === null ? 'did not finish' : `exited ${code}`}${output && `: ${output}`}`;
}
