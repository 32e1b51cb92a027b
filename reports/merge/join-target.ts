import { CHANGE_TYPES, type Change } from '../../harness/config/change-types.ts';
import { conclude } from '../conclude.ts';
import { joinFacts } from '../facts.ts';
import { STANDARD_ROWS } from '../rows.ts';
import type { BaselineReport, Problem, Row, TargetReport } from '../schema.ts';
import { passed } from '../verdict.ts';
import { type Group, headOf, type Part } from './group.ts';
import { joinChecks } from './join-checks.ts';

/** These describe the pull request at one moment, so only the latest run's are true. */
const LATEST_FACTS = ['PR', 'PR head', 'Built from'];

/** One target from all the runs on it, with its checklist and verdict worked out afresh. */
export function joinTarget({ name, identity, parts }: Group, problems: Problem[]): TargetReport {
  const targets = parts.map(({ target }) => target);
  const latest = targets.findLast(headOf);
  const pullRequests =
    latest?.pullRequests ??
    unique(targets.flatMap((target) => target.pullRequests ?? []).map(({ name }) => name)).map((name) => ({ name }));
  const facts = joinFacts(targets.map((target) => target.facts));
  for (const label of LATEST_FACTS) if (latest?.facts[label]) facts[label] = latest.facts[label];
  const models = unique(targets.flatMap(({ model }) => model ?? []));
  const baseline = joinBaselines(targets.flatMap((target) => target.baseline ?? []));
  const changes = targets.flatMap(changesOf);
  const versions = targets.flatMap((target) => target.versions ?? []);
  // A run is unready when it could not compare, or could not tell the change types. Another run may have.
  const isAnswered = { 'nothing-compared': baseline?.compared, 'changes-unknown': changes.length };
  const { unready, unreadyKind } = targets.find(({ unreadyKind }) => unreadyKind && !isAnswered[unreadyKind]) ?? {};

  return conclude(
    {
      name,
      selfTest: targets.some(({ selfTest }) => selfTest),
      command: identity.command,
      image: targets.findLast(({ image }) => image)?.image,
      digest: identity.digest || undefined,
      platform: identity.platform,
      versions: versions.length > 0 ? Object.assign({}, ...versions) : undefined,
      blockOn: targets.find(({ blockOn }) => blockOn)?.blockOn,
      model: models.length > 1 ? 'scripted' : models[0],
      discord: targets.every(({ discord }) => discord) ? 'live' : undefined,
      faults: unique(targets.flatMap(({ faults }) => faults)),
      pullRequests: pullRequests.length > 0 ? pullRequests : undefined,
      facts,
      unready,
      unreadyKind,
      rows: unique(targets.flatMap(({ rows }) => rows.map(({ id }) => id))).flatMap((id) => joinRow(id, parts) ?? []),
      checks: joinChecks(parts.map((part) => ({ ...asOf(headOf(latest), part.target), sources: sourcesOf(part) }))),
      baseline,
      sources: parts.flatMap(sourcesOf),
    },
    { changes, problems, isShard: false },
  );
}

/** Stands in for a job that left no report. */
export function missingTarget(name: string, problem: Problem): TargetReport {
  const lists = { basis: [], changes: [], refusedHosts: [], sections: [], transcripts: [] };
  const rows = [...STANDARD_ROWS].map(
    ([id, title]): Row => ({
      id,
      title,
      result: 'not-verified',
      reason: 'There is no report.',
      ran: false,
      named: false,
      known: false,
      ...lists,
    }),
  );
  const findings = { name, selfTest: false, faults: [], facts: {}, rows, checks: [], sources: [] };
  return conclude(findings, { changes: [], problems: [problem], isShard: false });
}

/** That the image was current says nothing once a later run has seen another head. */
function asOf(head: string | undefined, target: TargetReport): TargetReport {
  if (!head || headOf(target) === head) return target;
  const outdated = {
    result: 'not-verified',
    reason: "The pull request's head has moved since the image was checked against it.",
    advice: 'Run the image layer again.',
    skipped: true,
  } as const;
  const checks = target.checks.map((check) =>
    check.id === 'image.pr-head' && passed(check) ? { ...check, ...outdated } : check,
  );
  return { ...target, checks };
}

function joinRow(id: string, parts: Part[]): Row | undefined {
  const all = parts.flatMap(({ source, target }) =>
    target.rows.filter((row) => row.id === id).map((row) => ({ row, source })),
  );
  const ran = all.filter(({ row }) => row.ran);
  const rows = ran.map(({ row }) => row);
  const first = rows[0] ?? all[0]?.row;
  return (
    first && {
      ...first,
      named: all.some(({ row }) => row.named),
      basis: unique(rows.flatMap((row) => row.basis)),
      interim: rows.find((row) => row.interim)?.interim,
      changes: unique(rows.flatMap((row) => row.changes)),
      refusedHosts: unique(rows.flatMap((row) => row.refusedHosts)),
      sections: ran.flatMap(({ row, source }) =>
        row.sections.map((section) =>
          ran.length > 1 ? { ...section, title: `${section.title} (${source.name})` } : section,
        ),
      ),
      traits: rows.find((row) => row.traits)?.traits,
      transcripts: rows.flatMap((row) => row.transcripts),
    }
  );
}

function joinBaselines(all: BaselineReport[]): BaselineReport | undefined {
  if (all.length < 2) return all[0];
  const changes = new Map(all.flatMap((each) => each.changes).map((change) => [change.what, change]));
  return {
    name: unique(all.map(({ name }) => name)).join('; '),
    facts: joinFacts(all.map(({ facts }) => facts)),
    compared: Math.max(...all.map(({ compared }) => compared)),
    notes: unique(all.flatMap(({ notes }) => notes)),
    changes: [...changes.values()],
    transcripts: all.flatMap(({ transcripts }) => transcripts),
  };
}

function sourcesOf({ source: { name, report }, target }: Part): NonNullable<TargetReport['sources']> {
  const layers = target.rows.filter(({ ran }) => ran).map(({ id }) => id);
  return target.sources ?? [{ name, startedAt: report.startedAt, reproduce: report.reproduce, layers }];
}

function changesOf({ checklist = [] }: TargetReport): Change[] {
  return checklist.flatMap(({ id: written, selected, because }) => {
    const id = CHANGE_TYPES.find((known) => known === written);
    return id && selected ? { id, selected, because } : [];
  });
}

function unique<T>(items: T[]): T[] {
  return [...new Set(items)];
}
