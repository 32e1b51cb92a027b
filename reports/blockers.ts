import { checksOf } from './causes.ts';
import { repeatText } from './check-text.mjs';
import type { Blocker, Cause, Check, Problem, Row, TargetReport } from './schema.ts';
import { isLostCoverage, passed, rootCause } from './verdict.ts';
import { count } from './wording.ts';

type Results = Pick<TargetReport, 'rows' | 'checks' | 'causes'>;

/** Everything that makes the exit code non-zero for one target, each cause once. */
export function blockersOf(results: Results, problems: Problem[]): Blocker[] {
  const { rows, checks, causes } = results;
  const empty = rows.filter(
    (row) => row.named && row.result !== 'not-applicable' && !checks.some(({ layer }) => layer === row.id),
  );
  const blockers: Blocker[] = [
    ...problems.map(({ message }): Blocker => ({ kind: 'problem', message })),
    ...causes.filter(({ blocking }) => blocking).map((cause) => blockerFor(cause, results)),
    ...empty.map(
      ({ title, reason }): Blocker => ({
        kind: 'not-verified',
        message: `${title} was asked for, but it is not verified. ${reason}`,
      }),
    ),
  ];
  if (blockers.length > 0 || checks.some(passed)) return blockers;
  return [{ kind: 'nothing-verified', message: ['Nothing was verified.', ...whyNothing(rows, checks)].join(' ') }];
}

/** What blocks and is no cause, such as a run that broke off or a change type that lacks evidence. */
export function otherBlockers({ blockers }: Pick<TargetReport, 'blockers'>): Blocker[] {
  return blockers.filter(({ kind, cause }) => !cause && kind !== 'failure');
}

function blockerFor(cause: Cause, results: Results): Blocker {
  const { id, kind } = cause;
  const shown = checksOf(cause, results).filter(({ blocking }) => blocking);
  const byRow = results.rows.flatMap((row) => {
    const some = shown.filter(({ layer }) => layer === row.id);
    return some.length > 0 ? { row, some } : [];
  });
  if (kind === 'not-verified') {
    return {
      kind,
      cause: id,
      message: byRow.map(({ row, some }) => whyUnverified(row, some, results.checks)).join(' '),
    };
  }
  const intermittent = shown.find((check) => check.intermittent);
  const words = [
    ...byRow.map(({ row, some }) => `${some.map((check) => `\`${check.id}\``).join(', ')} failed in ${row.title}.`),
    (shown.length > 1 || shown.some(({ causes = [] }) => causes.length > 1)) && cause.summary,
    shown.some(({ baseline }) => baseline?.kind === 'regression') && 'It is a regression: the baseline passed.',
    intermittent && repeatText(intermittent),
  ];
  return { kind, cause: id, message: words.filter(Boolean).join(' ') };
}

function whyUnverified({ id, title, named }: Row, unverified: Check[], all: Check[]): string {
  const some = `${count(unverified.length, 'check')} of ${all.filter(({ layer }) => layer === id).length}`;
  const roots = unverified.map((check) => rootCause(check, all));
  const lost = unverified.filter(isLostCoverage).length;
  if (roots.some(({ trouble }) => trouble)) {
    return `${title} lost ${some} to trouble in a setting, the engine, the harness or the image.`;
  }
  if (lost > 0) return `${title} lost coverage: it could not verify ${count(lost, 'check')} that the baseline did.`;
  const gap = roots.find(({ noTurn, gap }) => noTurn && !gap?.declared)?.gap;
  if (gap && !named) {
    return `In ${title} the target never completed a turn, so ${some} could not be verified. Its checks say why. Only if it can have no ${gap.kind} here, declare that with \`cannotCover: ['${gap.kind}']\`.`;
  }
  return `${title} was asked for, but ${some} could not be verified.`;
}

/** Says why a row that was asked for, or else the first that ran, had nothing to judge. */
function whyNothing(rows: Row[], checks: Check[]): string[] {
  if (checks.some(({ result }) => result === 'fail'))
    return ['The checks that ran have only failures that are excused.'];
  const row = rows.find(({ named }) => named) ?? rows.find(({ ran }) => ran);
  if (row?.result !== 'not-applicable') return [];
  const reason = checks.find((check) => check.layer === row.id)?.reason ?? row.reason;
  return [`${row.title} does not apply. ${reason}`];
}
