// Works out the entries that make a report's failures known ones.
import type { Check, Report, TargetReport } from '../../../reports/schema.ts';
import { breachesOf, templateOf } from '../../../reports/symptoms.ts';
import { isKnownFailure } from '../../../reports/verdict.ts';
import { COMPONENTS, type Component, matchVersions, rangesOf, type Versions, versionIn } from '../../base/versions.ts';
import { type AcceptedFailure, isForTarget } from '../../config/accepted-failures.ts';
import { hasOnlyPlaceholders, templatePattern } from '../../config/symptom-template.ts';
import { FATAL_CAUSES } from '../../evidence/causes.ts';

export interface AcceptOptions {
  /** The project's folder. */
  root: string;
  reason?: string;
  anyVersion?: boolean;
}

export interface Outcome {
  target: string;
  check: Check;
  /** `extended` means that an entry now also holds for this version. */
  change: 'added' | 'extended' | 'none';
  /** It has findings that no entry could be made for, so it goes on blocking. */
  isPartial: boolean;
  /** It keeps the target from every turn, so nothing that is accepted with it would prove anything. */
  isFatal?: true;
}

/** These drive the agent's own CLI, and the others the program that speaks ACP. */
const CLI_LAYERS = ['interactive', 'doctor'];
const CLI_FIRST: Component[] = ['cli', 'agent'];
/** Single versions joined by `||`, as `accept` writes them. Any other range is the user's. */
const VERSION_LIST = /^\d+\.\d+\.\d+[\w.+-]*(?: \|\| \d+\.\d+\.\d+[\w.+-]*)*$/;

/** `existing` with what the report's failures need. No entry is removed, and only a list of versions is ever changed. */
export function acceptFailures(
  report: Report,
  existing: AcceptedFailure[],
  options: AcceptOptions,
): { entries: AcceptedFailure[]; outcomes: Outcome[] } {
  const entries = structuredClone(existing);
  const reason = options.reason ?? `It already failed on ${report.startedAt.slice(0, 10)}.`;
  const outcomes = report.targets.flatMap((target) => {
    // A merge adds the platform to a name that it has twice.
    const [name = ''] = target.name.split('@');
    const failures = target.checks.filter((check) => check.result === 'fail' && !isKnownFailure(check));
    return failures.map((check): Outcome => {
      if (check.causes?.some((id) => FATAL_CAUSES.includes(id))) {
        return { target: target.name, check, change: 'none', isPartial: false, isFatal: true };
      }
      const { texts, isComplete } = breachesOf(check);
      const changes = texts.map((text) => {
        const finding = templateOf(text, check, options.root);
        if (hasOnlyPlaceholders(finding)) return undefined;
        const versions = options.anyVersion ? undefined : versionsFor(check, target);
        const suite = check.rule ? undefined : check.layer;
        const wanted = { target: name, suite, check: check.id, finding, reason, versions };
        return include(entries, wanted, text, target.versions, options);
      });
      const change = (['added', 'extended'] as const).find((each) => changes.includes(each)) ?? 'none';
      return { target: target.name, check, change, isPartial: !isComplete || changes.includes(undefined) };
    });
  });
  return { entries, outcomes };
}

function include(
  entries: AcceptedFailure[],
  wanted: AcceptedFailure & { target: string },
  text: string,
  versions: Versions | undefined,
  { reason, anyVersion }: AcceptOptions,
): Outcome['change'] {
  const alike = entries.filter(
    (entry) =>
      isForTarget(entry, wanted.target) &&
      entry.check.trim().toLowerCase() === wanted.check.toLowerCase() &&
      templatePattern(entry.finding).test(text),
  );
  const holds = (entry: AcceptedFailure): boolean =>
    anyVersion ? !entry.versions : matchVersions(versions, entry.versions).outside.length === 0;
  if (alike.some(holds)) return 'none';

  for (const entry of anyVersion || reason ? [] : alike) {
    const ranges = rangesOf(entry.versions);
    const [component, ...others] = COMPONENTS.filter((each) => ranges[each]);
    if (!component || others.length > 0 || !VERSION_LIST.test(ranges[component] ?? '')) continue;
    const list = `${ranges[component]} || ${versions?.[component]}`;
    entry.versions = typeof entry.versions === 'string' ? list : { [component]: list };
    return 'extended';
  }
  entries.push({ ...wanted, reason: reason ?? alike[0]?.reason ?? wanted.reason });
  return 'added';
}

/** The version of the program that is at fault. The failure was seen on no other. */
function versionsFor({ layer, causes: ids }: Check, { versions = {}, causes }: TargetReport): Versions | undefined {
  const sides = causes.filter(({ id }) => ids?.includes(id)).map(({ side }) => side);
  const suspects: Component[] = sides.includes('gateway') ? ['gateway'] : [];
  if (sides.includes('agent')) suspects.push(...(CLI_LAYERS.includes(layer) ? CLI_FIRST : CLI_FIRST.toReversed()));
  const component = suspects.find((each) => versions[each] && versionIn(versions[each]) === versions[each]);
  return component && { [component]: versions[component] };
}
