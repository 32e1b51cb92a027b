import { randomBytes } from 'node:crypto';
import { HarnessError } from '../base/errors.ts';
import type { Adapter } from '../config/adapter.ts';
import type { Target } from '../config/target.ts';
import type { LayerRecord } from '../evidence/records.ts';
import { holdVolumes } from '../runtime/docker/volumes.ts';
import { startReaper } from '../runtime/reaper/reaper.ts';
import { LayerRun } from './layer-run.ts';
import type { AnyScenario } from './scenario.ts';

interface StandaloneRun {
  target: Target;
  adapter: Adapter;
  layerId: string;
  /** The output folder. Without one, the transcript goes with the scratch folder. */
  out?: string;
}

/** Runs one scenario outside Vitest, for a subcommand. Nothing of the target is left when it settles. */
export async function runStandalone(
  { target, adapter, layerId, out }: StandaloneRun,
  scenario: AnyScenario,
): Promise<LayerRecord> {
  const id = randomBytes(6).toString('hex');
  const { scratch, finish } = await startReaper(id);
  const plan = { id, root: process.cwd(), out: out ?? scratch.inside, scratch, targets: [target], reproduce: '' };
  try {
    const releaseVolumes = await holdVolumes(plan);
    const run = new LayerRun(plan, target, adapter, layerId);
    const recording = run.recording(scenario);
    await recording.finished;
    const record = await run.close().finally(releaseVolumes);
    const { reason, advice = '' } = recording.verdictError?.verdict ?? {};
    if (reason) throw new HarnessError(run.redactor.text(`${reason} ${advice}`.trim()));
    return record;
  } finally {
    await finish();
  }
}
