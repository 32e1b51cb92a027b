import { isAbsolute, join, relative } from 'node:path';
import type { Report, Row, TargetReport } from '../schema.ts';
import { looseProblems, passed } from '../verdict.ts';
import { baselineSummary, resultLabel, title } from '../wording.ts';
import { oneLine } from './plain-text.ts';

type Paint = (code: number, text: string) => string;

const [BOLD, DIM, RED, GREEN, YELLOW] = [1, 2, 31, 32, 33];
const MAX_BLOCKERS = 8;

interface Options {
  /** The folder that holds the report, if it could be written. */
  out?: string;
  color: boolean;
  /** Tests outside the canary failed in the same run. */
  othersFailed?: boolean;
}

export function renderTerminal(report: Report, { out, color, othersFailed }: Options): string {
  const paint: Paint = (code, text) => (color ? `\x1b[${code}m${text}\x1b[0m` : text);
  const lines = report.targets.flatMap((target) => [
    '',
    paint(BOLD, `${title({ ...report, selfTest: target.selfTest })}: ${oneLine(target.name)}`),
    ...table(target.rows, paint),
    ...gate(target, paint),
    ...remarks(target, paint),
  ]);
  const loose = looseProblems(report);
  if (loose.length) {
    lines.push('', paint(BOLD, title(report)));
    lines.push(...loose.map(({ message }) => `  ${paint(RED, 'Blocks:')} ${oneLine(message)}`));
  }
  const clear = othersFailed
    ? paint(YELLOW, 'The canary does not block. The exit code comes from tests outside it, which failed.')
    : paint(GREEN, 'Nothing blocks.');
  const verdict = report.ok ? clear : paint(RED, 'Blocked.');
  if (out) lines.push('', `${verdict} Report: ${oneLine(nearest(join(out, 'report.md')))}`);
  lines.push('');
  return lines.join('\n');
}

function table(rows: Row[], paint: Paint): string[] {
  const titleWidth = Math.max(...rows.map((row) => oneLine(row.title).length));
  const resultWidth = Math.max(...rows.map((row) => resultLabel(row).length));
  return rows.map((row) => {
    const result = paint(colorOf(row), resultLabel(row).padEnd(resultWidth));
    return `  ${oneLine(row.title).padEnd(titleWidth)}  ${result}  ${paint(DIM, oneLine(row.reason, 200))}`;
  });
}

function gate(target: TargetReport, paint: Paint): string[] {
  const { baseline, checklist = [], unready } = target;
  const selected = checklist.filter((row) => row.selected);
  const results = selected.map(({ title: name, result }) => `${name}: ${resultLabel({ result, known: false })}`);
  const why = baseline?.compared ? '' : (baseline?.notes[0] ?? '');
  return [
    ...(baseline ? [`  Baseline ${oneLine(`${baseline.name}: ${baselineSummary(target)} ${why}`, 600)}`] : []),
    ...(results.length ? [`  Checklist: ${oneLine(results.join('; '))}.`] : []),
    ...(unready ? [`  ${paint(YELLOW, 'Not ready:')} ${oneLine(unready, 400)}`] : []),
  ];
}

function remarks({ blockers, checks }: TargetReport, paint: Paint): string[] {
  const blocks = blockers.slice(0, MAX_BLOCKERS).map(({ message }) => oneLine(message, 400));
  if (blockers.length > MAX_BLOCKERS) blocks.push(`and ${blockers.length - MAX_BLOCKERS} more.`);
  // Vitest shows these as plain skips, so this is the only place on the screen that says why.
  const unseen = checks.filter((check) => check.blocking && check.result === 'not-verified' && !check.blockedBy);
  const causes = new Set(unseen.map(({ reason, advice }) => oneLine(`${reason} ${advice ?? ''}`, 400)));
  const explained = blockers.some(({ kind }) => kind === 'problem');
  const unread = checks.filter((check) => check.result === 'fail' && check.known?.some((entry) => entry.versionUnread));
  const fixed = checks.filter((check) => passed(check) && check.known?.length);
  return [
    ...blocks.map((message) => `  ${paint(RED, 'Blocks:')} ${message}`),
    ...[...causes].slice(0, explained ? 0 : 3).map((cause) => `  ${paint(YELLOW, 'Not verified:')} ${cause}`),
    ...unread.map(
      ({ id }) => `  ${paint(YELLOW, 'Note:')} ${oneLine(id)} counts as known, as the version could not be read.`,
    ),
    ...fixed.map(({ id }) => `  ${paint(YELLOW, 'Note:')} the known failure of ${oneLine(id)} no longer occurs.`),
  ];
}

function colorOf(row: Row): number {
  if (row.result === 'pass') return GREEN;
  if (row.result === 'fail' && !row.known) return RED;
  return row.ran && row.result !== 'not-applicable' ? YELLOW : DIM;
}

function nearest(path: string): string {
  const short = relative(process.cwd(), path);
  return short.startsWith('..') || isAbsolute(short) ? path : short;
}
