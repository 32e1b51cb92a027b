import { sandboxOf } from '../../experimental/acp.ts';
import { explainFailure, type SandboxTrial, trySandbox } from '../../experimental/isolation.ts';
import { type PreparedEnvironment, type RunResult as Ran, runCommand, type ScenarioContext } from '../../layer.ts';

/** Whether a sandbox can start where the target runs, asked without the agent's ACP adapter. */
export interface SandboxProbes extends SandboxTrial {
  /** The probe that the adapter or the config states. */
  own: Ran | undefined;
  runtime: string;
  pod: boolean;
}

export async function probeSandbox(context: ScenarioContext, prepared: PreparedEnvironment): Promise<SandboxProbes> {
  const probe = sandboxOf(context)?.probe;
  const run = (command: readonly string[]): Promise<Ran> => runCommand(context, prepared, command);
  const [own, tried] = await Promise.all([probe && run(probe), trySandbox(run)]);
  return { ...tried, own, runtime: (await context.runtime()).description, pod: context.target.image !== undefined };
}

/** The cause and the fix. The agent's own errors come first, since its sandbox may differ from the one we tried. */
export function adviceOn(errors: readonly string[], { facts, own, trial, pod }: SandboxProbes): string {
  const failedProbes = [own, trial?.basic].flatMap((ran) => (ran?.code ? ran.output : []));
  const { text, fix } = explainFailure([...errors, ...failedProbes], facts, pod);
  return `${text} ${fix}`;
}
