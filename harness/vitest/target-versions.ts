import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import pLimit from 'p-limit';
import type { TestProject } from 'vitest/node';
import type { Adapter } from '../config/adapter.ts';
import type { RunPlan, Target } from '../config/target.ts';
import { neededVersions } from '../plan/needed-versions.ts';
import type { readVersions } from '../plan/read-versions.ts';

/** By its path, so that what starts a target is not bundled into Vitest's config, and loaded by every run. */
const READER = fileURLToPath(new URL('../plan/read-versions.ts', import.meta.url));

/** Sets `versions` on each target of the plan that needs them, and on what it may be rolled back to. */
export async function addVersions(plan: RunPlan, project: TestProject): Promise<void> {
  const targets = new Set(plan.targets.flatMap((target) => [target, target.baseline?.target ?? target]));
  const limit = pLimit(availableParallelism());
  const add = async (target: Target): Promise<void> => {
    const { default: adapter } = await project.import<{ default: Adapter }>(target.adapterPath);
    const components = neededVersions(target, adapter);
    if (components.length === 0 || target.command.length === 0 || target.image?.problem) return;
    const reader = await project.import<{ readVersions: typeof readVersions }>(READER);
    target.versions = await reader.readVersions(plan, target, adapter, components);
  };
  await Promise.all([...targets].map((target) => limit(add, target)));
}
