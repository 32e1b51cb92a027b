import type { ScriptedTurn } from '../config/model-script.ts';
import { sandboxOf } from '../config/policy.ts';
import { startFailureIn } from '../config/sandbox-failure.ts';
import type { RunContext } from '../engine/scenario.ts';
import { CAUSES } from '../evidence/causes.ts';
import type { CauseKey } from '../evidence/verdict.ts';

const ADVICE = 'Run the `isolation` layer, which says what this runtime denies the sandbox.';

/** The cause of a tool that had no effect, if its result shows that the sandbox could not start. */
export function sandboxCause(
  context: Pick<RunContext, 'target' | 'adapter'>,
  script: ScriptedTurn | undefined,
): CauseKey | undefined {
  const results = script?.toolCalls.flatMap(({ result }) => result ?? []) ?? [];
  if (!startFailureIn(results.join('\n'), sandboxOf(context))) return undefined;
  return { ...CAUSES.sandboxCannotStart, explainedBy: ['sandbox.starts'], advice: ADVICE };
}
