import { relative } from 'node:path';
import { matchVersions } from '../../harness/base/versions.ts';
import type { Target } from '../../harness/config/target.ts';
import type { Redactor } from '../../harness/evidence/redactor.ts';
import type { Findings } from '../conclude.ts';
import type { Run } from '../run.ts';
import type { Problem } from '../schema.ts';
import { hasVerdict } from '../verdict.ts';
import { type Baseline, compare } from './compare.ts';
import { findEarlier } from './earlier-reports.ts';

const NOTHING_COMPARED = {
  unready: 'No check could be compared with the baseline.',
  unreadyKind: 'nothing-compared',
} as const;

/** Compares a target with its baseline, if it has one. `gather` gives the results of a baseline that ran beside it. */
export function withBaseline(
  run: Run,
  candidate: Findings,
  redactor: Redactor,
  gather: (name: string) => Findings,
): { findings: Findings; problems: Problem[] } {
  const targets = run.plan?.targets.filter(({ baselineOf }) => !baselineOf) ?? [];
  const planned = targets.find(({ name }) => name === candidate.name);
  if (!planned?.baseline) return { findings: candidate, problems: [] };
  const { target, report = '', notCompared } = planned.baseline;

  const name = redactor.text(target ? nameOf(target) : relative(run.plan?.root ?? '', report));
  const unavailable = target?.image?.problem && redactor.text(target.image.problem);
  const why = unavailable ?? notCompared;
  const side = (): Baseline => {
    if (!target) return findEarlier(name, run.earlier?.get(report), candidate, targets.length === 1);
    return why ? { name, why } : { name, side: gather(target.name) };
  };
  const layers = run.layers.filter(({ comparable }) => comparable !== false).map(({ id }) => id);
  const accepted = planned.knownFailures.filter(
    ({ versions }) => matchVersions(planned.versions, versions).outside.length === 0,
  );
  const { checks, baseline } = compare(
    candidate,
    side(),
    layers,
    accepted,
    planned.blockOn && { root: run.plan?.root },
  );

  const wasDue = !notCompared && candidate.checks.some((check) => layers.includes(check.layer) && hasVerdict(check));
  const unready = wasDue && !baseline.compared && NOTHING_COMPARED;
  // A baseline that fails is a finding about the baseline. One that cannot be had is a mistake in this run.
  const hint = /[:@]/.test(name) ? '' : ` "${name}" was taken for an image. For a report, check the path.`;
  const problem = wasDue &&
    unavailable && { message: `The baseline is not available. ${unavailable}${hint}`, target: planned.name };
  return { findings: { ...candidate, checks, baseline, ...unready }, problems: problem ? [problem] : [] };
}

function nameOf({ image, commandLine, faults }: Target): string {
  return (image?.reference ?? commandLine) + (faults.length > 0 ? ` (faults: ${faults.join(', ')})` : '');
}
