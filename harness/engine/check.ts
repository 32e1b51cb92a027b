import { type CheckRecord, type Evidence, MAX_FINDINGS } from '../evidence/records.ts';
import { redactCheck } from '../evidence/redact-records.ts';
import { blockedBy, causedBy, type EvidenceRef, fromFindings, inTrouble, type Verdict } from '../evidence/verdict.ts';
import { causeKeysOf } from './cause-keys.ts';
import { knownElsewhere, knownFailuresOf } from './known-failures.ts';
import { AFTER_OUTAGE, type LayerRun } from './layer-run.ts';
import { type Recording, toVerdictError } from './recording.ts';
import { type Reading, type Settled, type SharedFailure, settle, sharedFailures, withReplayNoted } from './replay.ts';
import type { AnyScenario, RunContext, Scenario } from './scenario.ts';

const MAX_EVIDENCE = 6;

/** What a check reads. */
export interface CheckContext extends RunContext {
  /** Like `observation`, but undefined when the scenario stopped short of the observation. */
  observationIfAny<Observations, Key extends keyof Observations>(
    scenario: Scenario<Observations>,
    key: Key,
  ): Promise<Observations[Key] | undefined>;
  /**
   * Runs every scenario of the layer, and gives the objects of this class that they kept. When `-t` chose few checks,
   * it runs only `provokedBy`, if that is given, and the result says so.
   */
  everyKept<T>(kind: abstract new (...args: never[]) => T, provokedBy?: readonly AnyScenario[]): Promise<T[]>;
  /** Judges every other check of the layer, and gives those that failed only in a used process. One check may ask. */
  sharedFailures(): Promise<SharedFailure[]>;
}

/**
 * Reads recordings, and never drives the target. When a scenario that it consulted stopped on a failure which this
 * check owns, that failure is added to its verdict.
 */
export type Check = (context: CheckContext) => Promise<Verdict>;

/** What is common to the checks of one layer. */
export interface Suite {
  scenarios: readonly AnyScenario[];
  checks: Partial<Record<string, Check>>;
}

/** By run and check id, because a check may ask what became of another. */
const settledChecks = new WeakMap<LayerRun, Map<string, Promise<Settled>>>();

/** `checks` are the layer's, if this is one of them. */
export async function evaluate(
  run: LayerRun,
  scenarios: readonly AnyScenario[],
  id: string,
  check: Check,
  checks: Suite['checks'] = {},
): Promise<CheckRecord> {
  const suite = { scenarios, checks };
  let settled = await settleOnce(run, suite, id, check);
  const blocker = settled.verdict.blockedBy ?? '';
  const blocking = checks[blocker];
  if (blocking && [...settled.consulted.values()].some(({ isDoubtful }) => isDoubtful)) {
    const { vanished, replayed } = await settleOnce(run, suite, blocker, blocking);
    if (vanished) {
      const stopped = [...settled.consulted].filter(([, each]) => each.isDoubtful && each.verdictError);
      const again = new Set([...replayed, ...stopped.map(([scenario]) => scenario)]);
      settled = await settle(run, id, (each) => read(run, suite, id, check, each), again);
    }
  }
  const outage = await run.outage();
  if (outage) {
    const lost = inTrouble(`Before it was judged, ${outage}.`, AFTER_OUTAGE);
    return toRecord(run, id, causedBy({ key: 'runtime.outage', side: 'runtime' }, lost));
  }
  const record = toRecord(run, id, withReplayNoted(run, settled));
  return settled.watchedOnly ? narrowed(record, settled.watchedOnly) : record;
}

function settleOnce(run: LayerRun, suite: Suite, id: string, check: Check): Promise<Settled> {
  const byId = settledChecks.get(run) ?? new Map<string, Promise<Settled>>();
  const isListed = suite.checks[id] === check;
  const settled = (isListed && byId.get(id)) || settle(run, id, (replayed) => read(run, suite, id, check, replayed));
  if (isListed) settledChecks.set(run, byId.set(id, settled));
  return settled;
}

