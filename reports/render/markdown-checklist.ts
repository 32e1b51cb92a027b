import type { ChecklistRow, TargetReport } from '../schema.ts';
import { resultLabel } from '../wording.ts';
import { cut, notShown, type Room } from './markdown-room.ts';
import { table } from './markdown-text.ts';

/** The blocks under "Acceptance checklist": the change types that apply, those that lack evidence first. */
export function checklistTable({ checklist = [] }: TargetReport, room: Room): string[] {
  const selected = checklist.filter((row) => row.selected).sort((a, b) => Number(b.blocking) - Number(a.blocking));
  const line = (row: ChecklistRow): string[] => [
    cut(row.title, room),
    cut(row.required, room),
    resultLabel({ result: row.result, known: row.result === 'fail' && !row.blocking }),
    cut(row.reason + origin(row), room),
  ];
  if (selected.length === 0) return [];
  const columns = ['Change type', 'Required evidence', 'Result', 'Evidence'];
  return [table(columns, selected.slice(0, room.items).map(line)), ...notShown(selected, room.items)];
}

function origin({ because: [file, ...others] = [] }: ChecklistRow): string {
  return file ? ` Suggested by \`${file}\`${others.length ? ' and others' : ''}.` : '';
}
