import { HarnessError } from '../../../base/errors.ts';
import type { PodEnvironment } from '../../../runtime/pod/pod-environment.ts';
import type { Host, Installation } from './host.ts';

/** Longer than any wait of ours, so that the engine's own SIGKILL never passes for a clean exit. */
const STOP_LIMIT_MS = 3_600_000;

/** The image with its stock command. Only this container's own layer gets the config and the changed program. */
export async function containerHost(
  environment: PodEnvironment,
  configPath: string,
  install: Installation,
): Promise<Host> {
  const { config, env, program } = install;
  const container = await environment.createContainer({
    env,
    files: {
      [configPath]: { content: config },
      ...(program && { [program.path]: { content: program.content, mode: 0o755 } }),
    },
  });
  const shell: Host['shell'] = async (script, args) => {
    const { code, stdout, stderr } = await container.exec(['/bin/sh', '-c', script, 'sh', ...args]);
    if (code === 127) throw new HarnessError(`The image lacks a program that this check needs (${stderr.trim()}).`);
    return stdout;
  };
  return {
    container,
    start: () => container.start(),
    // The engine answers only once the container has stopped, and the caller watches for that itself.
    terminate: async () => void container.stop('clean', STOP_LIMIT_MS).catch(() => {}),
    kill: () => container.stop('kill'),
    processIds: async () => familyOf(await shell('cat /proc/[0-9]*/stat', [])),
    shell,
  };
}

/** Process 1 and what descends from it. That leaves out healthchecks and our own commands, which the engine starts. */
function familyOf(stats: string): number[] {
  const all = [...stats.matchAll(/^(\d+) \(.*\) ([^Z]) (\d+)/gm)].map(([, pid, , parent]) => [
    Number(pid),
    Number(parent),
  ]);
  const family = new Set([1]);
  for (const member of family) for (const [pid, parent] of all) if (pid && parent === member) family.add(pid);
  return [...family];
}
