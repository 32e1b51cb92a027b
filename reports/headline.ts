// Whether it can ship, in the same words for every output.
import { otherBlockers } from './blockers.ts';
import type { Cause, Report, Row, TargetReport } from './schema.ts';
import { looseProblems, openChecks } from './verdict.ts';
import { count, statusLabel } from './wording.ts';

/** Worst first. */
const LABELS = {
  'no-verdict': 'No verdict',
  blocked: 'Blocked',
  'not-ready': 'Not ready',
  'self-test': 'Self-test passed',
  'ready-in-part': 'Ready in part',
  ready: 'Ready',
};

export interface Headline {
  /** `ready-in-part` is ready for a gate that needs only the layers that ran. */
  state: keyof typeof LABELS;
  label: string;
  /** A sentence or two that say why. It may quote a target, so it is untrusted text. */
  detail: string;
}

export function targetHeadline(report: Pick<Report, 'status' | 'shard' | 'problems'>, target: TargetReport): Headline {
  if (report.status !== 'finished') return noVerdict(report);
  return withGate(stateOf(report, target), [target]);
}

/** Says which gate was used, unless it is the default. A reader must not take old failures that it excuses for none. */
export function gateNote(targets: TargetReport[]): string | undefined {
  const gated = targets.filter(({ blockOn }) => blockOn === 'new');
  if (gated.length === 0) return undefined;
  return gated.some(({ baseline }) => baseline)
    ? 'This gate blocks only on what is new against the baseline.'
    : 'This gate is set to block only on what is new, but with no baseline every failure blocks.';
}

function withGate(plain: Headline, targets: TargetReport[]): Headline {
  return { ...plain, detail: [plain.detail, gateNote(targets)].filter(Boolean).join(' ') };
}

function stateOf(report: Pick<Report, 'shard'>, target: TargetReport): Headline {
  if (target.blockers.length > 0) return headline('blocked', whatBlocks(target));
  if (target.selfTest) return headline('self-test', 'It tests the framework, and says nothing of a real agent.');
  if (!target.ready) return headline('not-ready', `Nothing blocks. ${whyNotReady(report, target)}`);
  const absent = target.rows.filter((row) => !row.ran && row.result !== 'not-applicable');
  const gaps = target.checks.filter(({ excusedBy }) => excusedBy === 'declared-gap').length;
  const sentences = [
    'Nothing blocks.',
    target.causes.length > 0 &&
      `This accepts ${count(target.causes.length, target.blockOn ? 'known or old cause' : 'known cause')}.`,
    gaps > 0 && `Declared gaps leave ${count(gaps, 'check')} not verified.`,
    absent.length > 0 && `Not run: ${titles(absent)}.`,
  ];
  return headline(absent.length + gaps > 0 ? 'ready-in-part' : 'ready', sentences.filter(Boolean).join(' '));
}

/** That of its one target, or else that of the worst, with a count of each kind. */
export function reportHeadline(report: Report): Headline {
  if (report.status !== 'finished' || report.targets.length === 0) return noVerdict(report);
  const all = report.targets.map((target) => targetHeadline(report, target));
  const [loose] = looseProblems(report);
  const [only] = all;
  if (only && all.length === 1 && !loose) return only;
  const states = (Object.keys(LABELS) as Headline['state'][]).flatMap((state) => {
    const number = all.filter((each) => each.state === state).length;
    return number > 0 ? { state, text: `${number} ${LABELS[state].toLowerCase()}` } : [];
  });
  const inPart =
    states[0]?.state === 'ready-in-part' ? ' Nothing blocks, but some layers did not run or have declared gaps.' : '';
  const tally = `Of ${count(all.length, 'target')}: ${states.map(({ text }) => text).join(', ')}.${loose ? '' : inPart}`;
  if (loose) return headline('blocked', `The run itself had a problem. ${tally}`);
  return withGate(headline(report.ok ? (states[0]?.state ?? 'not-ready') : 'blocked', tally), report.targets);
}

/** For a target that nothing blocks. */
export function whyNotReady({ shard }: Pick<Report, 'shard'>, target: TargetReport): string {
  if (shard) return `This is only shard ${shard} of a run.`;
  const interim = target.rows.find((row) => row.interim);
  if (interim) return `${interim.title} is interim: ${interim.interim}`;
  if (target.unready) return target.unready;
  const unmet = target.checklist?.filter((row) => row.blocking) ?? [];
  if (unmet.length > 0) return `The checklist lacks evidence for: ${titles(unmet)}.`;
  return `The layers that ran left ${count(openChecks(target.rows, target.checks).length, 'check')} not verified.`;
}

function headline(state: Headline['state'], detail: string): Headline {
  return { state, label: LABELS[state], detail };
}

function noVerdict({ problems }: Pick<Report, 'problems'>): Headline {
  return headline('no-verdict', problems[0]?.message ?? 'Nothing was verified.');
}

function whatBlocks(target: TargetReport): string {
  const blocking = target.causes.filter((cause) => cause.blocking);
  const others = otherBlockers(target);
  const excused = target.causes.length - blocking.length;
  const sentences = [
    blocking.length > 0 && `${count(blocking.length, 'blocking cause')}${byStatus(blocking, target)}`,
    others.length === 1 && others[0]?.message,
    others.length > 1 && `The run or its evidence has ${others.length} problems.`,
    excused > 0 && `${excused === 1 ? '1 other cause does' : `${excused} other causes do`} not block.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function byStatus(causes: Cause[], { baseline }: TargetReport): string {
  if (!baseline) return `. With no baseline, nothing says whether ${causes.length === 1 ? 'it is' : 'they are'} new.`;
  const labels = causes.map((cause) => statusLabel(cause).toLowerCase());
  return `: ${[...new Set(labels)].map((label) => `${labels.filter((each) => each === label).length} ${label}`).join(', ')}.`;
}

function titles(rows: Pick<Row, 'title'>[]): string {
  return rows.map((row) => row.title).join(', ');
}
