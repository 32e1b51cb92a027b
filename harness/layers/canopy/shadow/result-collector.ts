import { NOT_ASKED } from './client.ts';
import type { Criterion } from './criteria.ts';
import type { Outcome, PackFinding } from './pack-schema.ts';
import type { Failure } from './transport.ts';

/** What a run has concluded about each check. A check that nobody concluded is not verified. */
export class ResultCollector {
  readonly findings: PackFinding[] = [];
  readonly #conclusions = new Map<Criterion, Outcome>();

  /** Fails the run. */
  gap(check: Criterion, code: string, detail: string): void {
    this.#add({ check, level: 'blocking', code, detail });
  }

  /** The node cannot tell. This keeps the run from `full_pass`. */
  unverified(check: Criterion, code: string, detail: string): void {
    this.#add({ check, level: 'unverified', code, detail });
  }

  warn(check: Criterion, code: string, detail: string): void {
    this.#add({ check, level: 'warning', code, detail });
  }

  /** A read that has already failed another check is that check's failure. */
  failedRead(check: Criterion, subject: string, failure: Failure): void {
    const code = `${subject}_error:${failure.errorClass}`;
    const blamed = failure === NOT_ASKED ? 'feed_probe' : this.findings.find((each) => each.code === code)?.check;
    if (blamed && blamed !== check) this.blocked(check, blamed);
    else this.gap(check, code, failure.detail);
  }

  /** What was seen. It counts only if the check has no finding and no earlier conclusion. */
  pass(check: Criterion, reason: string): void {
    this.#conclude({ id: check, result: 'pass', reason });
  }

  notApplicable(check: Criterion, reason: string): void {
    this.#conclude({ id: check, result: 'not_applicable', reason });
  }

  /** One root cause is one failure. */
  blocked(check: Criterion, by: Criterion): void {
    const root = this.outcome(by).blocked_by ?? by;
    this.#conclude({ id: check, result: 'not_verified', reason: `It depends on ${root}.`, blocked_by: root });
  }

  outcome(id: Criterion): Outcome {
    const found = (level: PackFinding['level'], result: Outcome['result']): Outcome | undefined => {
      const details = this.findings.filter((each) => each.check === id && each.level === level).map((f) => f.detail);
      return details.length > 0 ? { id, result, reason: [...new Set(details)].join(' ') } : undefined;
    };
    const concluded = this.#conclusions.get(id);
    return (
      found('blocking', 'fail') ??
      (concluded?.blocked_by ? concluded : undefined) ??
      found('unverified', 'not_verified') ??
      found('warning', 'warn') ??
      concluded ?? { id, result: 'not_verified', reason: 'It was not judged.' }
    );
  }

  #add(finding: PackFinding): void {
    if (!this.findings.some(({ code }) => code === finding.code)) this.findings.push(finding);
  }

  #conclude(outcome: Outcome): void {
    if (!this.#conclusions.has(outcome.id)) this.#conclusions.set(outcome.id, outcome);
  }
}
