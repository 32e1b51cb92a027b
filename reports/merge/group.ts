import type { TargetReport } from '../schema.ts';
import type { Source } from './sources.ts';

/** One target of one report. */
export interface Part {
  source: Source;
  target: TargetReport;
}

/** The runs on one artifact, which become one target. */
export interface Group {
  /** Unique in the merged report. */
  name: string;
  /** As the config has it. */
  base: string;
  identity: Identity;
  parts: Part[];
  /** Why it was kept apart from others of its name and platform. */
  conflict?: string;
}

/** By what it is called in a message. A run that ended early leaves some unknown, and those match anything. */
type Identity = Partial<Record<'platform' | 'digest' | 'command' | 'version' | 'PR head' | 'faults' | 'kind', string>>;

export function groupParts(parts: Part[]): Group[] {
  const byName = new Map<string, Part[]>();
  for (const part of parts) {
    // A target's own name has no @. An earlier merge may have added one.
    const [base = ''] = part.target.name.split('@');
    const named = byName.get(base) ?? [];
    named.push(part);
    byName.set(base, named);
  }
  return [...byName].flatMap(([base, named]) => nameApart(cluster(base, named)));
}

function cluster(base: string, parts: Part[]): Group[] {
  const groups: Group[] = [];
  const described = parts.map((part) => ({ part, identity: identityOf(part.target) }));
  // Those that know the most go first, so that one which knows little cannot tie two artifacts together.
  for (const { part, identity } of described.sort((a, b) => knowledge(b.identity) - knowledge(a.identity))) {
    const [group, rival] = groups.filter((each) => !differenceOf(each.identity, identity));
    if (group && !rival) {
      group.parts.push(part);
      Object.assign(group.identity, identity);
    } else groups.push({ name: base, base, identity, parts: [part] });
  }
  const started = ({ source }: Part): number => Date.parse(source.report.startedAt);
  for (const group of groups) group.parts.sort((a, b) => started(a) - started(b));
  return groups;
}

function nameApart(groups: Group[]): Group[] {
  const manyPlatforms = new Set(groups.map(({ identity }) => identity.platform)).size > 1;
  return groups.map((group) => {
    const { platform, digest } = group.identity;
    const name = manyPlatforms && platform ? `${group.base}@${platform}` : group.base;
    const rivals = groups.filter(({ identity }) => !differenceOf({ platform }, identity));
    const other = rivals.find((rival) => rival !== group);
    if (!other) return { ...group, name };

    const key = differenceOf(group.identity, other.identity);
    const show = ({ identity, parts }: Group): string =>
      `${(key && identity[key]) || 'none'} in ${parts[0]?.source.name}`;
    const conflict = key
      ? `The reports of ${group.base} differ in ${key}, so they are not merged: ${show(group)}, but ${show(other)}. Run them all on one version, or merge only those that belong together.`
      : `A report of ${group.base} does not say which of its versions or platforms it is for.`;
    const isUnique = digest && rivals.every((rival) => rival === group || rival.identity.digest !== digest);
    const suffix = isUnique ? digest.replace('sha256:', '').slice(0, 12) : groups.indexOf(group) + 1;
    return { ...group, name: `${name}@${suffix}`, conflict };
  });
}

function identityOf(target: TargetReport): Identity {
  const { image, digest, platform, command, facts, faults, selfTest } = target;
  const isUnresolved = !digest && Boolean(image ?? platform);
  // A process has no digest, so all else that tells two builds apart has to agree.
  const artifact: Identity = digest
    ? { digest, command }
    : { digest: '', command, version: facts.Agent, 'PR head': headOf(target) };
  const identity = isUnresolved
    ? { platform }
    : { platform, ...artifact, faults: faults.toSorted().join(', '), kind: selfTest ? 'a self-test' : 'a real agent' };
  return Object.fromEntries(Object.entries(identity).filter(([, value]) => value !== undefined));
}

export function headOf(target: TargetReport | undefined): string | undefined {
  return target?.pullRequests?.[0]?.head;
}

function differenceOf(a: Identity, b: Identity): keyof Identity | undefined {
  const keys = Object.keys(a) as (keyof Identity)[];
  return keys.find((key) => a[key] !== undefined && b[key] !== undefined && a[key] !== b[key]);
}

function knowledge(identity: Identity): number {
  return Object.keys(identity).length;
}
