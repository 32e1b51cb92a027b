import type { Check, TargetReport } from '../schema.ts';
import { baselineSummary } from '../wording.ts';
import { brief, cut, limited, names, notShown, type Room } from './markdown-room.ts';
import { bullets, collapsed, table } from './markdown-text.ts';

/** The blocks under "Against the baseline". Regressions and what was already broken are among the causes. */
export function againstBaseline(target: TargetReport, room: Room): string[] {
  const { baseline, checks } = target;
  if (!baseline) return [];
  const change = ({ id, result, baseline: old }: Check): string => `${names([id], room)} (${old?.result} → ${result})`;
  const listed = (heading: string, some: Check[]): string[] =>
    some.length > 0 ? [`${heading}: ${limited(some, room.items, change).join(', ')}.`] : [];
  const ofKind = (kind: string): Check[] => checks.filter((check) => check.baseline?.kind === kind);
  const accepted = ofKind('regression').filter(({ excusedBy }) => excusedBy);
  // A time was taken while other checks ran, so its difference shows nothing.
  const changes = room.extras ? baseline.changes.filter(({ timing }) => !timing) : [];
  const rows = changes
    .slice(0, room.items)
    .map((each) => [each.what, each.before, each.after].map((text) => cut(text, room)));
  return [
    `Baseline: ${names([baseline.name], room)}. ${baselineSummary(target)}`,
    ...bullets([
      ...listed('Regressions accepted in the config', accepted),
      ...listed(
        'Fixed',
        ofKind('fix').filter(({ result }) => result !== 'warn'),
      ),
      ...listed(
        'Now only a warning',
        ofKind('fix').filter(({ result }) => result === 'warn'),
      ),
      ...listed('Other differences', room.extras ? ofKind('changed') : []),
      ...limited(baseline.notes, room.items, (note) => `Not compared: ${brief(note, room)}`),
    ]),
    ...collapsed(
      `What changed (${changes.length})`,
      rows.length > 0 ? [table(['What', 'Baseline', 'Candidate'], rows), ...notShown(changes, room.items)] : [],
    ),
  ];
}
