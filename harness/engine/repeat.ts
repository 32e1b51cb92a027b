// A difference from the baseline may be chance. Before it is reported, its scenarios are run again on both sides.
import type { Target } from '../config/target.ts';
import type { CheckRecord, RepeatMeta } from '../evidence/records.ts';
import { type Check, evaluate, type Suite } from './check.ts';
import type { LayerRun } from './layer-run.ts';
import type { AnyScenario } from './scenario.ts';

const MAX_REPEATS = 2;

/** One layer on one target, after its first run. */
export interface FirstRun {
  target: Target;
  run: LayerRun;
  records: Map<string, CheckRecord>;
}

/** Without `baseline`, the baseline is an earlier report, and only the candidate's failures can be run again. */
export async function repeatDifferences(
  suite: Suite,
  candidate: FirstRun,
  baseline: FirstRun | undefined,
): Promise<RepeatMeta[]> {
  const differing = [...candidate.records].flatMap(([id, record]) => {
    const failure = baseline
      ? onlyFailure(record, baseline.records.get(id))
      : failed(record) && !record.known && record;
    return failure ? [{ id, failure }] : [];
  });
  const sides = [candidate, ...(baseline ? [baseline] : [])].map((first) => ({
    ...first,
    attempts: new Map(differing.map(({ id }) => [id, [first.records.get(id) as CheckRecord]])),
    transcripts: [] as string[],
  }));

  for (let repeat = 1; repeat <= MAX_REPEATS; repeat++) {
    // Once both sides have failed, no further run can make it a regression or a fix.
    const open = differing.filter(
      ({ id }) => !baseline || !sides.every(({ attempts }) => attempts.get(id)?.some(failed)),
    );
    if (open.length === 0) break;
    for (const side of sides) {
      const run = side.run.again(repeat);
      const evaluating = open.map(async ({ id, failure }) => {
        const scenarios = citedScenarios(failure, suite.scenarios, sides);
        side.attempts.get(id)?.push(await evaluate(run, scenarios, id, suite.checks[id] as Check, suite.checks));
      });
      await Promise.allSettled(evaluating);
      side.transcripts.push(...(await run.close()).transcripts);
      await Promise.all(evaluating);
    }
  }
  return sides.map(({ target, run, attempts, transcripts }) => ({
    target: target.name,
    layer: run.layerId,
    records: [...attempts.values()].map(combine),
    transcripts,
  }));
}

function failed({ result }: CheckRecord): boolean {
  return result === 'fail';
}

function passed({ result }: CheckRecord): boolean {
  return result === 'pass' || result === 'warn';
}

/** The one of the two that failed, if the other passed. */
function onlyFailure(one: CheckRecord, other: CheckRecord | undefined): CheckRecord | undefined {
  const both = other ? [one, other] : [];
  return both.some(passed) ? both.find(failed) : undefined;
}

/** A check on all the traffic of a layer needs again only the scenarios in which it saw the failure. */
function citedScenarios(
  { evidence }: CheckRecord,
  all: readonly AnyScenario[],
  sides: FirstRun[],
): readonly AnyScenario[] {
  const files = new Set(evidence.map(({ transcript }) => transcript));
  const cited = all.filter((scenario) =>
    sides.some(({ run }) => [false, true].some((isReplay) => files.has(run.transcriptFile(scenario, isReplay)))),
  );
  return cited.length > 0 ? cited : all;
}

/** A pass never outvotes a failure, and a known failure never one that is not known. */
function combine(attempts: CheckRecord[]): CheckRecord {
  const failures = attempts.filter(failed);
  const passes = attempts.filter(passed);
  const record = failures.find(({ known }) => !known) ?? failures[0] ?? (attempts[0] as CheckRecord);
  return {
    ...record,
    runs: { failed: failures.length, passed: passes.length },
    ...(failures.length > 0 && passes.length > 0 && { intermittent: true }),
  };
}
