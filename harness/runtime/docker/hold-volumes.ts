import type { RunPlan } from '../../config/target.ts';
import { dockerAt } from './connection.mjs';
import { engineCall } from './deadline.ts';
import { Group, LABELS } from './labels.ts';

/** Keeps `clean` from the volumes that a run borrows, also while no pod has them mounted. Gives the release. */
export async function holdVolumes(plan: Pick<RunPlan, 'id' | 'scratch' | 'targets'>): Promise<() => Promise<void>> {
  const names = plan.targets.flatMap(({ image }) => Object.values(image?.volumes ?? {}));
  const engine = plan.targets.find(({ image }) => image?.resolved)?.image?.resolved?.engine.address;
  if (names.length === 0 || !engine) return async () => {};
  const group = new Group(engine, plan, 'hold');
  const labels = { ...group.labels, [LABELS.uses]: names.join(',') };
  await engineCall('make a volume', (await dockerAt(engine)).createVolume({ Name: group.name, Labels: labels }));
  return () => group.remove();
}
