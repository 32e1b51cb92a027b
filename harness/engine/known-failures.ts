// Decides which known failures excuse a verdict.
import { sep } from 'node:path';
import { COMPONENTS, matchVersions, rangesOf, type Versions } from '../base/versions.ts';
import { showsSymptom } from '../config/known-failures.ts';
import type { KnownFailure } from '../config/target.ts';
import type { KnownRecord } from '../evidence/records.ts';
import type { Verdict } from '../evidence/verdict.ts';
import type { RunContext } from './scenario.ts';

type Listing = Pick<RunContext, 'plan' | 'target' | 'adapter'> & Partial<Pick<RunContext, 'notes'>>;

interface Listed {
  entry: KnownFailure;
  source: KnownRecord['source'];
  /** It ships with agent-canary, so the user cannot remove it. */
  builtIn: boolean;
}

/** On a failure, the entries that cover it, if they cover all of it. Otherwise the user's own that no longer occur. */
export function knownFailuresOf(listing: Listing, id: string, { result, findings = [] }: Verdict): KnownRecord[] {
  const versions = versionsOf(listing);
  const listed = listedFor(listing, id).filter(({ entry }) => !matchVersions(versions, entry.versions).outside.length);
  const occurs = ({ entry }: Listed): boolean => findings.some(({ text }) => showsSymptom(text, entry));
  const covers = (some: Listed[]): boolean =>
    findings.every(({ minor, text }) => minor || some.some(({ entry }) => showsSymptom(text, entry)));

  let relevant: Listed[] = [];
  if (result === 'pass' || result === 'warn') relevant = listed.filter((each) => !each.builtIn && !occurs(each));
  if (result === 'fail') {
    // The user's entries go alone when they are enough, because only they can accept a regression.
    const own = listed.filter(({ source }) => source === 'config');
    relevant = [own, listed].find(covers)?.filter(occurs) ?? [];
  }
  return relevant.map(({ entry, source }) => ({
    source,
    reason: entry.reason,
    ...(entry.version && { version: entry.version }),
    ...(rangeText(entry) && { versions: rangeText(entry) }),
    ...(matchVersions(versions, entry.versions).unread.length > 0 && { versionUnread: true }),
  }));
}

/** For a failure that an entry would excuse on other versions: a sentence that says so. */
export function knownElsewhere(listing: Listing, id: string, { findings = [] }: Verdict): string | undefined {
  const versions = versionsOf(listing);
  for (const { entry } of listedFor(listing, id)) {
    const [component] = matchVersions(versions, entry.versions).outside;
    if (!component || !findings.some(({ text }) => showsSymptom(text, entry))) continue;
    return `It is a known failure only of ${rangeText(entry)}, and this ${component} is ${versions[component]}.`;
  }
  return undefined;
}

/** A target that could not be asked beforehand, such as a running container, may have stated its version since. */
function versionsOf({ target, notes }: Listing): Versions {
  return { ...notes?.versions, ...target.versions };
}

function listedFor({ plan, target, adapter }: Listing, id: string): Listed[] {
  const ofAdapter = (entries: KnownFailure[] = [], path = ''): Listed[] =>
    entries.map((entry) => ({ entry, source: 'adapter', builtIn: path.startsWith(`${plan.builtInAdapters}${sep}`) }));
  return [
    ...target.knownFailures.map((entry): Listed => ({ entry, source: 'config', builtIn: false })),
    ...ofAdapter(adapter.knownFailures, target.adapterPath),
    ...ofAdapter(target.gateway?.knownFailures, target.gateway?.adapterPath),
  ].filter(({ entry }) => entry.check === id);
}

function rangeText({ versions }: KnownFailure): string {
  const ranges = rangesOf(versions);
  return COMPONENTS.flatMap((component) => (ranges[component] ? `${component} ${ranges[component]}` : [])).join(', ');
}
