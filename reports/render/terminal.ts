import { join } from 'node:path';
import { gateNote, reportHeadline } from '../headline.ts';
import type { ChosenChecks } from '../name-filter.ts';
import type { Report, Row, TargetReport } from '../schema.ts';
import { looseProblems } from '../verdict.ts';
import { baselineSummary, count, resultLabel, tally, title } from '../wording.ts';
import { oneLine } from './plain-text.ts';
import { findingLines, nearest, type Paint } from './terminal-findings.ts';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };
const OTHERS_FAILED = 'The canary does not block. The exit code comes from tests outside it, which failed.';

interface Options {
  /** The folder that holds the report, if it could be written. */
  out?: string;
  color: boolean;
  /** Tests outside the canary failed in the same run. */
  othersFailed?: boolean;
  /** Set for a run with `-t`. */
  chosen?: ChosenChecks;
}

export function renderTerminal(whole: Report, { out, color, othersFailed, chosen }: Options): string {
  const paint: Paint = (name, text) => (color ? `\x1b[${CODES[name]}m${text}\x1b[0m` : text);
  const report = chosen?.report ?? whole;
  const lines = report.targets.flatMap((target) => {
    const asked = target.rows.filter(({ ran, named }) => ran || named);
    return [
      '',
      paint('bold', `${title({ ...report, selfTest: target.selfTest })}: ${oneLine(target.name)}`),
      ...table(asked, paint),
      ...gate(target, paint),
      ...findingLines(target, { paint, out }),
    ];
  });
  const loose = looseProblems(report);
  if (loose.length) {
    lines.push('', paint('bold', title(report)));
    lines.push(...loose.map(({ message }) => `  ${paint('red', 'Blocks:')} ${oneLine(message)}`));
  }
  if (out) {
    const theirs = report.ok && othersFailed && paint('yellow', OTHERS_FAILED);
    lines.push('', theirs || (chosen ? chosenVerdict(chosen, paint) : verdict(report, paint)));
    lines.push(`Report: ${nearest(join(out, 'report.md'))}`);
  }
  lines.push('');
  return lines.join('\n');
}

function verdict(report: Report, paint: Paint): string {
  const { state, label, detail } = reportHeadline(report);
  const color = report.ok ? (state === 'not-ready' ? 'yellow' : 'green') : 'red';
  return `${paint(color, `${label}.`)} ${oneLine(detail, 400)}`;
}

function chosenVerdict({ report, leftOut }: ChosenChecks, paint: Paint): string {
  const checks = report.targets.flatMap((target) =>
    target.checks.filter(({ layer }) => target.rows.some(({ id, ran }) => id === layer && ran)),
  );
  if (checks.length === 0) {
    return `${paint('red', 'Blocked.')} -t matches no check. It is a regular expression, tried on "<target> <check id>".`;
  }
  const chose = `-t chose ${count(checks.length, 'check')}: ${tally(checks)}.`;
  const said = report.ok
    ? [paint('green', chose), `It left out ${leftOut}, so the report is neither a Pass nor ready.`]
    : [paint('red', 'Blocked.'), chose];
  const narrowed = checks.filter(({ watchedOnly }) => watchedOnly).length;
  const partly = narrowed > 0 && `${count(narrowed, 'check')} on all traffic watched only the likeliest scenarios.`;
  return [...said, partly, gateNote(report.targets)].filter(Boolean).join(' ');
}

function table(rows: Row[], paint: Paint): string[] {
  const titleWidth = Math.max(...rows.map((row) => oneLine(row.title).length));
  const resultWidth = Math.max(...rows.map((row) => resultLabel(row).length));
  return rows.map((row) => {
    const result = paint(colorOf(row), resultLabel(row).padEnd(resultWidth));
    return `  ${oneLine(row.title).padEnd(titleWidth)}  ${result}  ${paint('dim', oneLine(row.reason, 200))}`;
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
    ...(unready ? [`  ${paint('yellow', 'Not ready:')} ${oneLine(unready, 400)}`] : []),
  ];
}

function colorOf(row: Row): Parameters<Paint>[0] {
  if (row.result === 'pass') return 'green';
  if (row.result === 'fail' && !row.known) return 'red';
  return row.ran && row.result !== 'not-applicable' ? 'yellow' : 'dim';
}
