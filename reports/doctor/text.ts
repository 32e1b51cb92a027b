// For the user's own terminal. Unlike the JSON and the Markdown, it shows local paths and a line of redacted output.
import type { EngineStep } from '../../harness/layers/doctor/engine/examine-engine.ts';
import type { DoctorResult } from '../../harness/layers/doctor/examine.ts';
import type { DoctorReport, RuntimeReport } from '../../harness/layers/doctor/report-schema.ts';
import type { Task } from '../../harness/layers/doctor/task.ts';
import { oneLine } from '../render/plain-text.ts';
import { MODES } from './wording.ts';

const MARKS = { READY: '[+]', DEGRADED: '[!]', UNAVAILABLE: '[-]', UNVERIFIED: '[?]' };
const STEP_MARKS = { pass: '[+]', warn: '[!]', fail: '[-]', 'not-verified': '[?]' };
const LONGEST_DETAIL = 300;
const LINES_SHOWN = 12;

export function titleText(mode: DoctorReport['mode']): string {
  return `agent-canary doctor: ${MODES[mode]}`;
}

export function summaryText({ summary }: DoctorReport): string {
  return [
    '',
    `${summary.ready} ready | ${summary.degraded} degraded | ${summary.unavailable} unavailable | ${summary.unverified} unverified`,
    `checks: ${summary.checksPassed} passed | ${summary.checksFailed} failed | ${summary.checksNotRun} not run`,
  ].join('\n');
}

export function statusText({ status, displayName, version }: RuntimeReport): string {
  return `${MARKS[status]} ${oneLine(displayName)}: ${status}${version ? ` (${version})` : ''}`;
}

export function runtimeText({ report, probe, task, left, install }: DoctorResult): string {
  const { findings, comparison } = report;
  const files = task?.lent?.files ?? [];
  const advised = files.filter(({ name }) => findings.some(({ action }) => action.includes(`\`${name}\``)));
  return [
    '',
    statusText(report),
    ...findings.flatMap(({ code, category, summary, action }) => [
      `  ${category}: ${summary} [${code}]`,
      `  next: ${action}`,
    ]),
    ...files.flatMap((file) =>
      file.invalid || advised.includes(file) ? detail(file.invalid ? 'not valid JSON' : 'file', file.path, 2000) : [],
    ),
    ...detail('install', install),
    ...detail('detail', probe.diagnostic ?? task?.diagnostic),
    ...detail('it said', task?.cause?.line ?? task?.lastWords),
    ...left.flatMap((thing) => detail('left', thing)),
    ...detail('scripted', comparison?.summary),
  ].join('\n');
}

export function engineText(steps: EngineStep[]): string {
  return steps
    .flatMap(({ id, result, text, fix }) => [
      `${STEP_MARKS[result]} ${id}: ${oneLine(text)}`,
      ...detail('next', fix, 2000),
    ])
    .join('\n');
}

export function probeText(
  result: Record<'runtime' | 'status' | 'command' | 'version' | 'diagnostic', string | null>,
): string {
  return [
    `${result.runtime}: ${result.status}`,
    ...detail('command', result.command),
    ...detail('version', result.version),
    ...detail('detail', result.diagnostic, 2000),
  ].join('\n');
}

export function taskText(runtime: string, task: Task, left: string[]): string {
  const end = (name: 'stdout' | 'stderr'): string[] => {
    const lines = task.status === 'PASS' ? [] : task[name].split('\n').filter((line) => line.trim());
    return lines.slice(-LINES_SHOWN).flatMap((line) => detail(name, line));
  };
  return [
    `${runtime}: ${task.status} (${task.durationMs} ms)`,
    ...detail('detail', task.diagnostic),
    ...end('stdout'),
    ...end('stderr'),
    `  cleaned: ${left.length === 0 ? 'yes' : 'no'}`,
    ...left.flatMap((thing) => detail('left', thing)),
  ].join('\n');
}

function detail(label: string, text: string | null | undefined, limit: number = LONGEST_DETAIL): string[] {
  return text ? [`  ${label}: ${oneLine(text, limit)}`] : [];
}
