import { defineScenario } from '../../harness/engine/scenario.ts';
import { type Examination, examine } from '../../harness/layers/doctor/examine.ts';
import { targetSite } from '../../harness/layers/doctor/target-site.ts';

export const examination = defineScenario<{ result: Examination }>('doctor', 'doctor.task', async (lab, record) => {
  const { model, timeouts } = lab.target;
  const order = { mode: model, limitMs: timeouts.turn, probeLimitMs: timeouts.startup };
  const result = record('result', await examine(targetSite(lab), order));
  const { probe, task } = result;
  if (probe.version) lab.notes.facts['CLI under the doctor'] = probe.version;
  const texts = { canary: probe.diagnostic ?? task?.diagnostic, stdout: task?.stdout, stderr: task?.stderr };
  for (const [channel, text] of Object.entries(texts)) if (text) lab.transcript.add(channel, text);
});
