// A scenario can go wrong through no fault of what it checks: its process had served others, or the machine was
// overloaded. Such a scenario is played again alone, and the check is judged on that.
import type { Entry } from '../evidence/transcript.ts';
import type { Finding, Verdict } from '../evidence/verdict.ts';
import { knownFailuresOf } from './known-failures.ts';
import type { LayerRun } from './layer-run.ts';
import type { Recording } from './recording.ts';
import type { AnyScenario } from './scenario.ts';

/** One reading of the recordings by a check. */
export interface Reading {
  verdict: Verdict;
  consulted: Map<AnyScenario, Recording>;
  watchedOnly?: string[] | undefined;
}

export interface Settled extends Reading {
  replayed: Set<AnyScenario>;
  /** The failure that the replay did not bring back. */
  vanished?: Verdict | undefined;
}

/** A check that failed in a process which had served other scenarios, and not in one of its own. */
export interface SharedFailure {
  check: string;
  verdict: Verdict;
  /** The scenarios that the process had served. */
  after: string[];
  /** A check that failed in one of those, and so may have left the process broken. */
  explainedBy: string | undefined;
}

/** Reads, and replays what is in doubt until the verdict rests on nothing that is. */
export async function settle(
  run: LayerRun,
  id: string,
  read: (replayed: ReadonlySet<AnyScenario>) => Promise<Reading>,
  replayed = new Set<AnyScenario>(),
): Promise<Settled> {
  let failure: Verdict | undefined;
  for (;;) {
    const reading = await read(replayed);
    const fails = newFindings(run, id, reading.verdict).length > 0;
    const suspects = suspectsOf(run, id, reading).filter((scenario) => !replayed.has(scenario));
    if (suspects.length === 0) return { ...reading, replayed, vanished: fails ? undefined : failure };
    if (fails) failure ??= reading.verdict;
    if (suspects.some((scenario) => run.recording(scenario).overload)) await run.scenariosRun();
    for (const scenario of suspects) replayed.add(scenario);
  }
}

/** The verdict, with what the first try showed. */
export function withReplayNoted(run: LayerRun, { verdict, vanished, replayed }: Settled): Verdict {
  const load = loadOf(run, replayed);
  if (vanished) {
    const when = load ? `under ${load}` : 'in a process that had served other scenarios';
    return { ...verdict, reason: `${verdict.reason} It was played again alone, after it failed ${when}.` };
  }
  if (!load || verdict.result !== 'fail') return verdict;
  return { ...verdict, advice: `${verdict.advice} It failed under ${load}, and again when it was played alone.` };
}

export function sharedFailures(run: LayerRun, checks: ReadonlyMap<string, Settled>): SharedFailure[] {
  return [...checks].flatMap(([check, { vanished, replayed }]) => {
    if (!vanished || loadOf(run, replayed)) return [];
    const after = [...new Set([...replayed].flatMap((scenario) => run.recording(scenario).after))];
    const spoiler = [...checks].find(([id, { verdict }]) =>
      newFindings(run, id, verdict).some((finding) => after.some((scenario) => cites(run, finding, scenario))),
    );
    return [{ check, verdict: vanished, after: after.map(({ name }) => name), explainedBy: spoiler?.[0] }];
  });
}

function loadOf(run: LayerRun, scenarios: ReadonlySet<AnyScenario>): string | undefined {
  return [...scenarios].map((scenario) => run.recording(scenario).overload).find(Boolean);
}

/** The findings that make it fail, less those of known failures, which need no second look. */
function newFindings(run: LayerRun, id: string, verdict: Verdict): Finding[] {
  if (verdict.result !== 'fail') return [];
  return (verdict.findings ?? []).filter(
    (finding) => !finding.minor && knownFailuresOf(run.context, id, { ...verdict, findings: [finding] }).length === 0,
  );
}

function suspectsOf(run: LayerRun, id: string, { verdict, consulted }: Reading): AnyScenario[] {
  const doubtful = [...consulted].filter(([, recording]) => recording.isDoubtful);
  if (verdict.result === 'not-verified' && !verdict.blockedBy && !verdict.gap && !verdict.trouble) {
    return doubtful.filter(([, { verdictError }]) => verdictError?.verdict === verdict).map(([scenario]) => scenario);
  }
  const byFinding = newFindings(run, id, verdict).map((finding) =>
    doubtful
      .map(([scenario]) => scenario)
      .filter((scenario) => entriesOf(finding).length === 0 || cites(run, finding, scenario)),
  );
  // One finding that is beyond doubt decides the result.
  return byFinding.some((suspects) => suspects.length === 0) ? [] : byFinding.flat();
}

function cites(run: LayerRun, finding: Finding, scenario: AnyScenario): boolean {
  const files = [run.transcriptFile(scenario), run.transcriptFile(scenario, true)];
  return entriesOf(finding).some(({ transcript }) => files.includes(transcript.file));
}

function entriesOf({ proof = [] }: Finding): Entry[] {
  return proof.filter((each) => each !== undefined && 'channel' in each);
}
