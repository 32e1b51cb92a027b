// What several targets of a report have in common, so that every output says it once.
import { otherBlockers } from './blockers.ts';
import { urgency } from './causes.ts';
import type { Cause, Report, TargetReport } from './schema.ts';
import { looseProblems } from './verdict.ts';

interface Sighting {
  target: TargetReport;
  cause: Cause;
}

/** One cause with every target that has it, the most urgent first. */
export type SharedCause = [Sighting, ...Sighting[]];

/** `apart` tells sightings of one cause that are to be listed separately. */
export function sharedCauses(
  targets: TargetReport[],
  apart: (cause: Cause) => unknown = () => undefined,
): SharedCause[] {
  const sightings = targets.flatMap((target) => target.causes.map((cause) => ({ target, cause })));
  const groups = new Map<string, SharedCause>();
  for (const sighting of sightings.sort((a, b) => urgency(a.cause) - urgency(b.cause))) {
    const { cause } = sighting;
    const key = JSON.stringify([cause.side, cause.id, ownerOf(sighting), apart(cause)]);
    const group = groups.get(key);
    if (group) group.push(sighting);
    else groups.set(key, [sighting]);
  }
  return [...groups.values()];
}

/** Two agents can fail one check for different reasons. Only a finding's key says that the reason is the same. */
function ownerOf({ target, cause }: Sighting): string | undefined {
  const isKeyed = target.checks.some(({ causeKeys }) => causeKeys?.some(({ key }) => key === cause.id));
  return cause.side === 'agent' && cause.kind === 'failure' && !isKeyed ? target.command : undefined;
}

/** What blocks and is no cause, with the names of the targets that it blocks. The run's own problems have none. */
export function sharedProblems(report: Report): { message: string; targets: string[] }[] {
  const targetsOf = new Map<string, string[]>(looseProblems(report).map(({ message }) => [message, []]));
  for (const target of report.targets) {
    for (const { message } of otherBlockers(target)) {
      targetsOf.set(message, [...(targetsOf.get(message) ?? []), target.name]);
    }
  }
  return [...targetsOf].map(([message, targets]) => ({ message, targets }));
}
