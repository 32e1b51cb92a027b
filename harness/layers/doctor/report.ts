import type { DoctorReport, RuntimeReport } from './report-schema.ts';

export function doctorReport(mode: DoctorReport['mode'], runtimes: RuntimeReport[], durationMs: number): DoctorReport {
  const statuses = runtimes.map(({ status }) => status);
  const states = runtimes.flatMap(({ checks }) => Object.values(checks));
  const count = <T>(values: T[], wanted: T): number => values.filter((value) => value === wanted).length;
  return {
    schemaVersion: 1,
    mode,
    generatedAt: new Date().toISOString(),
    durationMs: Math.round(durationMs),
    summary: {
      total: runtimes.length,
      ready: count(statuses, 'READY'),
      degraded: count(statuses, 'DEGRADED'),
      unavailable: count(statuses, 'UNAVAILABLE'),
      unverified: count(statuses, 'UNVERIFIED'),
      checksPassed: count(states, 'PASS'),
      checksFailed: count(states, 'FAIL'),
      checksNotRun: count(states, 'NOT_RUN'),
    },
    runtimes,
  };
}

/** Nobody has every CLI, so a missing one counts only if it was `named`. */
export function isAcceptable({ summary }: DoctorReport, options: { named: boolean; requireReady: boolean }): boolean {
  if (summary.degraded > 0 || (options.named && summary.unavailable > 0)) return false;
  return !options.requireReady || (summary.ready > 0 && summary.unverified === 0);
}
