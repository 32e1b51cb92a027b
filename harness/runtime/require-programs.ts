import { HarnessError } from '../base/errors.ts';
import { runToEnd } from './run-to-end.ts';
import type { TargetEnvironment } from './runtime.ts';

const LIST_MISSING = 'for name; do command -v "$name" >/dev/null || echo "$name"; done';

/** For the programs that a command of ours needs. If it failed for lack of one, the target would get the blame. */
export async function requirePrograms(environment: TargetEnvironment, names: readonly string[]): Promise<void> {
  const { stdout } = await runToEnd(environment, ['/bin/sh', '-c', LIST_MISSING, 'sh', ...names]);
  const missing = String(stdout).split('\n').filter(Boolean);
  if (missing.length === 0) return;
  throw new HarnessError(
    `This check needs ${missing.map((name) => `\`${name}\``).join(' and ')} on the target's PATH. Test a variant that has the usual tools, or add busybox.`,
  );
}
