import { accessSync, constants, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { runtimeText, statusText, summaryText, titleText } from '../../reports/doctor/text.ts';
import { safeJson } from '../../reports/render/plain-text.ts';
import { messageOf, UsageError } from '../base/errors.ts';
import { pick } from '../base/suggest.ts';
import { statOf, upwardsFrom, userPath } from '../base/user-paths.ts';
import { examine } from '../layers/doctor/examine.ts';
import { doctorReport, isAcceptable } from '../layers/doctor/report.ts';
import { notify } from './print.ts';
import {
  addRuntimeOptions,
  isAll,
  type RuntimeOptions,
  typedIn,
  warnOfUsage,
  withDoctorEnvironments,
} from './runtime-options.ts';

interface Options extends RuntimeOptions {
  engine?: boolean;
  live?: boolean;
  scripted?: boolean;
  report?: string;
  require?: 'ready';
}

export function define(command: Command): void {
  addRuntimeOptions(command, {
    runtime: 'comma-separated (default: all)',
    timeout: "the limit for each task (default: the runtime's own), or with no task for the probe",
    json: 'print JSON that is safe to share',
  })
    .option('--live', 'give each runtime a task, on your own login; this may spend usage')
    .addOption(new Option('--scripted', 'give it the same task on the scripted model, for free').conflicts('live'))
    .option('--report <path>', 'also write a Markdown report that is safe to share', reportPath)
    .option('--require <level>', '"ready": fail unless a runtime is ready, and none is left unverified', level)
    .addOption(
      new Option('--engine', 'examine the container engine instead: a pod, emulation and a sandbox').conflicts([
        'runtime',
        'live',
        'scripted',
        'simulate',
        'report',
      ]),
    )
    .action(run);
}

async function run(options: Options): Promise<void> {
  if (options.engine) return (await import('./doctor-engine.ts')).doctorEngine(options);
  const { runtime: words = ['all'], timeout: limitMs } = options;
  const mode = (options.live && 'live') || (options.scripted && 'scripted') || 'probe';
  const file = options.report === undefined ? undefined : userPath(options.report, typedIn(), process.env);
  const started = performance.now();
  const runtimes = await withDoctorEnvironments(words, options, (doctorEnvs) => {
    // Before the run, so that no usage is spent on a report that cannot be saved.
    if (file) writing(file, () => prepare(file));
    if (mode === 'live') warnOfUsage(doctorEnvs);
    if (mode === 'probe' && options.simulate) notify('Most --simulate modes show only in a task: add --live.');
    if (!options.json) console.log(titleText(mode));
    return Promise.all(
      doctorEnvs.map(async (doctorEnv) => {
        const result = await examine(doctorEnv, { mode, limitMs, compare: true });
        if (!options.json) console.log(runtimeText(result));
        else if (mode !== 'probe' && doctorEnvs.length > 1) notify(statusText(result.report));
        return result.report;
      }),
    );
  });
  const report = doctorReport(mode, runtimes, performance.now() - started);
  console.log(options.json ? safeJson(report) : summaryText(report));

  if (file) {
    const { doctorMarkdown } = await import('../../reports/doctor/markdown.ts');
    writing(file, () => writeFileSync(file, doctorMarkdown(report)));
    notify(`Report written to ${file}`);
  }
  const named = !isAll(words);
  if (isAcceptable(report, { named, requireReady: options.require === 'ready' })) return;
  process.exitCode = 1;
  if (isAcceptable(report, { named, requireReady: false })) {
    const fix = mode === 'probe' ? ' A probe proves too little: add --scripted or --live.' : '';
    notify(`--require ready is not met: ${report.summary.ready} ready, ${report.summary.unverified} unverified.${fix}`);
  }
}

function level(text: string): Options['require'] {
  if (pick(text, ['ready'])) return 'ready';
  throw new InvalidArgumentError('The only level is "ready".');
}

/** Commander takes the next word for the value, even if it is a flag. */
function reportPath(text: string): string {
  if (text.trim() && !text.startsWith('-')) return text;
  throw new InvalidArgumentError('--report needs a path, such as doctor.md.');
}

function prepare(file: string): void {
  const existing = statOf(file);
  if (existing?.isDirectory()) throw new Error('it is a folder');
  if (existing) {
    accessSync(file, constants.W_OK);
    return;
  }
  // Node's recursive mkdir never returns where the system answers ENOENT below a folder that exists, as in /proc.
  for (const folder of upwardsFrom(dirname(file)).reverse()) if (!statOf(folder)) mkdirSync(folder);
  writeFileSync(file, '', { flag: 'wx' });
  rmSync(file);
}

function writing(file: string, action: () => void): void {
  try {
    action();
  } catch (error) {
    throw new UsageError(`--report cannot be written to ${file}: ${messageOf(error)}. Name a file that you may write.`);
  }
}
