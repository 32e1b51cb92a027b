import type { CheckRecord } from '../harness/evidence/records.ts';
import type { Cause, Difference, Report, Row, TargetReport } from './schema.ts';

const RESULTS: Record<Row['result'], string> = {
  pass: 'Pass',
  fail: 'Fail',
  'not-verified': 'Not verified',
  'not-applicable': 'Not applicable',
};

export function resultLabel(row: Pick<Row, 'result' | 'known' | 'interim'>): string {
  if (row.result === 'pass' && row.interim) return 'Pass (interim)';
  return RESULTS[row.result] + (row.known ? ' (known)' : '');
}

/** A cause is called new only where a baseline shows that it is. */
export function statusLabel({ status, compared }: Pick<Cause, 'status' | 'compared'>): string {
  return { new: compared ? 'New' : 'Not compared', 'already-broken': 'Already broken', known: 'Known' }[status];
}

export function title(report: Report): string {
  return report.selfTest ? 'Canary report (self-test)' : 'Canary report';
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** Such as "1 failed, 40 passed, 2 not verified". */
export function tally(checks: CheckRecord[]): string {
  const where = (result: CheckRecord['result']): CheckRecord[] => checks.filter((check) => check.result === result);
  const known = where('fail').filter((check) => check.known?.length).length;
  const parts = [
    `${where('fail').length - known} failed`,
    count(known, 'known failure'),
    `${where('pass').length} passed`,
    count(where('warn').length, 'warning'),
    `${where('not-verified').length} not verified`,
    `${where('not-applicable').length} not applicable`,
  ];
  return parts.filter((part) => !part.startsWith('0 ')).join(', ') || 'no results';
}

/** In the order in which they are shown. */
export const DIFFERENCES: Difference['kind'][] = ['regression', 'fix', 'already-broken', 'changed'];

/** Such as "Of 80 checks compared: 1 regression, 2 fixes, 0 already broken." */
export function baselineSummary({ baseline, checks }: TargetReport): string {
  const [regressions = 0, fixes, broken] = DIFFERENCES.map(
    (kind) => checks.filter((check) => check.baseline?.kind === kind).length,
  );
  const lost = checks.filter(
    (check) => check.result === 'not-verified' && check.baseline?.kind === 'regression',
  ).length;
  const differing = checks.filter(
    (check) => check.baseline?.kind === 'already-broken' && check.baseline.differs,
  ).length;
  const compared = (baseline?.compared ?? 0) + lost;
  if (!compared) return 'No check was compared.';
  const parts = [
    count(regressions - lost, 'regression'),
    ...(lost > 0 ? [`lost coverage of ${count(lost, 'check')}`] : []),
    `${fixes} ${fixes === 1 ? 'fix' : 'fixes'}`,
    `${broken} already broken${differing > 0 ? ` (${differing} in a new way)` : ''}`,
  ];
  return `Of ${count(compared, 'check')} compared: ${parts.join(', ')}.`;
}
