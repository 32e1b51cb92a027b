import { STANDARD_ROWS } from '../rows.ts';
import type { Report, Row, TargetReport } from '../schema.ts';
import { looseProblems } from '../verdict.ts';
import { resultLabel, title } from '../wording.ts';
import { againstBaseline } from './markdown-baseline.ts';
import { checklistTable } from './markdown-checklist.ts';
import { conclusion } from './markdown-conclusion.ts';
import { details, limited, type Room } from './markdown-details.ts';
import { isBlocked, overview } from './markdown-overview.ts';
import { bullets, code, codeBlock, prose, table } from './markdown-text.ts';

/** GitHub refuses a comment of more than 65,536 characters. This leaves space for what a poster adds. */
export const MAX_COMMENT_LENGTH = 60_000;

const BRIEF: Room = { items: 10, evidence: 0, section: 0 };
const ROOMS: Room[] = [
  { items: 200, evidence: 6, section: 8000 },
  { items: 60, evidence: 2, section: 2000 },
  { items: 30, evidence: 1, section: 0 },
  BRIEF,
  { items: 1, evidence: 0, section: 0 },
];

const COLUMNS = ['Check', 'Result', 'Evidence'];
const GUIDE_FACTS = ['PR head', 'Image', 'Digest', 'Platform and runtime'];

/** The pull request comment, with as much detail as fits in one. */
export function renderMarkdown(report: Report): string {
  const heading = `## ${title(report)}`;
  for (const room of ROOMS) {
    const top = [heading, ...banner(report, room), ...targetList(report)];
    const start = report.targets.length ? top : [...top, ...withoutTarget(report, room)];
    const { text, isWhole } = fill(start, report.targets, report, room);
    if (isWhole) return text;
  }
  const start = [heading, ...banner(report, BRIEF), ...overview(report.targets, MAX_COMMENT_LENGTH * 0.6)];
  return fill(start, report.targets.filter(isBlocked), report, BRIEF).text;
}

/** Adds one target after another to `start`, until the next would not fit. */
function fill(
  start: string[],
  targets: TargetReport[],
  report: Report,
  room: Room,
): { text: string; isWhole: boolean } {
  const end = `\n\n${footer(report, room)}\n`;
  let text = start.join('\n\n');
  for (const target of targets) {
    const longer = [text, ...body(report, target, room)].join('\n\n');
    if (longer.length + end.length > MAX_COMMENT_LENGTH) return { text: text + end, isWhole: false };
    text = longer;
  }
  return { text: text + end, isWhole: text.length + end.length <= MAX_COMMENT_LENGTH };
}

function banner(report: Report, room: Room): string[] {
  const [problem] = report.problems;
  if (report.status !== 'finished' && problem) return [`> **No verdict.** ${prose(problem.message)}`];
  const loose = report.targets.length ? looseProblems(report) : [];
  return limited(loose, room.items, ({ message }) => [`> **Blocked.** ${prose(message, 400)}`]);
}

function targetList({ status, targets }: Report): string[] {
  if (status !== 'finished' || targets.length < 2) return [];
  const line = ({ name, blockers, ready }: TargetReport): string =>
    `${code(name)}: ${blockers.length ? '**blocked**' : ready ? 'ready' : 'nothing blocks, but not ready'}`;
  return bullets(targets.map(line));
}

function body(report: Report, target: TargetReport, room: Room): string[] {
  const suffix = report.targets.length > 1 ? `: ${code(target.name)}` : '';
  const part = (heading: string, blocks: string[]): string[] =>
    blocks.length ? [`### ${heading}${suffix}`, ...blocks] : [];
  return [
    ...part('Test target', testTarget(report, target)),
    ...part('Results', [table(COLUMNS, target.rows.map(resultRow)), ...details(target, room)]),
    ...part('Against the baseline', againstBaseline(target, room)),
    ...part('Acceptance checklist', checklistTable(target)),
    ...part('Conclusion', conclusion(report, target, room)),
  ];
}

function testTarget({ reproduce }: Report, target: TargetReport): string[] {
  const facts = new Map(Object.entries(target.facts));
  const labels = new Set([...GUIDE_FACTS, ...facts.keys(), 'Gateway evidence']);
  if (target.selfTest) labels.delete('PR head');
  const fact = (label: string): string => {
    const value = facts.get(label);
    return `${prose(label)}: ${value ? code(value) : 'none recorded'}`;
  };
  const lines = [
    `Target: ${code(target.name)}${target.selfTest ? ' (self-test)' : ''}`,
    ...(target.command && !facts.has('Command') ? [`Command: ${code(target.command)}`] : []),
    ...(target.faults.length && !facts.has('Faults') ? [`Faults: ${target.faults.map(code).join(', ')}`] : []),
    ...[...labels].map(fact),
  ];
  const commands = [...new Set((target.sources ?? [{ reproduce }]).flatMap((run) => run.reproduce ?? []))].join('\n');
  return [...bullets(lines), ...(commands ? ['Reproducer:', codeBlock(commands, 20_000, 'sh')] : [])];
}

function resultRow(row: Row): string[] {
  return [
    row.title,
    resultLabel(row),
    row.reason + (row.basis.length ? ` Tested against: ${row.basis.join(', ')}.` : ''),
  ];
}

function withoutTarget(report: Report, room: Room): string[] {
  const rows = [...STANDARD_ROWS.values()].map((name) => [name, 'Not verified', 'No results.']);
  return [
    '### Test target',
    'Not known.',
    '### Results',
    table(COLUMNS, rows),
    '### Conclusion',
    '**Proven:** nothing.',
    '**Blockers**',
    ...bullets(limited(report.problems, room.items, ({ message }) => [prose(message)])),
    '**Ready for the next gate:** no.',
  ];
}

function footer({ startedAt, durationMs, status }: Report, room: Room): string {
  const took = status === 'unfinished' ? '' : `, took ${(durationMs / 1000).toFixed(1)} s`;
  const shortened = room === ROOMS[0] ? '' : ' Shortened to fit in a comment: `report.json` has everything.';
  return `<sub>Started ${startedAt.slice(0, 19).replace('T', ' ')} UTC${took}.${shortened}</sub>`;
}
