import { type Command, Option } from 'commander';
import { taskText } from '../../reports/doctor/text.ts';
import { safeJson } from '../../reports/render/plain-text.ts';
import { examine } from '../layers/doctor/examine.ts';
import { notify } from './print.ts';
import { printProbe } from './probe.ts';
import {
  addRuntimeOptions,
  oneRuntime,
  type RuntimeOptions,
  warnOfUsage,
  withDoctorEnvironments,
} from './runtime-options.ts';

export function define(command: Command): void {
  addRuntimeOptions(command, {
    runtime: 'the default is fake',
    timeout: "the limit for the task (default: the runtime's own)",
    json: 'print JSON with the redacted output and local paths, for private debugging',
  })
    .option('--live', 'use your own login, which may spend usage (the default)')
    .addOption(new Option('--scripted', 'use the scripted model, for free').conflicts('live'))
    .action(run);
}

async function run(options: RuntimeOptions & { scripted?: boolean }): Promise<void> {
  const mode = options.scripted ? 'scripted' : 'live';
  const examined = await withDoctorEnvironments(oneRuntime(options), options, ([doctorEnv]) => {
    if (mode === 'live') warnOfUsage([doctorEnv]);
    return examine(doctorEnv, { mode, limitMs: options.timeout });
  });
  const { report, task } = examined;
  if (report.status !== 'READY') process.exitCode = 1;
  if (!task) {
    printProbe(examined, options);
    if (report.status === 'UNVERIFIED') notify(report.findings.map(({ summary }) => summary).join(' '));
    return;
  }
  const { status, startedAt, durationMs, exitCode, timedOut, stdout, stderr, diagnostic, evidence } = task;
  const result = {
    schemaVersion: 1,
    runtime: report.runtime,
    ...{ status, startedAt, durationMs, exitCode, timedOut, stdout, stderr, diagnostic, evidence },
    isolation: { workspaceRoot: task.workspaceRoot, cleaned: examined.left.length === 0 },
  };
  console.log(options.json ? safeJson(result) : taskText(report.runtime, task, examined.left));
}
