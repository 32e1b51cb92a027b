import type { KnownFailure } from '../../harness/config/target.ts';
import type { BaselineReport, Row, TargetReport } from '../schema.ts';
import { type Evaluated, hasVerdict, modelsOf } from '../verdict.ts';
import { count } from '../wording.ts';
import { changesBetween } from './changes.ts';
import { markDifference, withOneFailureEach } from './differences.ts';
import { markLostCoverage } from './lost-coverage.ts';
import { excuseIfOld } from './only-new.ts';

/** One side of a comparison. */
export type Side = Pick<TargetReport, 'facts' | 'rows' | 'model' | 'discord'> & { checks: Evaluated[] };

/** The baseline's results, or why there are none. */
export type Baseline = { name: string; side: Side } | { name: string; side?: undefined; why: string };

/** `layers` are the ids of those that mean the same on a baseline. `onlyNew` is set under `blockOn: 'new'`. */
export function compare(
  candidate: Side,
  baseline: Baseline,
  layers: string[],
  accepted: KnownFailure[],
  onlyNew?: { root: string | undefined },
): { checks: Evaluated[]; baseline: BaselineReport } {
  const { name, side } = baseline;
  if (!side) {
    const nothing = { name, facts: {}, compared: 0, notes: [baseline.why], changes: [], transcripts: [] };
    return { checks: candidate.checks, baseline: nothing };
  }

  const notes: string[] = [];
  const before = new Map<Evaluated, Evaluated>();
  const rows = candidate.rows.filter(({ id, ran }) => ran && layers.includes(id));
  for (const row of rows) {
    const { pairs, notes: own } = pairUp(row, candidate, side);
    for (const [check, old] of pairs) before.set(check, old);
    notes.push(...own.map((note) => `${row.title}: ${note}`));
  }
  const olds = candidate.checks.map((check) => before.get(check));
  const marked = withOneFailureEach(
    candidate.checks.map((check, index) => (olds[index] ? markDifference(check, olds[index], accepted) : check)),
  ).map((check, index, all) => (onlyNew && olds[index] ? excuseIfOld(check, olds[index], all, onlyNew.root) : check));
  return {
    checks: marked.map((check, index) =>
      olds[index] ? markLostCoverage(check, olds[index], marked, accepted) : check,
    ),
    baseline: {
      name,
      facts: side.facts,
      compared: [...before].filter((pair) => pair.every(hasVerdict)).length,
      notes,
      changes: changesBetween(side, { facts: candidate.facts, rows }),
      transcripts: side.rows.flatMap((row) => row.transcripts),
    },
  };
}

/** Only like is compared with like: a live provider or a real Discord can fail what a fake one passes. */
function pairUp(row: Row, candidate: Side, baseline: Side): { pairs: [Evaluated, Evaluated][]; notes: string[] } {
  const own = candidate.checks.filter(({ layer }) => layer === row.id);
  const unlike = (note: string): { pairs: []; notes: string[] } => ({
    pairs: [],
    notes: own.some(hasVerdict) ? [note] : [],
  });
  if (!baseline.rows.some(({ id, ran }) => id === row.id && ran)) return unlike('it did not run on the baseline.');
  if (row.id === 'discord' && candidate.discord !== baseline.discord) {
    return unlike('one side had the fake Discord, and the other a live one.');
  }
  const earlier = baseline.checks.filter(({ layer }) => layer === row.id);
  const alike = earlier.filter((check) => modelsOf(check, baseline).includes(candidate.model ?? 'scripted'));
  if (earlier.length > 0 && alike.length === 0)
    return unlike('one side had the scripted model, and the other a live one.');

  const byId = new Map(alike.map((check) => [check.id, check]));
  const pairs = own.flatMap((check): [Evaluated, Evaluated][] => {
    const old = byId.get(check.id);
    return old ? [[check, old]] : [];
  });
  const unseen = own.filter(
    (check) => hasVerdict(check) && (byId.get(check.id)?.result ?? 'not-verified') === 'not-verified',
  );
  const why = unseen.map(({ id }) => byId.get(id)).find(Boolean)?.reason ?? '';
  const note = `the baseline has no result for ${count(unseen.length, 'check')}. ${why}`.trim();
  return { pairs, notes: unseen.length > 0 ? [note] : [] };
}
