// Groups a target's checks into causes: what a maintainer would file as one bug. Only typed fields decide, never text.
import type { CauseKeyRecord } from '../harness/evidence/records.ts';
import type { Cause, Check, Row, TargetReport } from './schema.ts';
import { isLostCoverage, rootCause } from './verdict.ts';

/** One bug, as one check shows it. */
interface Symptom extends CauseKeyRecord {
  id: string;
  check: Check;
  blocking: boolean;
  /** Another failure explains it, and tells the cause better. */
  indirect?: boolean;
  /** Whether the baseline had the same bug. Undefined when it cannot tell. */
  onBaseline: boolean | undefined;
}

/** The causes, most urgent first, and the checks with the ids of theirs. Every check that blocks has one. */
export function findCauses(rows: Row[], all: Check[]): Pick<TargetReport, 'causes' | 'checks'> {
  const idsOf = new Map<Check, string[]>();
  const groups = new Map<string, [Symptom, ...Symptom[]]>();
  for (const symptom of joinExplained(all.flatMap((check) => symptomsOf(check, all)))) {
    const group = groups.get(symptom.id);
    if (group) group.push(symptom);
    else groups.set(symptom.id, [symptom]);
    idsOf.set(symptom.check, unique([...(idsOf.get(symptom.check) ?? []), symptom.id]));
  }

  const heldUp = new Map<string, string[]>();
  for (const check of all.filter((each) => each.result === 'not-verified' && !idsOf.has(each))) {
    const named = check.causeKeys?.flatMap(({ key }) => (key && groups.has(key) ? key : []));
    const [id] = named?.length ? named : (idsOf.get(rootCause(check, all)) ?? []);
    if (!id) continue;
    idsOf.set(check, [id]);
    heldUp.set(id, [...(heldUp.get(id) ?? []), check.id]);
  }

  const leftOutLast = [...groups].sort(
    ([, [a]], [, [b]]) => Number(a.check.skipped ?? 0) - Number(b.check.skipped ?? 0),
  );
  const causes = leftOutLast.map(([id, symptoms]) => toCause(symptoms, heldUp.get(id) ?? [], rows));
  return {
    causes: causes.sort((a, b) => urgency(a) - urgency(b)),
    checks: all.map((check) => ({ ...check, causes: idsOf.get(check) })),
  };
}

/** The checks that show a cause, without those that it only kept from running. */
export function checksOf(cause: Cause, { checks }: Pick<TargetReport, 'checks'>): Check[] {
  return checks.filter(({ id, causes }) => causes?.includes(cause.id) && cause.checks.includes(id));
}

/** Lower comes first: regressions, then what may be new, what was already broken, and what is known. */
export function urgency({ status, compared, blocking, kind }: Cause): number {
  const rank = { new: compared ? 0 : 1, 'already-broken': 2, known: 3 }[status];
  return rank * 4 + Number(!blocking) * 2 + Number(kind !== 'failure');
}

/** Moves each symptom that another failure explains to that one's cause. */
function joinExplained(all: Symptom[]): Symptom[] {
  const failures = all.filter(({ check }) => check.result === 'fail');
  const follow = (symptom: Symptom, visited: Symptom[]): string => {
    const [next] = (symptom.explainedBy ?? []).flatMap((name) =>
      failures.filter((other) => (other.key === name || other.check.id === name) && canExplain(other, symptom)),
    );
    if (!next) return symptom.id;
    // Failures that explain each other are one cause, whichever is asked first.
    if (visited.includes(next))
      return (
        visited
          .slice(visited.indexOf(next))
          .map(({ id }) => id)
          .sort()[0] ?? symptom.id
      );
    return follow(next, [...visited, next]);
  };
  return all.map((symptom) => {
    const id = follow(symptom, [symptom]);
    return { ...symptom, id, indirect: id !== symptom.id };
  });
}

