import { groundText } from '../../harness/evidence/ground-text.mjs';
import { repeatText, versionsText } from '../check-text.mjs';
import type { Check, TargetReport } from '../schema.ts';
import { passed } from '../verdict.ts';
import { brief, limited, names, type Room } from './markdown-room.ts';
import { bullets, collapsed } from './markdown-text.ts';

const MAX_FINDINGS = 2;

/** The blocks under the table of results. Passes, evidence and transcripts are for the page. */
export function details({ checks, rows }: TargetReport, room: Room): string[] {
  const failures = room.details ? checks.filter(({ result }) => result === 'fail') : [];
  const warnings = room.extras ? checks.filter(({ result }) => result === 'warn') : [];
  const settings = [...new Set(rows.flatMap(({ changes }) => changes))];
  const stale = checks.filter((check) => passed(check) && check.known?.length).map(({ id }) => id);
  const narrow = 'Narrow the `versions` of each, or remove it once no version that you test has the defect.';
  return [
    ...(stale.length > 0 ? [`Known failures that no longer occur: ${names(stale, room)}. ${narrow}`] : []),
    ...collapsed(
      `Failed checks (${failures.length})`,
      bullets(limited(failures, room.items, (check) => describe(check, room))),
    ),
    ...collapsed(
      `Warnings (${warnings.length})`,
      bullets(limited(warnings, room.items, ({ id, reason }) => `${names([id], room)}: ${brief(reason, room)}`)),
    ),
    ...collapsed(
      `Settings changed to make the target testable (${settings.length})`,
      bullets(limited(settings, room.items, (setting) => brief(setting, room))),
    ),
  ];
}

function describe(check: Check, room: Room): string {
  const { id, rule, reason, findings = [reason], known = [], baseline, ground } = check;
  const lines = [
    ...limited(findings, MAX_FINDINGS, (finding) => brief(finding, room)),
    ...known.map((entry) => brief(`Known to the ${entry.source}${versionsText(entry)}: ${entry.reason}`, room)),
    repeatText(check),
    baseline?.note && brief(baseline.note, room),
    ground && `Ground: ${brief(groundText(ground), room)}`,
  ];
  return [`${names([id], room)}${rule && `: ${brief(rule, room)}`}`, ...lines.filter(Boolean)].join('\n  - ');
}
