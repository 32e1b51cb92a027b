// What report.html opens on. It is worked out here, so that the page says what every other output says.

import { otherBlockers } from '../blockers.ts';
import { checksOf, urgency } from '../causes.ts';
import { reportHeadline, targetHeadline } from '../headline.ts';
import type { Report, TargetReport } from '../schema.ts';
import { sharedCauses, sharedProblems } from '../shared-causes.ts';
import { baselineSummary, statusLabel, title } from '../wording.ts';
import type { CauseLine, Summary } from './html-summary-types.ts';

export function summaryOf(report: Report): Summary {
  return {
    title: title(report),
    headline: reportHeadline(report),
    causes: causeLines(report.targets),
    problems: sharedProblems(report),
    targets: report.targets.map((target) => ({
      headline: targetHeadline(report, target),
      causes: causeLines([target]),
      problems: otherBlockers(target).map(({ message }) => message),
      comparison: target.baseline && baselineSummary(target),
    })),
  };
}

function causeLines(targets: TargetReport[]): CauseLine[] {
  return sharedCauses(targets, urgency).map((sightings) => {
    const [{ target: first, cause }] = sightings;
    const { id, summary, side, status, blocking, advice } = cause;
    return {
      ...{ id, summary, side, status, blocking, advice, statusLabel: statusLabel(cause) },
      quotes: sightings.some((each) => each.cause.summary !== summary) ? first.name : undefined,
      seen: sightings.map(({ target, cause }) => ({
        target: target.name,
        checks: checksOf(cause, target).map(({ layer, id }) => ({ layer, id })),
        unverified: cause.unverified.length,
        intermittent: cause.intermittent,
      })),
    };
  });
}
