import type { Evidence, Gap, Result, Side } from './records.ts';
import type { Entry } from './transcript.ts';

/** A transcript entry, or an observation in words. Undefined is allowed so that optional proof needs no test. */
export type EvidenceRef = Entry | Evidence | undefined;

/** Names the bug behind a finding, so that the report shows it once, however many checks see it. */
export interface CauseKey {
  /** Findings with the same key are one cause, in any layer. Without one, a check's findings are a cause of their own. */
  key?: string;
  /** Keys, or ids of checks, whose failure is enough to bring this finding about. It joins the first that has failed. */
  explainedBy?: string[];
  /** Default: the layer's. */
  side?: Side;
  /** Default: the finding's text. */
  summary?: string;
  /** Default: the check's. */
  advice?: string;
}

/** One breach of a rule, saying what was expected and what happened. */
export interface Finding {
  text: string;
  proof?: EvidenceRef[];
  /** A minor breach warns. */
  minor?: boolean;
  cause?: CauseKey;
}

export interface Verdict {
  result: Result;
  reason: string;
  proof: EvidenceRef[];
  findings?: Finding[];
  advice?: string;
  blockedBy?: string;
  notOffered?: boolean;
  gap?: Gap;
  noTurn?: boolean;
  trouble?: boolean;
  /** On not-verified: the bug that kept the check from running. */
  cause?: CauseKey;
}

/** A pass needs evidence, so the first proof is not optional. */
export function pass(reason: string, proof: Entry | Evidence, ...more: EvidenceRef[]): Verdict {
  return { result: 'pass', reason, proof: [proof, ...more] };
}

/** Fails, or warns when every finding is minor. Findings with the same text count once. */
export function fromFindings(all: readonly Finding[], advice: string): Verdict {
  if (all.length === 0) throw new Error('fromFindings needs a finding. With none, a check has to pass on evidence.');
  const byText = new Map<string, Finding>();
  for (const finding of all) if (!byText.has(finding.text)) byText.set(finding.text, finding);
  const findings = [...byText.values()].sort((a, b) => Number(a.minor ?? false) - Number(b.minor ?? false));
  const more = findings.length > 1 ? ` (and ${findings.length - 1} more)` : '';
  return {
    result: findings.every((finding) => finding.minor) ? 'warn' : 'fail',
    reason: `${findings[0]?.text}${more}`,
    proof: findings.flatMap((finding) => finding.proof ?? []),
    findings,
    advice,
  };
}

export function fail(text: string, advice: string, ...proof: EvidenceRef[]): Verdict {
  return fromFindings([{ text, proof }], advice);
}

export function warn(text: string, advice: string, ...proof: EvidenceRef[]): Verdict {
  return fromFindings([{ text, proof, minor: true }], advice);
}

/** Gives the cause to each finding that has none, or to a verdict of Not verified. */
export function causedBy(cause: CauseKey | undefined, verdict: Verdict): Verdict {
  if (verdict.result === 'not-verified') return { ...verdict, cause: verdict.cause ?? cause };
  return verdict.findings ? { ...verdict, findings: withCause(cause, verdict.findings) } : verdict;
}

export function withCause(cause: CauseKey | undefined, findings: readonly Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, cause: finding.cause ?? cause }));
}

export function notVerified(reason: string, advice: string, ...proof: EvidenceRef[]): Verdict {
  return { result: 'not-verified', reason, advice, proof };
}

export function notApplicable(reason: string): Verdict {
  return { result: 'not-applicable', reason, proof: [] };
}

/** Not applicable because the agent lacks a feature, as opposed to how the run is set up. */
export function notOffered(reason: string): Verdict {
  return { ...notApplicable(reason), notOffered: true };
}

/** One root cause is one failure: whatever depends on it points at it. */
export function blockedBy(check: string): Verdict {
  return { ...notVerified(`It depends on ${check}, which failed.`, `Fix ${check} first.`), blockedBy: check };
}

/** The target has no model or no login, and so completes no turn. That blocks, unless the target declares the gap. */
export function lacking(gap: Gap, reason: string, advice: string, ...proof: EvidenceRef[]): Verdict {
  return { ...notSetUp(gap, reason, advice, ...proof), noTurn: true };
}

/** The target may well complete turns, but was not given the kind of model or login that this check needs. */
export function notSetUp(gap: Gap, reason: string, advice: string, ...proof: EvidenceRef[]): Verdict {
  return { ...notVerified(reason, advice, ...proof), gap };
}

/** The engine, the harness or the image kept the check from running. That blocks, though it is no Fail of the target. */
export function inTrouble(reason: string, advice: string, ...proof: EvidenceRef[]): Verdict {
  return { ...notVerified(reason, advice, ...proof), trouble: true };
}

export function observed(label: string, text: string): Evidence {
  return { label, text };
}

/** Thrown to end a scenario or a check early. A failure belongs to `owner`, or else to the scenario's own owner. */
export class VerdictError extends Error {
  override readonly name: string = 'VerdictError';
  readonly verdict: Verdict;
  readonly owner: string | undefined;

  constructor(verdict: Verdict, owner?: string) {
    super(verdict.reason);
    this.verdict = verdict;
    this.owner = owner;
  }

  get failed(): boolean {
    return this.verdict.result === 'fail';
  }
}

/** Runs one step of a scenario. If the target fails in it, that is the failure of the check `owner`, with this cause. */
export async function step<T>(owner: string, work: () => Promise<T>, cause?: CauseKey): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof VerdictError && error.failed && !error.owner) {
      throw new VerdictError(causedBy(cause, error.verdict), owner);
    }
    throw error;
  }
}
