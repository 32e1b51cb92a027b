import { provesModel } from '../checklist/checklist.ts';
import type { Report, Row, TargetReport } from '../schema.ts';
import { isKnownFailure, openChecks, passed } from '../verdict.ts';
import { count } from '../wording.ts';
import { limited, type Room } from './markdown-details.ts';
import { bullets, code, prose } from './markdown-text.ts';

export function conclusion(report: Report, target: TargetReport, room: Room): string[] {
  const part = (heading: string, items: string[], otherwise: string): string[] =>
    items.length ? [`**${heading}**`, ...bullets(items)] : [`**${heading}:** ${otherwise}`];
  const blockers = limited(target.blockers, room.items, ({ message }) => [prose(message)]);
  return [
    ...part('Proven', proven(target), 'nothing.'),
    ...part('Not proven', notProven(target, room), 'nothing that these layers check.'),
    ...part('Blockers', blockers, 'none.'),
    `**Ready for the next gate:** ${readiness(report, target)}`,
  ];
}

function proven({ rows, checks }: TargetReport): string[] {
  return rows.flatMap((row) => {
    const own = checks.filter((check) => check.layer === row.id && check.result !== 'not-applicable');
    const good = own.filter(passed).length;
    if (!good) return [];
    const warnings = own.filter((check) => check.result === 'warn').length;
    const extent = row.result === 'pass' ? '' : ', in part';
    const remark = warnings ? `, with ${count(warnings, 'warning')}` : '';
    const basis = row.basis.length ? ` Tested against: ${prose(row.basis.join(', '))}.` : '';
    return `${prose(row.title)}${extent}: ${good} of ${count(own.length, 'applicable check')} passed${remark}.${basis}`;
  });
}

function notProven(target: TargetReport, room: Room): string[] {
  const { rows, checks, model, selfTest } = target;
  const items = selfTest ? ['Anything about a real agent: the target is the control, which tests the framework.'] : [];
  for (const row of rows.filter((each) => each.ran)) {
    const own = checks.filter((check) => check.layer === row.id);
    const known = limited(own.filter(isKnownFailure), room.items, ({ id }) => [code(id)]);
    const failed = own.filter((check) => check.result === 'fail' && check.blocking).length;
    const unseen = own.filter((check) => check.result === 'not-verified').length;
    const parts = [
      failed && `${count(failed, 'check')} failed`,
      unseen && `${count(unseen, 'check')} not verified`,
      known.length && `known to fail: ${known.join(', ')}`,
      row.result === 'not-applicable' && 'no check applied',
    ].filter(Boolean);
    if (parts.length) items.push(`${prose(row.title)}: ${parts.join('; ')}.`);
  }
  const absent = rows.filter((row) => !row.ran && row.result !== 'not-applicable');
  if (absent.length) items.push(`Not run: ${titles(absent)}.`);
  if (model !== 'live' && !provesModel(target))
    items.push('Model compatibility: only a live turn proves it, and a scripted model does not.');
  return items;
}

function readiness(report: Report, target: TargetReport): string {
  if (target.selfTest) return 'no. A self-test never is.';
  if (target.blockers.length) return 'no.';
  if (report.shard) return `no. This is only shard ${prose(report.shard)} of a run.`;
  const interim = target.rows.find((row) => row.interim);
  if (interim) return `no. ${prose(`${interim.title} is interim: ${interim.interim}`)}`;
  if (target.unready) return `no. ${prose(target.unready)}`;
  const unmet = target.checklist?.filter((row) => row.blocking) ?? [];
  if (unmet.length) return `no. The checklist lacks evidence for: ${titles(unmet)}.`;
  const open = openChecks(target.rows, target.checks).length;
  if (!target.ready) return open ? `no. The layers that ran left ${count(open, 'check')} not verified.` : 'no.';
  const ran = target.rows.filter((row) => row.ran && row.result !== 'not-applicable');
  const scope = target.rows.every((row) => row.ran) ? '' : `, if that gate needs only ${titles(ran)}`;
  const excused = target.checks.some((check) => check.excusedBy);
  return `yes${scope}.${excused ? ' This accepts the known failures and declared gaps above.' : ''}`;
}

function titles(rows: Pick<Row, 'title'>[]): string {
  return prose(rows.map((row) => row.title).join(', '));
}
