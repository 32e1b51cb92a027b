import { resolve } from 'node:path';
import type { ProvidedContext } from 'vitest';
import type { Reporter, TestCase, TestModule, TestRunEndReason, TestSpecification, Vitest } from 'vitest/node';
import { messageOf } from '../harness/base/errors.ts';
import type { Layer } from '../harness/engine/layer.ts';
import type { EarlierReports } from './baseline/earlier-reports.ts';
import { buildReport } from './build-report.ts';
import { collect } from './collect.ts';
import { writeJobSummary } from './job-summary.ts';
import { chosenChecks } from './name-filter.ts';
import { namedLayers } from './named-layers.ts';
import { startProblem } from './not-started.ts';
import { replaceReport, writeReport } from './output.ts';
import { Progress } from './progress.ts';
import { renderTerminal } from './render/terminal.ts';
import { emptyRun, type Run } from './run.ts';
import { runRedactor } from './run-redactor.ts';
import { type Screen, screenOf } from './screen.ts';

export class CanaryReporter implements Reporter {
  readonly #layers: Layer[];
  readonly #out: string;
  readonly #earlier: EarlierReports | undefined;
  #vitest!: Vitest;
  #screen!: Screen;
  #run!: Run;
  #progress?: Progress;

  constructor({ layers, out, earlier }: { layers: Layer[]; out: string; earlier?: EarlierReports }) {
    this.#earlier = earlier;
    this.#layers = layers;
    this.#out = resolve(out);
  }

  onInit(vitest: Vitest): void {
    this.#vitest = vitest;
    this.#screen = screenOf(vitest);
  }

  /** Throws if the folder cannot be written, which ends the run before it has cost anything. */
  onTestRunStart(specifications: readonly TestSpecification[]): void {
    const { config, projects } = this.#vitest;
    const names = projects.map(({ name }) => name);
    const { named, unknown } = namedLayers([config.project ?? []].flat(), this.#layers, names);
    const choices = this.#layers.map(({ id }) => id).join(', ');
    this.#run = {
      ...emptyRun(this.#layers, 'unfinished'),
      earlier: this.#earlier?.byPath,
      named,
      scheduled: specifications.map(({ project }) => project.name),
      shard: config.shard && `${config.shard.index}/${config.shard.count}`,
      problems: unknown.map((name) => ({
        message: `--project ${name} matches no layer. The layers are: ${choices}.`,
        layer: name,
      })),
    };
    this.#earlier?.keep(this.#out);
    // No hook runs after Ctrl+C or SIGKILL, so what is written now is what such a run leaves.
    replaceReport(this.#out, buildReport(this.#run));
    this.#progress?.stop();
    this.#progress = new Progress(this.#screen.log, this.#screen.progressIntervalMs);
  }

  /** The first hook after the global setup: now the unfinished report can name its targets and its command. */
  onTestModuleQueued(): void {
    if (this.#run.plan) return;
    this.#run.plan = this.#provided().canary;
    writeReport(this.#out, buildReport(this.#run));
  }

  onTestModuleCollected(module: TestModule): void {
    this.#progress?.collected(module);
  }

  onTestCaseResult(test: TestCase): void {
    this.#progress?.finished(test);
  }

  onTestRunEnd(modules: readonly TestModule[], unhandled: readonly unknown[], reason: TestRunEndReason): void {
    this.#progress?.stop();
    const run = this.#finish(modules, unhandled, reason);
    const report = buildReport(run);
    const chosen = chosenChecks(report, run);
    if (!(chosen?.report ?? report).ok) process.exitCode ||= 1;
    writeJobSummary(report, process.env);
    const { log, color } = this.#screen;
    const { othersFailed } = run;
    try {
      writeReport(this.#out, report);
      // The global setup shows its own error, and a table of nothing would bury it.
      if (!this.#provided().canaryError) log(renderTerminal(report, { out: this.#out, color, othersFailed, chosen }));
      if (run.plan?.debug?.keepsHomes)
        log(`The homes are in ${run.plan.scratch.inside}. Remove that folder when you are done.\n`);
    } catch (error) {
      process.exitCode ||= 1;
      log(renderTerminal(report, { color }));
      this.#vitest.logger.error(`agent-canary: ${messageOf(error)}`);
    }
  }

  #provided(): Partial<ProvidedContext> {
    return this.#vitest.getRootProject().getProvidedContext();
  }

  #finish(modules: readonly TestModule[], unhandled: readonly unknown[], reason: TestRunEndReason): Run {
    const { canary: plan, canaryError } = this.#provided();
    const { problems, ...seen } = collect(modules, unhandled, this.#layers, runRedactor(plan));
    const run: Run = {
      ...this.#run,
      status: reason === 'interrupted' ? 'interrupted' : 'finished',
      durationMs: Math.max(Date.now() - this.#run.startedAt.getTime(), 0),
      plan,
      ...seen,
      problems: [...this.#run.problems, ...problems],
    };
    if (plan && (modules.length || run.status === 'interrupted' || run.shard || problems.length)) return run;
    const problem = startProblem(canaryError ?? this.#whyNotStarted(run));
    return { ...run, status: 'not-started', problems: [problem, ...run.problems] };
  }

  #whyNotStarted({ scheduled }: Run): string {
    if (this.#vitest.config.mergeReports) {
      return "Vitest's --merge-reports cannot join canary runs, because its blobs do not say what was tested. Keep each run's output folder, and join those with `agent-canary merge`.";
    }
    return scheduled.length
      ? "the global setup failed or did not run. Vitest's output has the cause."
      : "no layer's test file matches the filters. Remove the file filter, or --changed.";
  }
}
