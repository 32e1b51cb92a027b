import type { DoctorReport } from '../../harness/layers/doctor/report-schema.ts';

export const MODES: Record<DoctorReport['mode'], string> = {
  probe: 'probe (no task was given)',
  scripted: 'scripted (no login, settings or provider was tested)',
  live: 'live',
};
