import { text } from 'node:stream/consumers';
import { HarnessError } from '../base/errors.ts';
import type { TargetEnvironment } from './runtime.ts';

const LIST_MISSING = 'for name; do command -v "$name" >/dev/null || echo "$name"; done';

/** For the programs that a command of ours needs. If it failed for lack of one, the target would get the blame. */
export async function requirePrograms(environment: TargetEnvironment, names: readonly string[]): Promise<void> {
  const child = await environment.spawn(['/bin/sh', '-c', LIST_MISSING, 'sh', ...names]);
  child.stdin.end();
  child.stderr.resume();
  const missing = (await text(child.stdout)).split('\n').filter(Boolean);
  if (missing.length === 0) return;
  throw new HarnessError(
    `This check needs ${missing.map((name) => `\`${name}\``).join(' and ')} on the target's PATH. Test a variant that has the usual tools, or add busybox.`,
  );
}
