import { type DoctorResult, examine, targetDoctorEnvironment } from '../../experimental/doctor.ts';
import { defineScenario } from './layer.ts';

export const diagnosis = defineScenario<{ result: DoctorResult }>('doctor', 'doctor.task', async (context, record) => {
  const { model, timeouts } = context.target;
  const order = { mode: model, limitMs: timeouts.turn, probeLimitMs: timeouts.startup };
  const result = record('result', await examine(targetDoctorEnvironment(context), order));
  const { probe, task } = result;
  if (probe.version) context.notes.facts['CLI under the doctor'] = probe.version;
  const texts = { canary: probe.diagnostic ?? task?.diagnostic, stdout: task?.stdout, stderr: task?.stderr };
  for (const [channel, text] of Object.entries(texts)) if (text) context.transcript.add(channel, text);
});
