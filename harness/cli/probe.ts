import type { Command } from 'commander';
import { probeText } from '../../reports/doctor/text.ts';
import { safeJson } from '../../reports/render/plain-text.ts';
import { joinWords } from '../base/shell-words.ts';
import { type DoctorResult, examine } from '../layers/doctor/examine.ts';
import { PROBE_LIMIT_MS } from '../layers/doctor/probe.ts';
import { addRuntimeOptions, oneRuntime, type RuntimeOptions, withDoctorEnvironments } from './runtime-options.ts';

export function define(command: Command): void {
  addRuntimeOptions(command, {
    runtime: 'the default is fake',
    timeout: `the limit for --version (default: ${PROBE_LIMIT_MS})`,
    json: 'print JSON, which holds local paths',
  }).action(async (options: RuntimeOptions) => {
    const order = { mode: 'probe', limitMs: options.timeout } as const;
    const examined = await withDoctorEnvironments(oneRuntime(options), options, ([doctorEnv]) =>
      examine(doctorEnv, order),
    );
    printProbe(examined, options);
    if (examined.probe.status !== 'AVAILABLE') process.exitCode = 1;
  });
}

export function printProbe({ report, probe }: DoctorResult, { json }: RuntimeOptions): void {
  const { status, version, diagnostic } = probe;
  const result = { runtime: report.runtime, status, command: joinWords(probe.command), version, diagnostic };
  console.log(json ? safeJson(result) : probeText(result));
}
