import { type CanaryOptions, runCanary } from '../support/run-canary.ts';

const COMMAND = ['run', '--project', 'isolation'];

/** Runs the real `vitest run --project isolation`, and reads its part of the report. */
export async function runIsolation(options: CanaryOptions) {
  return read(await runCanary({ command: COMMAND, ...options }));
}

/**
 * Targets that share one run, because Vitest's start costs more than the control agent's matrix. `add` gives a function
 * that waits for that run, and reads that target's part of it.
 */
export function sharedRun(options: CanaryOptions = {}) {
  const targets = {};
  let run: ReturnType<typeof runCanary> | undefined;
  return {
    add(settings: object) {
      const name = `agent-${Object.keys(targets).length}`;
      targets[name] = { adapter: 'control', ...settings };
      return async () => {
        run ??= runCanary({ command: COMMAND, config: { targets }, ...options });
        return read(await run, name);
      };
    },
  };
}

function read(run: Awaited<ReturnType<typeof runCanary>>, name?: string) {
  const target = run.report?.targets.find((each) => name === undefined || each.name === name);
  if (!target) throw new Error(`The run reported on no such target. It printed:\n${run.output}`);
  const row = target.rows.find(({ id }) => id === 'isolation');
  const checks = target.checks.filter(({ layer }) => layer === 'isolation');
  const section = (title: string) => row.sections.find((each) => each.title === title);
  const where = (...results: string[]) => checks.filter(({ result }) => results.includes(result));
  const rows = section('Modes and operations')?.rows ?? [];
  return {
    ...run,
    check: (id: string) => run.check(id, name),
    row: row.result,
    /** Whether this target makes the exit code non-zero. */
    causes: target.causes,
    blocks: target.blockers.length > 0,
    /** By mode: the mode reported, then the outcome of each operation. */
    matrix: Object.fromEntries(rows.map(([mode, ...cells]) => [mode, cells])),
    /** The same, without the mode reported. */
    outcomes: Object.fromEntries(rows.map(([mode, , ...cells]) => [mode, cells])),
    /** The ids of the checks with one of these results. */
    ids: (...results: string[]) => where(...results).map(({ id }) => id),
    /** The checks that are Not verified, each with the check that it points at. */
    waiting: Object.fromEntries(where('not-verified').map(({ id, blockedBy }) => [id, blockedBy])),
    /** For an assertion's message. */
    summary: checks.map(({ id, result, reason }) => `${id} ${result}: ${reason}`).join('\n'),
  };
}

/** One target, by default the control agent, with these settings. */
export function target(settings = {}) {
  return { config: { targets: { agent: { adapter: 'control', ...settings } } } };
}

/** A row of the matrix, from its cells with commas between them. */
export const cells = (text: string) => text.split(', ');
