import { stripVTControlCharacters } from 'node:util';
import satisfies from 'semver/functions/satisfies.js';
import valid from 'semver/functions/valid.js';

/** The programs of a target that have a version: the one that speaks ACP, the agent's own CLI, and the chat gateway. */
export const COMPONENTS = ['agent', 'cli', 'gateway'] as const;
export type Component = (typeof COMPONENTS)[number];

/** A target's versions, as semver. One that was not needed, or could not be read, is absent. */
export type Versions = Partial<Record<Component, string>>;

/** Semver ranges that must all hold. A plain string is the agent's, or in a gateway's adapter the gateway's. */
export type VersionRanges = string | Partial<Record<Component, string>>;

const VERSION = /(?<![\w.])v?(\d{1,15})\.(\d{1,15})\.(\d{1,15})(-[\dA-Za-z][\w.-]{0,80})?/;

/** The first version in what `--version` printed, as semver. Dated versions such as 2026.06.19 lose their zeros. */
export function versionIn(output: string): string | undefined {
  const [, major, minor, patch, prerelease = ''] = VERSION.exec(stripVTControlCharacters(output)) ?? [];
  if (major === undefined) return undefined;
  const release = [major, minor, patch].map(Number).join('.');
  return valid(release + prerelease) ?? release;
}

/** A preview is often a prerelease, so `^1.2.0` admits 1.3.0-beta.1. */
export function inRange(version: string, range: string): boolean {
  return satisfies(version, range, { includePrerelease: true, loose: true });
}

export function rangesOf(ranges: VersionRanges = {}, plain: Component = 'agent'): Versions {
  return typeof ranges === 'string' ? { [plain]: ranges } : ranges;
}

/** How a target's versions stand to some ranges: the components that are outside theirs, and those with no version. */
export function matchVersions(
  versions: Versions = {},
  ranges: VersionRanges = {},
): { outside: Component[]; unread: Component[] } {
  const wanted = rangesOf(ranges);
  const named = COMPONENTS.filter((component) => wanted[component] !== undefined);
  return {
    outside: named.filter((each) => versions[each] && !inRange(versions[each], wanted[each] ?? '')),
    unread: named.filter((each) => !versions[each]),
  };
}
