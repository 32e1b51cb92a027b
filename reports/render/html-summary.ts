// What report.html opens on. It is worked out here, so that the page says what every other output says.

import { otherBlockers } from '../blockers.ts';
import { checksOf, urgency } from '../causes.ts';
import { reportHeadline, targetHeadline } from '../headline.ts';
import type { Report, TargetReport } from '../schema.ts';
import { looseProblems } from '../verdict.ts';
import { baselineSummary, statusLabel, title } from '../wording.ts';
import type { CauseLine, Summary } from './html-summary-types.ts';

export function summaryOf(report: Report): Summary {
  const problems = new Map<string, string[]>(looseProblems(report).map(({ message }) => [message, []]));
  for (const target of report.targets) {
    for (const { message } of otherBlockers(target))
      problems.set(message, [...(problems.get(message) ?? []), target.name]);
  }
  return {
    title: title(report),
    headline: reportHeadline(report),
    causes: causeLines(report.targets),
    problems: [...problems].map(([message, targets]) => ({ message, targets })),
    targets: report.targets.map((target) => ({
      headline: targetHeadline(report, target),
      causes: causeLines([target]),
      problems: otherBlockers(target).map(({ message }) => message),
      comparison: target.baseline && baselineSummary(target),
    })),
  };
}

function causeLines(targets: TargetReport[]): CauseLine[] {
  const all = targets.flatMap((target) => target.causes.map((cause) => ({ target, cause })));
  const lines = new Map<string, CauseLine>();
  for (const { target, cause } of all.sort((a, b) => urgency(a.cause) - urgency(b.cause))) {
    const { id, summary, side, status, blocking, advice, unverified, intermittent } = cause;
    const key = JSON.stringify([id, side, urgency(cause)]);
    const line = lines.get(key) ?? {
      id,
      summary,
      side,
      status,
      blocking,
      advice,
      statusLabel: statusLabel(cause),
      seen: [],
    };
    lines.set(key, line);
    if (summary !== line.summary) line.quotes = line.seen[0]?.target;
    const checks = checksOf(cause, target).map((check) => ({ layer: check.layer, id: check.id }));
    line.seen.push({ target: target.name, checks, unverified: unverified.length, intermittent });
  }
  return [...lines.values()];
}
