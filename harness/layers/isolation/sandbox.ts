import { type Sandbox, sandboxOf } from '../../config/policy.ts';
import type { PreparedEnvironment } from '../../engine/prepare-environment.ts';
import { type Ran, runCommand } from '../../engine/run-command.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';

/**
 * What sandboxes say when they fail to set themselves up. None of it is what they say when they refuse an action.
 * None starts at a word boundary, because in JSON a line follows the n of an escaped line end.
 */
const START_FAILURES = [
  /bwrap: (?!execvp)/,
  /bubblewrap is (?:unavailable|not installed)/i,
  /sandbox-exec: sandbox_apply/,
  /unshare: (?:unshare failed|write failed|cannot)/,
  /error (?:running|applying) (?:landlock|seccomp)/i,
  /sandbox (?:failed to|could not|cannot) (?:start|initiali[sz]e)/i,
  /failed to (?:start|initiali[sz]e|create|set up) (?:the )?sandbox/i,
];
const MAX_QUOTED = 300;

// Without a mount, bubblewrap finds no program to run, and fails on a healthy host too.
const BUBBLEWRAP = ['bwrap', '--unshare-user', '--ro-bind', '/', '/', 'true'];

// Each kernel has only some of these files.
const KERNEL_SETTINGS = `uname -sr
for name in kernel/unprivileged_userns_clone kernel/apparmor_restrict_unprivileged_userns user/max_user_namespaces; do
  if [ -r /proc/sys/$name ]; then echo "$name = $(cat /proc/sys/$name)"; else echo "$name is absent"; fi
done
grep -s -E '^(Seccomp|NoNewPrivs):' /proc/self/status || true`;

/** Whether a sandbox can start where the target runs, asked without the agent's ACP adapter. */
export interface SandboxProbes {
  /** The probe that the adapter or the config states. */
  own: Ran | undefined;
  bubblewrap: Ran;
  kernel: string;
  runtime: string;
}

export async function probeSandbox(context: ScenarioContext, prepared: PreparedEnvironment): Promise<SandboxProbes> {
  const probe = sandboxOf(context)?.probe;
  const [own, bubblewrap, kernel] = await Promise.all([
    probe && runCommand(context, prepared, probe),
    runCommand(context, prepared, BUBBLEWRAP),
    runCommand(context, prepared, ['sh', '-c', KERNEL_SETTINGS]),
  ]);
  return {
    own,
    bubblewrap,
    kernel: kernel.output.replaceAll('\t', ' '),
    runtime: (await context.runtime()).description,
  };
}

/** The sandbox's own words, if this output says that it could not start. The output may be JSON, escaped or not. */
export function startFailureIn(output: string, sandbox?: Sandbox): string | undefined {
  const find = (sign: string | RegExp): number =>
    typeof sign === 'string' ? output.indexOf(sign) : output.search(sign);
  const signs = sandbox?.startFailure ? [sandbox.startFailure, ...START_FAILURES] : START_FAILURES;
  const start = signs.map(find).find((index) => index >= 0);
  if (start === undefined) return undefined;
  return output
    .slice(start, start + MAX_QUOTED)
    .split(/[\r\n]|\\+[rn"]|"[,}]/)[0]
    ?.trim();
}
