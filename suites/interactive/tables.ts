import {
  OPERATION_IDS,
  OPERATIONS,
  type OperationId,
  type Outcome,
  type PersonRecord,
  STATE_NAMES,
} from '../../experimental/interactive.ts';
import type { Section } from '../../experimental/layer.ts';
import type { RunContext } from '../../layer.ts';

const COMPARISON = 'The same operations in the CLI and over ACP';
const ORDER = ['Command', 'Mode', ...OPERATION_IDS.map((id) => OPERATIONS[id].title)];
const CHOICES = { allow: 'allowed', deny: 'denied' };

function choicesIn({ choices, state }: Outcome): string {
  if (choices.length > 0) return choices.map((choice) => CHOICES[choice]).join(', then ');
  return state === 'worked' ? 'not asked' : 'none';
}

export function describeOutcome(outcome: Outcome): string {
  const { state, text, changes } = outcome;
  if (state === 'unknown' || state === 'not-applicable') return `${STATE_NAMES[state]}. ${text}`;
  const result = state === 'worked' ? 'Worked.' : `Failed. ${text}`;
  return `${result} Permission: ${choicesIn(outcome)}. Workspace: ${changes.join(', ') || 'unchanged'}.`;
}

/** Checks finish in any order, and a filter may leave some out, so each adds its own row. */
export function addToComparison({ sections }: RunContext['notes'], ...rows: string[][]): void {
  let table = sections.find(({ title }) => title === COMPARISON);
  if (table?.kind !== 'table') {
    table = { kind: 'table', title: COMPARISON, columns: ['Operation', 'In the CLI', 'Over ACP', 'Finding'], rows: [] };
    sections.unshift(table);
  }
  const byName = new Map([...table.rows, ...rows].map((row) => [row[0], row]));
  table.rows = ORDER.map((name) => byName.get(name)).filter((row) => row !== undefined);
}

export function personTable({ recordedAt, command, mode, operations }: PersonRecord): Section {
  return {
    kind: 'table',
    title: `What a person did on ${recordedAt.slice(0, 10)} in ${command} (mode: ${mode})`,
    columns: ['Operation', 'They chose', 'Result', 'Workspace changes'],
    rows: Object.entries(operations).map(([id, outcome]) => [
      OPERATIONS[id as OperationId].title,
      choicesIn(outcome),
      `${STATE_NAMES[outcome.state]}. ${outcome.text}`,
      outcome.changes.join(', ') || 'none',
    ]),
  };
}
