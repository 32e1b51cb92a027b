import type { Command } from 'commander';
import { probeText } from '../../reports/doctor/text.ts';
import { safeJson } from '../../reports/render/plain-text.ts';
import { joinWords } from '../base/shell-words.ts';
import { type Examination, examine } from '../layers/doctor/examine.ts';
import { PROBE_LIMIT_MS } from '../layers/doctor/probe.ts';
import { addRuntimeOptions, oneRuntime, type RuntimeOptions, withSites } from './runtime-options.ts';

export function define(command: Command): void {
  addRuntimeOptions(command, {
    runtime: 'the default is fake',
    timeout: `the limit for --version (default: ${PROBE_LIMIT_MS})`,
    json: 'print JSON, which holds local paths',
  }).action(async (options: RuntimeOptions) => {
    const order = { mode: 'probe', limitMs: options.timeout } as const;
    const examined = await withSites(oneRuntime(options), options, ([site]) => examine(site, order));
    printProbe(examined, options);
    if (examined.probe.status !== 'AVAILABLE') process.exitCode = 1;
  });
}

export function printProbe({ report, probe }: Examination, { json }: RuntimeOptions): void {
  const { status, version, diagnostic } = probe;
  const result = { runtime: report.runtime, status, command: joinWords(probe.command), version, diagnostic };
  console.log(json ? safeJson(result) : probeText(result));
}
