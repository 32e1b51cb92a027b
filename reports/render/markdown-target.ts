// The sections of the guide's template, for one target.
import { STANDARD_ROWS } from '../rows.ts';
import type { Report, Row, TargetReport } from '../schema.ts';
import { resultLabel } from '../wording.ts';
import { againstBaseline } from './markdown-baseline.ts';
import { checklistTable } from './markdown-checklist.ts';
import { conclusion } from './markdown-conclusion.ts';
import { details } from './markdown-details.ts';
import { brief, cut, limited, names, notShown, type Room } from './markdown-room.ts';
import { bullets, codeBlock, collapsed, section, table } from './markdown-text.ts';

const COLUMNS = ['Check', 'Result', 'Evidence'];
const GUIDE_FACTS = ['PR head', 'Image', 'Digest', 'Platform and runtime', 'Gateway evidence'];

export function targetSections(report: Report, target: TargetReport, room: Room): string[] {
  return [
    ...section('Test target', testTarget(report, target, room)),
    ...section('Results', [...results(target.rows, room), ...details(target, room)]),
    ...section('Against the baseline', againstBaseline(target, room)),
    ...section('Acceptance checklist', checklistTable(target, room)),
    ...section('Conclusion', conclusion(report, target, room)),
  ];
}

/** For a run that ended before its targets were known. */
export function emptySections(): string[] {
  const rows = [...STANDARD_ROWS.values()].map((name) => [name, 'Not verified', 'No results.']);
  return [
    ...section('Test target', ['Not known.']),
    ...section('Results', [table(COLUMNS, rows)]),
    ...section('Conclusion', ['**Proven:** nothing.', '**Ready for the next gate:** no.']),
  ];
}

/** Whole or not at all, because a part of a command would do something else. */
export function reproducer({ reproduce }: Report, targets: TargetReport[], room: Room): string[] {
  const runs = targets.flatMap(({ sources }): { reproduce?: string }[] => sources ?? [{ reproduce }]);
  const commands = [...new Set(runs.flatMap((run) => run.reproduce ?? []))].join('\n');
  if (!commands) return [];
  const block = codeBlock(commands, Number.POSITIVE_INFINITY, 'sh');
  return block.length <= room.text * 10 ? ['Reproducer:', block] : ['The reproducer is too long to show here.'];
}

export function factLine(label: string, value: string | undefined, room: Room): string {
  return `${brief(label, room)}: ${value ? names([value], room) : 'none recorded'}`;
}

function testTarget(report: Report, target: TargetReport, room: Room): string[] {
  const { name, selfTest, command, faults } = target;
  const facts = new Map(Object.entries(target.facts));
  if (command && !facts.has('Command')) facts.set('Command', command);
  if (faults.length > 0 && !facts.has('Faults')) facts.set('Faults', faults.join(', '));
  if (selfTest) facts.delete('PR head');
  const main = [
    ...['Agent', 'Command', 'Faults', 'PR'].filter((label) => facts.has(label)),
    ...GUIDE_FACTS.filter((label) => !selfTest || label !== 'PR head'),
  ];
  const more = room.extras ? [...facts.keys()].filter((label) => !main.includes(label)) : [];
  const line = (label: string): string => factLine(label, facts.get(label), room);
  return [
    ...bullets([`Target: ${names([name], room)}${selfTest ? ' (self-test)' : ''}`, ...main.map(line)]),
    ...collapsed('More about the target', bullets(limited(more, room.items, line))),
    ...reproducer(report, [target], room),
  ];
}

function results(all: Row[], room: Room): string[] {
  const limit = STANDARD_ROWS.size + room.items;
  const line = (row: Row): string[] => [
    STANDARD_ROWS.get(row.id) ?? cut(row.title, room),
    resultLabel(row),
    cut(row.reason + (row.basis.length > 0 ? ` Tested against: ${row.basis.join(', ')}.` : ''), room),
  ];
  return [table(COLUMNS, all.slice(0, limit).map(line)), ...notShown(all, limit)];
}
