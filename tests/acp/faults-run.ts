import shipped from '../../canary.config.ts';
import type { TargetConfig } from '../../harness/config/schema.ts';
import { runCanary } from '../support/run-canary.ts';

type Run = Awaited<ReturnType<typeof runCanary>>;

/** A few runs at once fill the machine anyway. Faults with settings wait out a limit, in many scenarios at once. */
const FEW = { concurrency: 8 };

/** Runs the real command on the control agent with this fault. `settings` are added to the shipped target's. */
export async function runWithFault(fault: string, settings?: TargetConfig) {
  const config = settings && { targets: { control: { ...shipped.targets?.control, ...settings } } };
  return read(await runCanary({ env: { CANARY_FAULT: fault }, config }), 'control');
}

/**
 * The same for many faults, as the targets of a few runs, because Vitest's start costs as much as the suite.
 * Gives a function that waits for a fault's run, and reads its part. The first call starts every run.
 * With `checkOf`, each target runs only that check. A "fault" may be several, with commas between them.
 */
export function shareRuns(
  faults: string[],
  runs: number,
  settingsOf?: (fault: string) => TargetConfig | undefined,
  checkOf?: (fault: string) => string,
) {
  const nameOf = (fault: string) => fault.replace(':', '_').replace(/,.*/, '_and_more');
  const runOf = (fault: string) => faults.indexOf(fault) % runs;
  const start = (_: unknown, index: number) => {
    const own = faults.filter((fault) => runOf(fault) === index);
    const targets = own.map((fault) => [
      nameOf(fault),
      { ...shipped.targets?.control, faults: fault.split(','), ...(settingsOf?.(fault) ?? FEW) },
    ]);
    const args = checkOf && ['-t', `^(${own.map((fault) => `${nameOf(fault)} ${checkOf(fault)}`).join('|')})$`];
    return runCanary({ config: { targets: Object.fromEntries(targets) }, args });
  };
  let started: Promise<Run>[] | undefined;
  return async (fault: string) => {
    started ??= Array.from({ length: Math.min(runs, faults.length) }, start);
    return read(await started[runOf(fault)], nameOf(fault));
  };
}

function read(run: Run, name: string) {
  if (!run.report) throw new Error(`The run wrote no report. It printed:\n${run.output}`);
  const { checks, rows, blockers, causes } = run.report.targets.find((target) => target.name === name);

  /** The checks with one of these results, less those excepted, each as a line that explains itself in a failure. */
  const listed = (results: string[], except: readonly string[] = []) =>
    checks
      .filter(({ id, layer, result }) => layer === 'acp' && results.includes(result) && !except.includes(id))
      .map(({ id, result, reason }) => `${id} ${result}: ${reason}`);

  return {
    ...run,
    listed,
    causes,
    check: (id: string) => run.check(id, name),
    row: rows.find(({ id }) => id === 'acp').result,
    /** Whether this target makes the exit code non-zero. */
    blocks: blockers.length > 0,
  };
}