async function read(
  run: LayerRun,
  suite: Suite,
  id: string,
  check: Check,
  replayed: ReadonlySet<AnyScenario>,
): Promise<Reading> {
  const { scenarios } = suite;
  const consulted: Reading['consulted'] = new Map();
  let watchedOnly: string[] | undefined;
  const consult = async (scenario: AnyScenario): Promise<Recording> => {
    const recording = run.recording(scenario, replayed.has(scenario));
    consulted.set(scenario, recording);
    await recording.finished;
    return recording;
  };
  const context: CheckContext = {
    ...run.context,
    observation: async (scenario, key) => (await (await consult(scenario)).get(key)) as never,
    observationUnless: async (scenario, key, isExcused) =>
      (await (await consult(scenario)).get(key, isExcused)) as never,
    observationIfAny: async (scenario, key) => (await consult(scenario)).values.get(key) as never,
    everyKept: async (kind, provokedBy) => {
      let watched = scenarios;
      if (run.isNarrowed && provokedBy) {
        await Promise.all(provokedBy.map(consult));
        // It may own a failure in a scenario that another check needed.
        const played = await run.scenariosRun();
        watched = scenarios.filter((scenario) => played.includes(scenario));
        if (watched.length < scenarios.length) watchedOnly = watched.map(({ name }) => name);
      }
      const recordings = await Promise.all(watched.map(consult));
      return recordings.flatMap(({ kept }) => kept.filter((value) => value instanceof kind)) as never;
    },
    sharedFailures: async () => {
      const others = Object.entries(suite.checks).flatMap(([other, each]) =>
        other === id || !each ? [] : [settleOnce(run, suite, other, each).then((done) => [other, done] as const)],
      );
      return sharedFailures(run, new Map(await Promise.all(others)));
    },
  };

  const verdict = await check(context).catch((error: unknown): Verdict => {
    const verdictError = toVerdictError(error);
    return verdictError.failed && verdictError.owner && verdictError.owner !== id
      ? blockedBy(verdictError.owner)
      : verdictError.verdict;
  });
  const owned = [...consulted.values()].flatMap(({ verdictError }) =>
    verdictError?.failed && verdictError.owner === id ? [verdictError.verdict] : [],
  );
  const red = [verdict, ...owned].filter(({ findings }) => findings);
  const findings = red.flatMap((each) => each.findings ?? []);
  return { consulted, watchedOnly, verdict: owned.length > 0 ? fromFindings(findings, red[0]?.advice ?? '') : verdict };
}

function narrowed({ known, ...record }: CheckRecord, watchedOnly: string[]): CheckRecord {
  if (record.result === 'fail') return { ...record, ...(known && { known }), watchedOnly };
  // A known failure that did not show may be in another scenario, so nobody is told to remove it.
  return { ...record, watchedOnly, reason: `${record.reason} With -t, it watched only: ${watchedOnly.join(', ')}.` };
}

function toRecord(run: LayerRun, id: string, verdict: Verdict): CheckRecord {
  const { context, layerId, redactor } = run;
  const { result, reason, gap, findings = [] } = verdict;
  const known = knownFailuresOf(context, id, verdict);
  const elsewhere = result === 'fail' && known.length === 0 ? knownElsewhere(context, id, verdict) : undefined;
  const advice = [verdict.advice, elsewhere].filter(Boolean).join(' ');
  const shown = findings.slice(0, MAX_FINDINGS).map(({ text }) => text);
  if (findings.length > MAX_FINDINGS) shown.push(`${findings.length - MAX_FINDINGS} more are in the transcripts.`);
  const breaches = result === 'fail' ? findings.findLastIndex(({ minor }) => !minor) + 1 : 0;
  const causeKeys = causeKeysOf(run, id, verdict, known.length > 0).slice(0, MAX_FINDINGS);
  const record: CheckRecord = {
    id,
    layer: layerId,
    result,
    reason,
    evidence: evidenceOf(verdict),
    ...(shown.length > 0 && { findings: shown }),
    ...(breaches > 0 && breaches !== shown.length && { breaches }),
    ...(causeKeys.length > 0 && { causeKeys }),
    ...(advice && { advice }),
    ...(known.length > 0 && { known }),
    ...(verdict.blockedBy && { blockedBy: verdict.blockedBy }),
    ...(verdict.notOffered && { notOffered: true }),
    ...(gap && { gap: { kind: gap, declared: context.target.cannotCover.includes(gap) } }),
    ...(verdict.noTurn && { noTurn: true }),
    ...(verdict.trouble && { trouble: true }),
  };
  return redactCheck(record, redactor);
}

export function evidenceOf({ proof }: Verdict): Evidence[] {
  return [...new Set(proof)].filter(isGiven).slice(0, MAX_EVIDENCE).map(toEvidence);
}

function isGiven(proof: EvidenceRef): proof is NonNullable<EvidenceRef> {
  return proof !== undefined;
}

function toEvidence(proof: NonNullable<EvidenceRef>): Evidence {
  return 'channel' in proof ? proof.transcript.quote(proof) : proof;
}
