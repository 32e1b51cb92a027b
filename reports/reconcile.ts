// A record counts only where Vitest's own view of the test, and of everything around it, agrees.

import { skipReason } from '../harness/engine/layer.ts';
import type { CheckRecord, LayerRecord, Result } from '../harness/evidence/records.ts';
import type { RowSpec } from './rows.ts';
import { concerns, type Run, type SeenTest } from './run.ts';
import type { Problem } from './schema.ts';
import type { Evaluated } from './verdict.ts';

export interface LayerResult {
  checks: Evaluated[];
  record?: LayerRecord;
  /** Why the layer was not part of the run, for this target. */
  notRun?: string;
  /** The layer is for another kind of target. */
  unfit?: boolean;
  /** Found here, beyond the run's own. */
  problems: Problem[];
}

type Cause = Pick<Evaluated, 'reason' | 'advice' | 'skipped'>;

const WORST_FIRST: Result[] = ['fail', 'not-verified', 'warn', 'pass', 'not-applicable'];
const FIX_THE_RUN = 'Fix this, and run again.';

export function reconcile(run: Run, target: string, { id: layer, layer: definition }: RowSpec): LayerResult {
  const mine = (meta: { target: string; layer: string }): boolean => meta.target === target && meta.layer === layer;
  const tests = run.tests.filter(mine);
  const record = run.suites.filter(mine).find((suite) => suite.record)?.record;
  const problems: Problem[] = [];

  const planned = run.plan?.targets.find(({ name }) => name === target);
  const unfit = planned && skipReason(definition ?? {}, planned);
  if (unfit) return { checks: [], notRun: unfit, unfit: true, problems };

  const trouble = run.problems.find((problem) => concerns(problem, target, layer))?.message;
  let doubt = trouble;
  if (!doubt && !record && tests.some((test) => test.record && test.state === 'passed')) {
    doubt = `The ${layer} layer did not report its end, so its cleanup is unverified.`;
    problems.push({ message: doubt, target, layer });
  }
  const notRun = tests.length ? undefined : whyNotRun(run, layer, definition !== undefined, trouble);
  const unseen: Cause =
    (notRun && { ...notRun, skipped: true }) ??
    (trouble
      ? { reason: trouble, advice: FIX_THE_RUN }
      : {
          reason: `This part of the ${layer} layer was skipped or filtered out.`,
          advice: 'Run the whole layer, with no -t filter, .skip or .only.',
          skipped: true,
        });

  const evaluate = (test: SeenTest): CheckRecord => {
    const seen = test.record && { ...test.record, id: test.id, layer };
    const unverified = (cause: Cause): CheckRecord => notVerified(test.id, layer, cause, seen);
    // A known failure is a skipped test. One that Vitest failed went wrong in some other way too.
    if (seen?.result === 'fail') return test.state === 'failed' ? { ...seen, known: undefined } : seen;
    if (test.state === 'failed' || test.flaky) {
      const what = test.flaky ? 'passed only on a retry' : 'broke before it reached a verdict on the target';
      const error = test.message ?? 'no message';
      problems.push({ message: `The check ${test.id} ${what}: ${error}`, target, layer });
      return unverified({ reason: `It ${what}: ${error}`, advice: FIX_THE_RUN });
    }
    if (!seen) {
      if (test.state === 'passed') return unverified({ reason: 'Its test passed, but recorded no result.' });
      return unverified(test.message && !trouble ? { reason: `It was skipped: ${test.message}` } : unseen);
    }
    if (seen.result !== 'pass' && seen.result !== 'warn') return seen;
    if (doubt) return unverified({ reason: `Its result cannot be trusted. ${doubt}`, advice: FIX_THE_RUN });
    if (test.state !== 'passed') return unverified({ reason: `It recorded a pass, but its test is ${test.state}.` });
    return seen;
  };

  const rules = new Map(Object.entries(definition?.checks ?? {}));
  const grounds = new Map(Object.entries(definition?.grounds ?? {}));
  // A check that is missing from the static list still counts: its failure must not vanish.
  const checks = [...new Set([...rules.keys(), ...tests.map((test) => test.id)])].map((id) => {
    const [worst] = tests
      .filter((test) => test.id === id)
      .map(evaluate)
      .sort((a, b) => severity(a) - severity(b));
    return { ...(worst ?? notVerified(id, layer, unseen)), rule: rules.get(id) ?? '', ground: grounds.get(id) };
  });
  return { checks, record, notRun: notRun?.reason, problems };
}

function whyNotRun(run: Run, layer: string, exists: boolean, trouble: string | undefined): Cause | undefined {
  if (!exists) return { reason: 'No suite covers this layer.' };
  if (!run.scheduled.includes(layer)) {
    return { reason: 'This layer was not run.', advice: `Run it with \`--project ${layer}\`, and no file filter.` };
  }
  if (trouble) return undefined;
  if (run.shard) return { reason: `This layer is not in shard ${run.shard}.`, advice: 'Run without `--shard`.' };
  return { reason: 'This layer ran no checks on this target.' };
}

function notVerified(id: string, layer: string, cause: Cause, seen?: CheckRecord): CheckRecord {
  return { id, layer, result: 'not-verified', ...cause, evidence: seen?.evidence ?? [] };
}

function severity(check: CheckRecord): number {
  return WORST_FIRST.indexOf(check.result) * 2 + (check.known?.length ? 1 : 0);
}
