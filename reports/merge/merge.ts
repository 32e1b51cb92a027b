import { normalisePlatform, satisfiesPlatform } from '../../harness/base/image-reference.ts';
import type { Problem, Report, TargetReport } from '../schema.ts';
import { SCHEMA_VERSION } from '../schema-version.ts';
import { looseProblems } from '../verdict.ts';
import { type Group, groupParts } from './group.ts';
import { joinTarget, missingTarget } from './join-target.ts';
import type { Source } from './sources.ts';

/**
 * `unread` says which inputs gave no report. `expected` are the targets that must be there, each as `name` or
 * `name@platform`.
 */
export function mergeReports(sources: Source[], unread: Problem[], expected: string[]): Report {
  const groups = groupParts(sources.flatMap((source) => source.report.targets.map((target) => ({ source, target }))));
  const loose = [
    ...unread,
    ...sources.flatMap(({ name, report }) =>
      looseProblems(report).map(({ message }) => ({ message: `${name}: ${message}` })),
    ),
  ];
  const absent = missingOf(expected, groups);
  // A job that left no target can only have been for the one that there is.
  const shared = groups.length + absent.length === 1 ? loose : [];

  const problems: Problem[] = [...loose];
  const targets: TargetReport[] = [];
  for (const group of groups) {
    const own = problemsOf(group).map((message) => ({ message, target: group.name }));
    problems.push(...own);
    targets.push(joinTarget(group, [...shared, ...own]));
  }
  for (const name of absent) {
    const problem = {
      message: `There is no report for ${name}. Its job did not run, or ended before it wrote one.`,
      target: name,
    };
    problems.push(problem);
    targets.push(missingTarget(name, problem));
  }

  const starts = sources.map(({ report }) => Date.parse(report.startedAt));
  const startedAt = starts.length > 0 ? Math.min(...starts) : Date.now();
  const endedAt = Math.max(startedAt, ...sources.map(({ report }) => Date.parse(report.startedAt) + report.durationMs));
  const ok = targets.length > 0 && !problems.length && targets.every(({ blockers }) => !blockers.length);
  return {
    schemaVersion: SCHEMA_VERSION,
    status: 'finished',
    ok,
    ready: ok && targets.every(({ ready }) => ready),
    selfTest: groups.length > 0 && targets.slice(0, groups.length).every(({ selfTest }) => selfTest),
    startedAt: new Date(startedAt).toISOString(),
    durationMs: endedAt - startedAt,
    problems,
    targets,
  };
}

/** What went wrong in a run still blocks, even where another run has filled in its checks. */
function problemsOf({ parts, conflict }: Group): string[] {
  const carried = parts.flatMap(({ source, target }) =>
    target.blockers.filter(({ kind }) => kind === 'problem').map(({ message }) => `${source.name}: ${message}`),
  );
  const shards = new Set(parts.flatMap(({ source }) => source.report.shard ?? []));
  const totals = new Set([...shards].map((shard) => shard.split('/')[1]));
  const incomplete = [...totals].flatMap((total) => {
    const present = [...shards].filter((shard) => shard.endsWith(`/${total}`));
    return present.length === Number(total) ? [] : `Some shards are missing. These are here: ${present.join(', ')}.`;
  });
  return [...(conflict ? [conflict] : []), ...carried, ...incomplete];
}

function missingOf(expected: string[], groups: Group[]): string[] {
  const platforms = new Map<string, string[]>();
  for (const { base, identity } of groups) {
    platforms.set(base.toLowerCase(), [...(platforms.get(base.toLowerCase()) ?? []), identity.platform ?? '']);
  }
  return [...new Set(expected)].filter((entry) => {
    const [name = '', platform] = entry.toLowerCase().split('@');
    return !platforms.get(name)?.some((each) => !platform || satisfiesPlatform(each, normalisePlatform(platform)));
  });
}
