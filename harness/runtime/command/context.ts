import { UsageError } from '../../base/errors.ts';
import type { Environment } from '../../base/user-paths.ts';

/** The user's project and environment, in which their command means what they meant. */
export interface CommandContext {
  root: string;
  env: Environment;
  /** Where the command was written, for messages. */
  where: string;
  /** The command that installs the agent. */
  install?: string;
}

/** Enough for an install or a build. */
const TOOL_TIMEOUT = 600_000;

export function refuse({ where }: CommandContext, problem: string): never {
  throw new UsageError(`${where}: ${problem}`);
}

/** Runs one of the user's tools in their project, and gives its output. `failure` starts the message if it fails. */
export async function runTool(
  program: string,
  args: string[],
  context: CommandContext,
  failure: string,
): Promise<string> {
  const { execa } = await import('execa');
  const options = {
    cwd: context.root,
    env: context.env,
    extendEnv: false,
    timeout: TOOL_TIMEOUT,
    maxBuffer: 64 * 2 ** 20,
  };
  const ran = await execa(program, args, { ...options, stdin: 'ignore', all: true, reject: false });
  if (!ran.failed) return ran.stdout.trim();
  const said = ran.timedOut
    ? `It did not end within ${TOOL_TIMEOUT / 1000} s.`
    : ran.all?.trim() || `${ran.shortMessage}`;
  return refuse(context, `${failure}\n${said.split('\n').slice(-12).join('\n').slice(-2000)}`);
}
