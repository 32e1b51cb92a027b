import { FATAL_CAUSES } from '../../harness/evidence/causes.ts';
import { otherBlockers } from '../blockers.ts';
import { provesModel } from '../checklist/checklist.ts';
import { whyNotReady } from '../headline.ts';
import type { Cause, Check, Report, Row, TargetReport } from '../schema.ts';
import { passed } from '../verdict.ts';
import { count } from '../wording.ts';
import { brief, limited, type Room } from './markdown-room.ts';
import { bullets } from './markdown-text.ts';

export const MODEL_NOT_PROVEN = 'Model compatibility: only a live turn proves it, and a scripted model does not.';
const ACCEPTING = ' To ship with a failure that this change cannot fix, record it with `npx agent-canary accept`.';

export function conclusion(report: Report, target: TargetReport, room: Room): string[] {
  const open = notProven(target, room);
  return [
    `**Proven:** ${proven(target, room)}.`,
    ...(open.length > 0 ? ['**Not proven**', ...bullets(open)] : ['**Not proven:** nothing that these layers check.']),
    `**Blockers:** ${blockers(target)}.${target.causes.some(isAcceptable) ? ACCEPTING : ''}`,
    `**Ready for the next gate:** ${readiness(report, target, room)}`,
  ];
}

export function leavesModelOpen(target: TargetReport): boolean {
  return target.model !== 'live' && !provesModel(target);
}

function proven({ rows, checks }: TargetReport, room: Room): string {
  const parts = rows.flatMap((row) => {
    const own = checks.filter((check) => check.layer === row.id && check.result !== 'not-applicable');
    const good = own.filter(passed).length;
    const extent = row.result === 'pass' ? '' : `, in part (${good} of ${count(own.length, 'check')})`;
    return good > 0 ? brief(row.title, room) + extent : [];
  });
  return limited(parts, room.items * 2, (part) => part).join('; ') || 'nothing';
}

function notProven(target: TargetReport, room: Room): string[] {
  const { rows, checks, causes, selfTest } = target;
  const gaps = rows.filter((row) => row.ran).flatMap((row) => gapsOf(row, checks, room));
  const absent = rows.filter((row) => !row.ran && row.result !== 'not-applicable');
  return [
    selfTest && 'Anything about a real agent: the target is the control, which tests the framework.',
    causes.length > 0 && 'What the causes at the top break, or keep from being checked.',
    ...limited(gaps, room.items, (gap) => gap),
    absent.length > 0 && `Not run: ${titles(absent, room)}.`,
    leavesModelOpen(target) && MODEL_NOT_PROVEN,
  ].filter((item) => item !== false);
}

/** Why checks that belong to no cause are not verified. Those with the same reason are said once. */
function gapsOf(row: Row, checks: Check[], room: Room): string[] {
  const title = brief(row.title, room);
  if (row.result === 'not-applicable') return [`${title}: no check applied.`];
  const open = checks.filter((check) => check.layer === row.id && check.result === 'not-verified' && !check.causes);
  return [...new Map(open.map((check) => [check.reason, check])).values()].map(({ reason, advice, excusedBy }) => {
    const number = open.filter((check) => check.reason === reason).length;
    const next =
      excusedBy === 'declared-gap' ? 'The target declares this gap.' : advice && `Next: ${brief(advice, room)}`;
    return `${title}, ${count(number, 'check')}: ${brief(reason, room)} ${next ?? ''}`.trim();
  });
}

function isAcceptable({ id, kind, blocking }: Cause): boolean {
  return blocking && kind === 'failure' && !FATAL_CAUSES.includes(id);
}

function blockers(target: TargetReport): string {
  const causes = target.causes.filter(({ blocking }) => blocking).length;
  const others = otherBlockers(target).length;
  const parts = [causes > 0 && count(causes, 'cause'), others > 0 && count(others, 'other problem')].filter(Boolean);
  return parts.length > 0 ? `${parts.join(' and ')}, at the top` : 'none';
}

function readiness(report: Report, target: TargetReport, room: Room): string {
  if (target.selfTest) return 'no. A self-test never is.';
  if (target.blockers.length > 0) return 'no.';
  if (!target.ready) return `no. ${brief(whyNotReady(report, target), room)}`;
  const ran = target.rows.filter((row) => row.ran && row.result !== 'not-applicable');
  const isWhole = target.rows.every((row) => row.ran || row.result === 'not-applicable');
  const excused = target.checks.some((check) => check.excusedBy);
  const scope = isWhole ? '' : `, if that gate needs only ${titles(ran, room)}`;
  return `yes${scope}.${excused ? ' This accepts the causes and any declared gaps above.' : ''}`;
}

function titles(rows: Row[], room: Room): string {
  return brief(rows.map((row) => row.title).join(', '), room);
}
