import type { Check, Difference, TargetReport } from '../schema.ts';
import { isLostCoverage } from '../verdict.ts';
import { baselineSummary, DIFFERENCES } from '../wording.ts';
import { limited, type Room } from './markdown-details.ts';
import { bullets, code, collapsed, prose, table } from './markdown-text.ts';

const HEADINGS: Record<Difference['kind'], string> = {
  regression: 'Regressions',
  fix: 'Fixes',
  'already-broken': 'Already broken',
  changed: 'Other differences',
};

/** The blocks under "Against the baseline". */
export function againstBaseline(target: TargetReport, room: Room): string[] {
  const { baseline, checks } = target;
  if (!baseline) return [];
  const lists = DIFFERENCES.flatMap((kind) => {
    const some = checks.filter((check) => check.baseline?.kind === kind);
    const heading = `${HEADINGS[kind]} (${some.length})`;
    const items = bullets(
      limited(
        some.toSorted((a, b) => Number(isLostCoverage(a)) - Number(isLostCoverage(b))),
        room.items,
        line,
      ),
    );
    if (kind === 'changed') return collapsed(heading, items);
    return items.length ? [`**${heading}**`, ...items] : [];
  });
  const changes = baseline.changes.slice(0, room.items).map(({ what, before, after }) => [what, before, after]);
  return [
    `Baseline: ${code(baseline.name)}. ${baselineSummary(target)}`,
    ...lists,
    ...(changes.length ? [table(['What changed', 'Baseline', 'Candidate'], changes)] : []),
    ...limited(baseline.changes, room.items, () => []),
    ...bullets(limited(baseline.notes, room.items, (note) => [`Not compared: ${prose(note, 600)}`])),
  ];
}

function line({ id, result, reason, excusedBy, baseline }: Check): string[] {
  if (!baseline) return [];
  const accepted = baseline.kind === 'regression' && excusedBy ? ', accepted in the config' : '';
  const story = baseline.kind === 'fix' ? `Before: ${prose(baseline.reason, 300)}` : prose(reason, 300);
  const results = baseline.kind === 'already-broken' ? '' : ` (${baseline.result} → ${result}${accepted})`;
  return [`${code(id)}${results}: ${story}${baseline.note ? ` ${prose(baseline.note, 600)}` : ''}`];
}
