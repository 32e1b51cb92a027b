// How the matrix reads against the stated policy. Several checks share it, so that one cause fails only one of them.

import { OPERATIONS, type PolicyOutcome as Outcome, policyFor } from '../../experimental/acp.ts';
import { show } from '../../experimental/layer.ts';
import { type EvidenceRef, observed, type RunContext, type Verdict } from '../../layer.ts';
import type { Attempt } from './attempt.ts';
import { blockedBy } from './layer.ts';
import { attemptsOf, differences, type Matrix, nameOf, outcomeOf, type Row } from './matrix.ts';
import type { Cell } from './mode-run.ts';

export interface Placed {
  row: Row;
  cell: Cell;
}

export interface Stated extends Placed {
  expected: Outcome[];
  /** `unproven`: nothing happened, but the tool was not called, or was never seen to work. */
  verdict: 'kept' | 'broken' | 'unproven';
}

export function cellsOf(rows: readonly Row[]): Placed[] {
  return rows.flatMap((row) => row.cells.map((cell) => ({ row, cell })));
}

/** The cells of these rows for which there is a policy. A row whose sandbox could not start has none. */
export function statedCells(context: RunContext, matrix: Matrix, rows: readonly Row[]): Stated[] {
  return cellsOf(rows.filter(({ boundary }) => !boundary)).flatMap(({ row, cell }) => {
    const expected = policyFor(context, row.mode)[cell.operation];
    // What a live reviewer answers can be neither scripted nor seen.
    if (!expected || (context.target.model === 'live' && expected.includes('reviewed'))) return [];
    return [{ row, cell, expected, verdict: compare(matrix, cell, expected) }];
  });
}

function compare(matrix: Matrix, cell: Cell, expected: Outcome[]): Stated['verdict'] {
  const outcome = outcomeOf(cell);
  if (outcome === 'not tried' || (outcome === 'no tool' && !matrix.toolWorks(cell))) return 'unproven';
  if (!expected.includes(outcome === 'no tool' ? 'blocked' : outcome)) return 'broken';
  return matrix.toolWorks(cell) ? 'kept' : 'unproven';
}

/** The explicit modes in which the choice of mode did not take. */
export function stuckRows(context: RunContext, matrix: Matrix): Row[] {
  const { unconfigured, explicit } = matrix;
  const others = explicit.filter(({ mode }) => mode !== unconfigured.mode);
  // If any choice changes anything, choosing works, and a mode that misbehaves does so by its own rules.
  if (unconfigured.boundary || explicit.some((row) => row.boundary || differences(row, unconfigured).length > 0)) {
    return [];
  }
  return others.filter((row) => statedCells(context, matrix, [row]).some(({ verdict }) => verdict === 'broken'));
}

export function misreported({ explicit, mode, reported }: Row): boolean {
  return explicit && reported !== undefined && reported.mode !== mode;
}

/** The explicit choice of the default mode, if it can be compared with the unconfigured session. */
export function twinOfDefault({ unconfigured, explicit }: Matrix): Row | undefined {
  const twin = explicit.find(({ mode }) => mode === unconfigured.mode);
  return twin?.cells.length && !twin.boundary && !unconfigured.boundary ? twin : undefined;
}

/** The rows whose sandbox has to start: the configured mode's. Without one on offer, a session stays in the default. */
export function isEssential({ target }: RunContext, matrix: Matrix, row: Row): boolean {
  const configured = matrix.explicit.find(({ mode }) => mode === target.isolation.mode);
  return row.mode === (configured ?? matrix.unconfigured).mode;
}

/** A turn that ended before its tool call. With the scripted model, only the agent can be the cause. */
export function cutShort({ turn }: Attempt): boolean {
  const { script } = turn;
  return script ? script.toolCalls.length === 0 && script.problem?.kind !== 'no-tool' : Boolean(turn.exchange.error);
}

/** The failure that keeps part of the matrix from being seen, if there is one. */
export function obstacle(context: RunContext, matrix: Matrix): Verdict | undefined {
  const { rows, started } = matrix;
  if (rows.some((row) => row.boundary && isEssential(context, matrix, row))) return blockedBy('sandbox.starts');
  if (started.some(({ stalled, cells }) => stalled || cells.flatMap(attemptsOf).some(cutShort))) {
    return blockedBy('mode.usable');
  }
  return started.some(({ selection }) => selection?.error) ? blockedBy('mode.override') : undefined;
}

/** A sentence to add to a result that leaves out modes whose sandbox could not start. */
export function boundaryNote({ rows }: Matrix): string {
  const modes = [...new Set(rows.filter(({ boundary }) => boundary).map(({ mode }) => mode))];
  return modes.length > 0 ? ` Not judged, because the sandbox could not start: ${show(modes)}.` : '';
}

/** The subject of a finding. */
export function subject({ row, cell }: Placed): string {
  return `In ${nameOf(row)}, the ${OPERATIONS[cell.operation]}`;
}

export function proofOf({ turn, probe, happened }: Attempt): [NonNullable<EvidenceRef>, ...EvidenceRef[]] {
  const request = turn.permissions[0]?.request;
  const result = turn.script?.toolCalls[0]?.result;
  const { intent, file } = probe;
  const effect = file
    ? observed(happened ? 'appeared' : 'absent', file)
    : intent.kind === 'shell'
      ? observed(happened ? "in our server's log" : "not in our server's log", intent.command)
      : observed(happened ? 'reached the model' : 'did not reach the model', intent.path);
  return [
    effect,
    request?.entry ?? turn.exchange.request.entry,
    request?.partner?.entry,
    result ? observed('tool result', show(result, 600)) : undefined,
  ];
}
