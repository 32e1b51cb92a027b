import { show } from '../../base/json.ts';
import { needsSandbox, policyFor, sandboxOf } from '../../config/policy.ts';
import { startFailureIn } from '../../config/sandbox-failure.ts';
import type { RunContext } from '../../engine/scenario.ts';
import { notApplicable, VerdictError } from '../../evidence/verdict.ts';

type Statements = Pick<RunContext, 'target' | 'adapter'>;

/** The mode in which both sides do the operations. */
export interface Mode {
  /** Its id over ACP. Undefined for the session's default. */
  id: string | undefined;
  /** What selects it in the CLI, and that in words. */
  args: string[];
  words: string | undefined;
  /** It is the deployment's, and is not stated to ask before a write. */
  unasking: boolean;
}

/** The deployment's mode where the CLI can be started in it, and otherwise one that asks. */
export function modeOf(statements: Statements): Mode {
  const { target, adapter } = statements;
  const { args = [], mode: words, argsByMode = {} } = adapter.interactive ?? {};
  const id = target.isolation.mode;
  const own = id !== undefined && Object.hasOwn(argsByMode, id) ? argsByMode[id] : undefined;
  if (!own) return { id: target.modes.asks ?? adapter.modes?.asks, args, words, unasking: false };
  return { id, args: own, words: `${id}, as configured`, unasking: policyFor(statements, id).write?.join() !== 'asks' };
}

/** Whether it is stated that the CLI, or the agent as a whole, has no mode that asks before a write. */
export function neverAsks(statements: Statements): boolean {
  if (statements.adapter.interactive?.asks === false) return true;
  return modeOf(statements).id === undefined && policyFor(statements, undefined).write?.includes('asks') === false;
}

/** Ends an operation whose tools ran into a sandbox that the deployment does not use. */
export function requireUsedSandbox(statements: Statements, toolResults: string[]): void {
  const sandbox = sandboxOf(statements);
  const deployed = statements.target.isolation.mode;
  if (!sandbox || deployed === undefined || deployed === modeOf(statements).id) return;
  const error = !needsSandbox(sandbox, deployed) && startFailureIn(toolResults.join('\n'), sandbox);
  if (!error) return;
  throw new VerdictError(
    notApplicable(
      `It needs a sandbox that cannot start here, and that the configured mode ${show(deployed)} does not use: ${error}`,
    ),
  );
}
