import { groundText } from '../../harness/evidence/ground-text.mjs';
import type { Evidence, KnownRecord, Section } from '../../harness/evidence/records.ts';
import { repeatText, versionsText } from '../check-text.mjs';
import type { Check, Row, TargetReport } from '../schema.ts';
import { isKnownFailure, passed, rootCause } from '../verdict.ts';
import { bullets, code, codeBlock, collapsed, prose, table } from './markdown-text.ts';

/** How much is shown. What is left out is counted, and is in `report.json`. */
export interface Room {
  /** Entries in a list, and rows in a section's table. */
  items: number;
  /** Findings and pieces of evidence for each check. */
  evidence: number;
  /** Characters in a section's text. With 0, sections and the list of passes are left out. */
  section: number;
}

/** The blocks between the table of results and the conclusion. Only what blocks starts open. */
export function details(target: TargetReport, room: Room): string[] {
  const { checks, rows } = target;
  const ran = checks.filter((check) => rows.some((row) => row.id === check.layer && row.ran));
  const described = (some: Check[]): string[] => limited(some, room.items, (check) => describe(check, room));
  const listed = (some: Check[]): string[] =>
    bullets(limited(some, room.items, ({ id, reason }) => [`${code(id)}: ${prose(reason, 300)}`]));
  const group = (name: string, some: Check[], render: (some: Check[]) => string[]): string[] =>
    collapsed(`${name} (${some.length})`, render(some));
  const where = (result: Check['result']): Check[] => ran.filter((check) => check.result === result);
  const perRow = (pick: (row: Row) => string[], show: (text: string) => string): string[] =>
    bullets(rows.flatMap((row) => limited(pick(row), room.items, (text) => [`${prose(row.title)}: ${show(text)}`])));

  const failures = where('fail').filter((check) => !isKnownFailure(check));
  const fixed = checks.filter((check) => passed(check) && check.known?.length);
  const sections = room.section ? rows.flatMap((row) => row.sections) : [];
  const changes = perRow((row) => row.changes, prose);
  return [
    ...(changes.length ? ['Settings changed to make the target testable:', ...changes] : []),
    ...(failures.length ? [`#### Failures (${failures.length})`, ...described(failures)] : []),
    ...(fixed.length ? ['#### Known failures that no longer occur', ...bullets(fixed.flatMap(noLongerOccurs))] : []),
    ...group('Known failures', checks.filter(isKnownFailure), described),
    ...group('Warnings', where('warn'), described),
    ...group('Not verified', where('not-verified'), (some) => byCause(some, checks, room)),
    ...group('Not applicable', where('not-applicable'), (some) => byCause(some, checks, room)),
    ...(room.section ? group('Passed', where('pass'), listed) : []),
    ...collapsed(
      `Further evidence (${sections.length})`,
      sections.flatMap((each) => section(each, room)),
    ),
    ...collapsed(
      'Hosts that the target tried to reach, and was refused',
      perRow((row) => row.refusedHosts, code),
    ),
  ];
}

/** Renders the first `limit` items, and counts the rest. */
export function limited<T>(items: T[], limit: number, render: (item: T) => string[]): string[] {
  const rest = items.length - limit;
  return [...items.slice(0, limit).flatMap(render), ...(rest > 0 ? [`… and ${rest} more in \`report.json\`.`] : [])];
}

function describe(check: Check, room: Room): string[] {
  const findings = check.findings?.length ? check.findings : [check.reason];
  // The reason is often the findings, joined or shortened.
  const repeats = findings.some((finding) => check.reason.includes(finding));
  const known = isKnownFailure(check) ? (check.known ?? []) : [];
  const evidence = room.evidence ? limited(check.evidence, room.evidence, quote) : [];
  return [
    `**${code(check.id)}**${check.rule && `: ${prose(check.rule)}`}`,
    ...bullets([
      ...(repeats ? [] : [prose(check.reason, 800)]),
      ...limited(findings, Math.max(room.evidence, 1), (finding) => [prose(finding, 800)]),
      ...known.map((entry) => `Known to the ${entry.source}${seenOn(entry)}: ${prose(entry.reason)}`),
      ...(check.baseline?.kind === 'regression' ? ['A regression: the baseline passed.'] : []),
      ...(check.ground ? [`Ground: ${prose(groundText(check.ground))}`] : []),
      ...[repeatText(check) ?? []].flat(),
      ...(check.advice ? [`Next: ${prose(check.advice)}`] : []),
    ]),
    ...collapsed('Evidence', evidence),
  ];
}

function quote({ label, text, transcript, line }: Evidence): string[] {
  const place = transcript ? ` (${code(line ? `${transcript}:${line}` : transcript)})` : '';
  return [`From ${prose(label, 200)}${place}:`, codeBlock(text, 2000)];
}

function noLongerOccurs({ id, known = [] }: Check): string[] {
  return known.map(
    (entry) =>
      `${code(id)} no longer fails as the ${entry.source} lists it${seenOn(entry)}: ${prose(entry.reason)} ` +
      'Narrow its `versions`, or remove it once no version that you test has the defect.',
  );
}

function seenOn(entry: KnownRecord): string {
  const text = versionsText(entry);
  return text && ` ${prose(text)}`;
}

function byCause(some: Check[], all: Check[], room: Room): string[] {
  const groups = new Map<string, string[]>();
  for (const check of some) {
    const cause = causeOf(check, rootCause(check, all));
    groups.set(cause, [...(groups.get(cause) ?? []), check.id]);
  }
  const line = ([cause, ids]: [string, string[]]): string[] => [
    `${cause}\n  - ${limited(ids, room.items, (id) => [code(id)]).join(', ')}`,
  ];
  return bullets(limited([...groups], room.items, line));
}

function causeOf(check: Check, root: Check): string {
  if (root !== check && root.result === 'fail') {
    return `Blocked by the ${isKnownFailure(root) ? 'known ' : ''}failure of ${code(root.id)}.`;
  }
  const { reason, advice } = root.result === check.result ? root : check;
  const declared = check.excusedBy === 'declared-gap' ? ' The target declares this gap, so it does not block.' : '';
  return (prose(reason, 800) || 'No reason was given.') + declared + (advice ? ` Next: ${prose(advice)}` : '');
}

function section(each: Section, room: Room): string[] {
  const heading = `##### ${prose(each.title, 200)}`;
  if (each.kind === 'text') return [heading, codeBlock(each.text, room.section)];
  const rest = limited(each.rows, room.items, () => []);
  return [heading, table(each.columns, each.rows.slice(0, room.items)), ...rest];
}
