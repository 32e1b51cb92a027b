import type { z } from 'zod';
import type { RunPlan, Target } from '../config/target.ts';
import type { Ground } from '../evidence/ground.ts';
import type { Side } from '../evidence/records.ts';

export type SettingsShape = Record<string, z.ZodType>;

/** One row of the report and one Vitest project. */
export interface Layer<Id extends string = string, Shape extends SettingsShape = SettingsShape> {
  /** The project's name, and the row's id. */
  id: string;
  /** The row's heading. */
  title: string;
  /** Its one test file, which calls `describeLayer`. A path is taken from the current folder, or else the project's. */
  file: string;
  /** Every check's rule, by id. The list is static, so that no filter or broken import can shrink it. */
  checks: Record<Id, string>;
  /** Why each rule holds, by id. It is shown beside a failure or a warning. Every built-in layer has it. */
  grounds?: Record<NoInfer<Id>, Ground>;
  /** Whose its failures are, unless a finding's cause says otherwise. Default: `agent`. */
  side?: Side;
  /** The keys of its section in the config, `layers.<id>`, each with a schema made with the zod that is passed in. */
  settings?(zod: typeof z): Shape;
  /** A user's own suite. Its list of checks is empty: they are the tests that its one file declares. */
  own?: boolean;
  /** A target must speak one of these, or the layer is Not applicable. `any` fits all. Default: `acp`. */
  speaks?: string | string[];
  /** With `false`, it does not run on a baseline, and its results are not compared with one. */
  comparable?: boolean;
  /** Roughly how long it takes on a real target. The longest layers start first. */
  typicalSeconds?: number;
  /** With `true`, the next target may start while one waits. Its scenarios must share no fixed port, file or account. */
  overlapsTargets?: boolean;
  /** Makes the layer optional: unless `--project` names it, it runs and has a row only for these targets. */
  wantedBy?(target: Target, plan: RunPlan): boolean;
}

export function isWanted(layer: Layer, target: Target, plan: RunPlan): boolean {
  if (target.baselineOf && layer.comparable === false) return false;
  return Boolean(plan.named?.includes(layer.id)) || (layer.wantedBy?.(target, plan) ?? true);
}

/** Why the layer has nothing to check on this target, if that is so. */
export function skipReason({ id, speaks = 'acp' }: Partial<Layer>, target: Target): string | undefined {
  if (target.onlyLayer && target.onlyLayer !== id) return 'The project has no agent to test.';
  const spoken = target.speaks ?? ['acp'];
  const needed = [speaks].flat();
  if (needed.some((protocol) => protocol === 'any' || spoken.includes(protocol))) return undefined;
  return `This layer is for a target that speaks ${needed.join(' or ')}, and ${target.name} speaks ${spoken.join(' and ')}.`;
}
