import type { RunPlan } from '../../config/target.ts';
import { dockerAt } from './connection.mjs';
import { engineCall } from './deadline.ts';
import { Group, LABELS } from './labels.ts';

/** One that exists already is left as it is. */
export async function createVolume(engine: string, name: string, labels: Record<string, string>): Promise<void> {
  await engineCall('make a volume', (await dockerAt(engine)).createVolume({ Name: name, Labels: labels }));
}

/** Keeps `clean` from the volumes that a run borrows, also while no pod has them mounted. Gives the release. */
export async function holdVolumes(plan: Pick<RunPlan, 'id' | 'scratch' | 'targets'>): Promise<() => Promise<void>> {
  const names = plan.targets.flatMap(({ image }) => Object.values(image?.volumes ?? {}));
  const engine = plan.targets.find(({ image }) => image?.resolved)?.image?.resolved?.engine.address;
  if (names.length === 0 || !engine) return async () => {};
  const group = new Group(engine, plan, 'hold');
  const labels = { ...group.labels, [LABELS.uses]: names.join(',') };
  await createVolume(engine, group.name, labels);
  return () => group.remove();
}
