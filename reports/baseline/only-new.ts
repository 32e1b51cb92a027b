// The gate that `blockOn: 'new'` chooses. It excuses a failure only on proof that the baseline has the very same one.
import { templatePattern } from '../../harness/config/symptom-template.ts';
import { breachesOf, templateOf } from '../symptoms.ts';
import { type Evaluated, isKnownFailure, passed } from '../verdict.ts';

/** By layer: the checks of which one passes once the target has completed a turn. In another layer, any pass will do. */
export const PROOF_OF_A_TURN: ReadonlyMap<string, string[]> = new Map(
  Object.entries({
    acp: ['turn.reply'],
    'acp-v2': ['v2.reply'],
    isolation: ['isolation.ready'],
    interactive: ['interactive.turn'],
    discord: ['mention.one-reply', 'thread.remembers', 'thread.tool'],
    openclaw: ['gateway.replies'],
    doctor: ['doctor.evidence'],
  }),
);

/** Marks whether a failure on both sides is excused. `all` are the candidate's checks, and `root` the project's folder. */
export function excuseIfOld(check: Evaluated, before: Evaluated, all: Evaluated[], root?: string): Evaluated {
  const { baseline } = check;
  if (baseline?.kind !== 'already-broken' || isKnownFailure(check)) return check;
  const blocks = (why: string, differs?: true): Evaluated => ({
    ...check,
    baseline: { ...baseline, differs, note: [`It blocks, because ${why}`, baseline.note].filter(Boolean).join(' ') },
  });

  const { texts, isComplete } = breachesOf(check);
  const old = breachesOf(before).texts.map((text) => templatePattern(templateOf(text, before, root)));
  const fresh = texts.find((text) => !old.some((pattern) => pattern.test(text)));
  if (fresh) return blocks(`the baseline does not have this: ${fresh}`, true);
  if (!isComplete) return blocks('it has more findings than the report holds, so not all could be compared.');
  if (!completedATurn(check.layer, all)) {
    const proof = PROOF_OF_A_TURN.get(check.layer)?.[0];
    const hint = all.some(({ id, skipped }) => id === proof && skipped) ? ` Add ${proof} to -t.` : '';
    return blocks(`nothing in its layer shows that the target completes a turn.${hint}`);
  }
  return { ...check, baseline: { ...baseline, excuses: true } };
}

function completedATurn(layer: string, all: Evaluated[]): boolean {
  const own = all.filter((check) => check.layer === layer);
  const proof = own.filter(({ id }) => PROOF_OF_A_TURN.get(layer)?.includes(id));
  if (proof.length === 0) return own.some(passed);
  return proof.some(passed) || proof.every(({ gap }) => gap?.declared);
}
