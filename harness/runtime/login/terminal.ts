import { drained } from '../output.ts';
import type { PodEnvironment } from '../pod/pod-environment.ts';
import type { Exit, SpawnOptions } from '../runtime.ts';

/** A browser opener that the command leaves behind can hold its output open. */
const DRAIN_MS = 2000;

/** Runs a command with this process's own terminal, or with its pipes when it has none. */
export async function runOnTerminal(
  environment: PodEnvironment,
  command: string[],
  options: SpawnOptions,
): Promise<Exit> {
  const { stdin, stdout, stderr } = process;
  const size = (): { columns: number; rows: number } => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 });
  const terminal = stdin.isTTY ? await environment.spawnTerminal(command, { ...options, ...size() }) : undefined;
  const child = terminal ?? (await environment.spawn(command, options));
  const resize = (): void => void terminal?.resize(size()).catch(() => {});
  try {
    // Raw, so that the command decides what is echoed, and gets Ctrl+C.
    if (terminal) stdin.setRawMode(true);
    stdout.on('resize', resize);
    stdin.pipe(child.stdin);
    child.stdout.pipe(stdout, { end: false });
    child.stderr.pipe(stderr, { end: false });
    return await drained(child, DRAIN_MS);
  } finally {
    stdout.off('resize', resize);
    if (terminal) stdin.setRawMode(false);
    stdin.unpipe(child.stdin).destroy();
  }
}
