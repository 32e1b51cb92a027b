// The lines under a target's rows: each cause and each warning, with where to look.
import { isAbsolute, join, relative } from 'node:path';
import { otherBlockers } from '../blockers.ts';
import { checksOf } from '../causes.ts';
import { repeatText } from '../check-text.mjs';
import type { Cause, Check, TargetReport } from '../schema.ts';
import { passed } from '../verdict.ts';
import { count, statusLabel } from '../wording.ts';
import { oneLine, printable } from './plain-text.ts';

export type Paint = (color: 'bold' | 'dim' | 'red' | 'green' | 'yellow', text: string) => string;

export interface Style {
  paint: Paint;
  /** The folder that holds the report, if it could be written. */
  out: string | undefined;
}

const MAX_ITEMS = 8;
const MAX_IDS = 6;
const MAX_STDERR_LINES = 30;

export function findingLines(target: TargetReport, style: Style): string[] {
  const { causes, checks } = target;
  const { paint } = style;
  const blocking = [
    ...otherBlockers(target).map(({ message }) => [`${paint('red', 'Blocks:')} ${oneLine(message, 400)}`]),
    ...causes.filter((cause) => cause.blocking).map((cause) => blockingCause(cause, target, style)),
  ];
  const excused = causes
    .filter((cause) => !cause.blocking)
    .map((cause) => [
      `${paint('yellow', `${statusLabel(cause)}:`)} ${ids(cause.checks)}: ${oneLine(cause.summary, 200)}${heldUp(cause)}`,
    ]);
  const warnings = checks.filter(({ result }) => result === 'warn');
  const shownWarnings = warnings
    .slice(0, MAX_ITEMS)
    .map((check) => [
      `${paint('yellow', 'Warning:')} ${ids([check.id])}: ${oneLine(check.reason, 200)}`,
      ...indent(transcriptOf([check], style)),
    ]);
  const moreWarnings = warnings.slice(MAX_ITEMS).map(({ id }) => id);
  const unread = checks.filter((check) => check.result === 'fail' && check.known?.some((entry) => entry.versionUnread));
  const fixed = checks.filter((check) => passed(check) && check.known?.length);
  const note = paint('yellow', 'Note:');
  return indent([
    ...limited(blocking, 'that block'),
    ...limited(excused, 'that do not block'),
    ...shownWarnings.flat(),
    ...(moreWarnings.length > 0 ? [`${paint('yellow', 'More warnings:')} ${ids(moreWarnings, Infinity)}`] : []),
    ...unread.map(({ id }) => `${note} ${oneLine(id)} counts as known, as the version could not be read.`),
    ...fixed.map(({ id }) => `${note} the known failure of ${oneLine(id)} no longer occurs.`),
  ]);
}

/** A path as the user would type it, which a terminal makes a link of. */
export function nearest(path: string): string {
  const short = relative(process.cwd(), path);
  return printable(short.startsWith('..') || isAbsolute(short) ? path : short).replaceAll('\n', '\\n');
}

function blockingCause(cause: Cause, target: TargetReport, style: Style): string[] {
  const checks = checksOf(cause, target).filter(({ blocking }) => blocking);
  const intermittent = checks.find((check) => check.intermittent);
  const unexcused = target.blockOn && checks.find(({ baseline }) => baseline?.note)?.baseline?.note;
  const status = target.baseline ? ` ${statusLabel(cause)}.` : '';
  const [what, which] =
    cause.kind === 'failure'
      ? [cause.summary, `${ids(cause.checks)} failed. Side: ${cause.side}.${status}${heldUp(cause)}`]
      : [
          target.blockers.find((blocker) => blocker.cause === cause.id)?.message ?? '',
          `Not verified: ${cause.summary}`,
        ];
  return [
    `${style.paint('red', 'Blocks:')} ${oneLine(what, 400)}`,
    ...indent([
      oneLine(`${which} ${(intermittent && repeatText(intermittent)) ?? ''}`, 600),
      ...(unexcused ? [oneLine(unexcused, 600)] : []),
      ...(cause.advice ? [`Next: ${oneLine(cause.advice, 600)}`] : []),
      ...transcriptOf(checks, style),
      ...lastStderr(checks, style),
    ]),
  ];
}

function heldUp({ unverified }: Cause): string {
  return unverified.length > 0 ? ` It kept ${count(unverified.length, 'check')} from running.` : '';
}

function transcriptOf(checks: Check[], { out, paint }: Style): string[] {
  const { transcript, line } = checks.flatMap(({ evidence }) => evidence).find((each) => each.transcript) ?? {};
  if (!out || !transcript) return [];
  return [paint('dim', `Transcript: ${nearest(join(out, transcript))}${line ? `:${line}` : ''}`)];
}

function lastStderr(checks: Check[], { paint }: Style): string[] {
  const stderr = checks.flatMap(({ evidence }) => evidence).find((each) => each.lastStderr);
  if (!stderr) return [];
  const lines = stderr.text.split(/\r?\n/).filter((line) => line.trim());
  return [
    'Its last stderr:',
    ...lines.slice(-MAX_STDERR_LINES).map((line) => `${paint('dim', '|')} ${printable(line)}`),
  ];
}

function ids(all: string[], limit: number = MAX_IDS): string {
  const shown = all.slice(0, limit).map((id) => `\`${oneLine(id, 200)}\``);
  return shown.join(', ') + (all.length > limit ? ` and ${all.length - limit} more` : '');
}

function limited(items: string[][], kind: string): string[] {
  const rest = items.length - MAX_ITEMS;
  return [...items.slice(0, MAX_ITEMS).flat(), ...(rest > 0 ? [`The report has ${rest} more ${kind}.`] : [])];
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
