import { toVerdictError } from '../../engine/recording.ts';
import { blockedBy, type Verdict } from '../../evidence/verdict.ts';

export function isPassing({ result }: Verdict): boolean {
  return result === 'pass' || result === 'warn';
}

/** Steps in a fixed order, each with a verdict. One that fails does not end the rest: the way back must still be tried. */
export class Steps<Id extends string> {
  readonly verdicts = new Map<Id, Verdict>();

  /** Runs the work if each step that it `needs` holds. Otherwise it takes over the reason why one does not. */
  async take(id: Id, needs: Id[], work: () => Promise<Verdict>): Promise<Verdict> {
    const verdict = this.#obstacle(needs) ?? (await work().catch((error: unknown) => toVerdictError(error).verdict));
    this.verdicts.set(id, verdict);
    return verdict;
  }

  #obstacle(needs: Id[]): Verdict | undefined {
    for (const id of needs) {
      const verdict = this.verdicts.get(id);
      if (verdict && !isPassing(verdict)) return verdict.result === 'fail' ? blockedBy(id) : verdict;
    }
    return undefined;
  }
}
