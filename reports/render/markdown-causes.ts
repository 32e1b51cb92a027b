// The lines under the verdict: what is wrong, whether it is new, whose it is and what to do.
import { checksOf } from '../causes.ts';
import { repeatText } from '../check-text.mjs';
import type { Report } from '../schema.ts';
import { type SharedCause, sharedProblems } from '../shared-causes.ts';
import { count, statusLabel } from '../wording.ts';
import { brief, limited, names, type Room } from './markdown-room.ts';
import { bullets } from './markdown-text.ts';

/** A matrix's usual size, so that a cause names all its targets unless room is short. */
const TARGETS_PER_ITEM = 2;

/** A numbered list. With several targets, each line names those that it is about. */
export function causeList(shared: SharedCause[], isMatrix: boolean, room: Room): string[] {
  const lines = shared.slice(0, room.causes).map((each, index) => `${index + 1}. ${line(each, isMatrix, room)}`);
  const rest = shared.slice(room.causes);
  const blocking = rest.filter((each) => each.some(({ cause }) => cause.blocking)).length;
  return [
    ...(lines.length > 0 ? [lines.join('\n')] : []),
    ...(rest.length > 0 ? [`… and ${count(rest.length, 'more cause')}, ${blocking} of them blocking.`] : []),
  ];
}

/** What blocks and is no cause. `said` is the verdict's own text, which may have the only one already. */
export function problemList(report: Report, said: string, room: Room): string[] {
  const untold = sharedProblems(report).filter(({ message }) => !said.includes(message));
  return bullets(
    limited(untold, Math.max(room.items, 1), ({ message, targets }) => {
      const where = report.targets.length > 1 && targets.length > 0 ? ` ${names(targets, room)}` : '';
      return `**Blocks**${where}: ${brief(message, { ...room, text: room.text * 2 })}`;
    }),
  );
}

function line(sightings: SharedCause, isMatrix: boolean, room: Room): string {
  const [{ cause, target }] = sightings;
  const blocks = sightings.some((each) => each.cause.blocking);
  const checks = [...new Set(sightings.flatMap((each) => each.cause.checks))];
  const isAlike = sightings.every((each) => each.cause.summary === cause.summary);
  const shown = checksOf(cause, target);
  const [first] = shown;
  const isAssumed = shown.some(({ known }) => known?.some(({ versionUnread }) => versionUnread));
  const seenBy = cause.kind === 'failure' ? names(checks, room, Math.min(room.items, 4)) : '';
  const unverified = cause.unverified.length + (seenBy ? 0 : cause.checks.length);
  const only = isMatrix && sightings.length === 1 ? `, on ${names([target.name], room)}` : '';
  const side = first?.skipped ? 'Left out' : `In the ${cause.side}`;
  const where = [
    seenBy && `Seen by ${seenBy}.`,
    !isMatrix && unverified > 0 && `It leaves ${count(unverified, 'check')} not verified.`,
    isMatrix && sightings.length > 1 && targetsByStatus(sightings, room),
  ];
  return [
    `**${statusLabel(cause)}${blocks ? ', blocks' : ''}. ${side}${only}:**`,
    !isAlike && `For example, on ${names([target.name], room)}:`,
    brief(cause.summary, room),
    cause.intermittent && first && repeatText(first),
    isAssumed && 'It counts as known only because a version could not be read.',
    cause.advice && `**Next:** ${brief(cause.advice, { ...room, text: room.text * (blocks ? 1.5 : 1) })}`,
    ...where,
  ]
    .filter(Boolean)
    .join(' ');
}

function targetsByStatus(sightings: SharedCause, room: Room): string {
  const labels = [...new Set(sightings.map(({ cause }) => statusLabel(cause)))];
  const sentences = labels.map((label) => {
    const targets = sightings.filter(({ cause }) => statusLabel(cause) === label).map(({ target }) => target.name);
    return `${labels.length > 1 ? `${label} on` : 'On'} ${names(targets, room, room.items * TARGETS_PER_ITEM)}.`;
  });
  return sentences.join(' ');
}
