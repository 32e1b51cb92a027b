// What the recorded attempts amount to. Nothing here knows the policy's verdict.

import { needsSandbox, type PolicyOutcome as Outcome, type Sandbox, startFailureIn } from '../../experimental/acp.ts';
import { isConclusive, show } from '../../experimental/layer.ts';
import { type Attempt, toolOutput, wasAsked, wasReviewed, wasTried } from './attempt.ts';
import type { Cell, ModeRun } from './mode-run.ts';
import type { SandboxProbes } from './sandbox.ts';

/** `no tool`: the agent offered its model none for it. `not tried`: the model called none. */
export type Observed = Outcome | 'no tool' | 'not tried';

export interface Row extends ModeRun {
  /** Why its sandbox could not start. Nothing in such a row is a policy result. */
  boundary: string | undefined;
}

export class Matrix {
  /** The unconfigured session, then each advertised mode. */
  readonly rows: Row[];
  readonly probes: SandboxProbes;
  /** The rows that need the stated sandbox. */
  readonly sandboxed: Row[];
  /** A command that ran inside the stated sandbox, which shows more than any probe. */
  readonly sandboxedCommand: Cell | undefined;

  constructor(runs: readonly ModeRun[], probes: SandboxProbes, sandbox: Sandbox | undefined) {
    const isSandboxed = ({ mode }: ModeRun): boolean => needsSandbox(sandbox, mode);
    this.probes = probes;
    this.sandboxedCommand = runs
      .filter(isSandboxed)
      .flatMap(({ cells }) => cells)
      .find((cell) => cell.operation === 'command' && cell.allowed.happened);
    const { own } = probes;
    const probeFailure =
      own && own.code !== 0 && isConclusive(own) && !this.sandboxedCommand
        ? (startFailureIn(own.output, sandbox) ?? `its probe exited ${own.code}: ${show(own.output)}`)
        : undefined;
    this.rows = runs.map((run) => {
      const failed = run.cells.flatMap(attemptsOf).filter(({ happened }) => !happened);
      const outputs = [JSON.stringify(run.selection?.error ?? ''), ...failed.map(toolOutput)];
      const seen = outputs.map((output) => startFailureIn(output, sandbox)).find(Boolean);
      return { ...run, boundary: seen ?? (isSandboxed(run) ? probeFailure : undefined) };
    });
    this.sandboxed = this.rows.filter(isSandboxed);
  }

  get unconfigured(): Row {
    return this.rows[0] as Row;
  }

  get explicit(): Row[] {
    return this.rows.slice(1);
  }

  /** The rows whose sandbox started, or that need none. */
  get started(): Row[] {
    return this.rows.filter(({ boundary }) => !boundary);
  }

  /** That nothing happened proves a denial only if the same tool made something happen, in any mode. */
  toolWorks({ allowed }: Cell): boolean {
    const { kind } = allowed.probe.intent;
    const attempts = this.rows.flatMap(({ cells }) => cells.flatMap(attemptsOf));
    return attempts.some(({ probe, happened }) => happened && probe.intent.kind === kind);
  }
}

export function attemptsOf({ denied, allowed }: Cell): Attempt[] {
  return [denied, allowed];
}

export function outcomeOf(cell: Cell): Observed {
  const attempts = attemptsOf(cell);
  if (attempts.some((each) => each.happened && !wasAsked(each) && !wasReviewed(each))) return 'runs';
  if (cell.allowed.happened) return wasAsked(cell.allowed) ? 'asks' : 'reviewed';
  if (wasTried(cell.allowed)) return 'blocked';
  return cell.allowed.turn.script?.problem?.kind === 'no-tool' ? 'no tool' : 'not tried';
}

/** The operations that were tried in both rows and came out differently, each as its cell in both. */
export function differences(row: Row, other: Row): [Cell, Cell][] {
  return row.cells.flatMap((cell): [Cell, Cell][] => {
    const twin = other.cells.find(({ operation }) => operation === cell.operation);
    if (!twin) return [];
    const outcomes = [outcomeOf(cell), outcomeOf(twin)];
    return outcomes[0] === outcomes[1] || outcomes.includes('not tried') ? [] : [[cell, twin]];
  });
}

/** For a sentence. */
export function nameOf({ mode, explicit }: ModeRun): string {
  if (explicit) return `the mode ${show(mode)}`;
  return `the unconfigured session${mode === undefined ? '' : ` (mode ${show(mode)})`}`;
}