/** A bug that the baseline had while this check passed there is not enough to make it fail. */
function canExplain(failure: Symptom, symptom: Symptom): boolean {
  return failure.check !== symptom.check && !(failure.onBaseline && symptom.onBaseline === false);
}

function symptomsOf(check: Check, all: Check[]): Symptom[] {
  if (check.result === 'fail') {
    const keys = check.causeKeys ?? [{ summary: check.reason }];
    return keys.map((each) => ({
      ...each,
      id: each.key ?? `${check.layer}:${check.id}`,
      check,
      blocking: check.blocking && !(each.known && check.baseline?.kind !== 'regression'),
      onBaseline: wasOnBaseline(check, each.key),
    }));
  }
  const root = rootCause(check, all);
  const isLost = isLostCoverage(check);
  if (!isLost && (!check.blocking || root.result === 'fail')) return [];
  const obstacle = obstacleOf(check, root);
  const summary = isLost ? `Lost coverage of ${check.id}: ${obstacle.summary}` : obstacle.summary;
  return [{ ...obstacle, summary, check, blocking: check.blocking, onBaseline: isLost ? false : undefined }];
}

/** What kept a check from a verdict, where no failure accounts for it. */
function obstacleOf(check: Check, root: Check): CauseKeyRecord & { id: string } {
  const [named] = root.result === 'fail' ? [] : (root.causeKeys ?? []);
  if (named?.key) return { ...named, id: named.key };
  const { reason: summary, advice } = root.result === 'fail' ? check : root;
  if (root.noTurn && root.gap) return { id: `no-turn:${root.gap.kind}`, side: 'agent', summary, advice };
  if (root.trouble) return { id: `${check.layer}:trouble`, side: 'runtime', summary, advice };
  const kind = root.skipped ? 'left-out' : 'not-verified';
  const id = `${check.layer}:${isLostCoverage(check) ? 'lost-coverage' : kind}`;
  // A check that was left out says nothing of the target.
  return root.skipped ? { id, side: 'runtime', summary, advice } : { id, summary, advice };
}

function wasOnBaseline({ baseline, causeKeys }: Check, key: string = ''): boolean | undefined {
  if (baseline?.kind === 'regression') return false;
  if (baseline?.kind !== 'already-broken') return undefined;
  if (baseline.differs && !causeKeys?.some((each) => baseline.keys?.includes(each.key ?? '') === false)) return false;
  // A report of the first release has no keys, so it cannot show that this is another bug.
  return baseline.keys?.includes(key) ?? true;
}

function toCause(all: [Symptom, ...Symptom[]], heldUp: string[], rows: Row[]): Cause {
  const failures = all.filter(({ check }) => check.result === 'fail');
  const shown = failures.length > 0 ? failures : all;
  const blocking = all.filter((symptom) => symptom.blocking);
  const direct = shown.filter(({ indirect }) => !indirect);
  const { id, summary, side, advice, check } = direct.find(({ explainedBy }) => !explainedBy) ?? direct[0] ?? all[0];
  const isNew = blocking.some(({ onBaseline }) => onBaseline === false) || !all.some(({ onBaseline }) => onBaseline);
  const excusedAs = all.some(({ check }) => check.excusedBy === 'already-broken') ? 'already-broken' : 'known';
  return {
    id,
    kind: failures.length > 0 ? 'failure' : 'not-verified',
    summary,
    side: side ?? rows.find((row) => row.id === check.layer)?.side ?? 'agent',
    status: blocking.length === 0 ? excusedAs : isNew ? 'new' : 'already-broken',
    compared: all.some(({ onBaseline }) => onBaseline !== undefined),
    intermittent: shown.every((symptom) => symptom.check.intermittent) || undefined,
    checks: unique(shown.map((symptom) => symptom.check.id)),
    unverified: [...all.filter((symptom) => !shown.includes(symptom)).map((symptom) => symptom.check.id), ...heldUp],
    blocking: blocking.length > 0,
    advice: advice ?? check.advice,
  };
}

function unique(ids: string[]): string[] {
  return [...new Set(ids)];
}
