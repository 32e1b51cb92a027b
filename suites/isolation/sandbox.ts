import { sandboxOf } from '../../experimental/acp.ts';
import { type PreparedEnvironment, type RunResult as Ran, runCommand, type ScenarioContext } from '../../layer.ts';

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
