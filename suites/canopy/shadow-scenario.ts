import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  chosenFaults,
  resolveShadowSettings as resolveSettings,
  type Selftest,
  shadowSelftest,
} from '../../experimental/canopy.ts';
import { defineScenario } from './layer.ts';

export const PACK_FILE = 'canopy-pack.json';

export const selftest = defineScenario<{ run: Selftest }>('shadow', 'canopy.feed-probe', async (context, record) => {
  const { plan, notes } = context;
  const file = join(plan.out, PACK_FILE);
  await rm(file, { force: true });
  const settings = resolveSettings({ ...plan.canopy, faults: chosenFaults().node }, plan.root, process.env);
  const run = await shadowSelftest(settings, context.redactor);
  const { node, base_url, validation, safety } = run.pack;
  await mkdir(plan.out, { recursive: true });
  await writeFile(file, `${JSON.stringify(run.pack, null, 2)}\n`);
  // Bodies are left out, because a live node's replies hold people's messages.
  for (const { method, path, status_code, error_class } of safety.requests) {
    context.transcript.add('shadow', `${method} ${path} -> ${error_class || status_code}`);
  }

  const where = node.kind === 'live' ? `the live node at ${base_url}` : 'the fake node';
  const faults = node.faults.length > 0 ? ` with ${node.faults.join(', ')}` : '';
  notes.basis.unshift(`${validation.status} on ${where}${faults}`);
  notes.facts['Canopy evidence pack'] = `${PACK_FILE}, run ${run.pack.run.id}`;
  if (validation.compatibility_pass) notes.interim = 'compatibility_pass is not ready for rollout.';
  else if (node.kind === 'fake' && !plan.canopy?.runtime?.command) {
    notes.interim = 'it ran on the fake node and the control runtime, which proves nothing about yours.';
  }
  record('run', run);
});
