import { CAUSES, type Verdict } from '../../layer.ts';
import type { RollbackCheck } from './layer.ts';

const WHEN: Record<string, string> = {
  baseline: 'On the baseline, before the candidate ran',
  upgrade: "On the candidate, with the baseline's volumes",
  rollback: 'Back on the baseline, after the candidate',
};

/** What the candidate cannot do on new volumes, it cannot do on the baseline's either. */
const EXPLAINED_BY: Partial<Record<RollbackCheck, string[]>> = {
  'upgrade.health': ['image.entrypoint', 'image.stock-start', 'image.healthcheck', 'gateway.ready', CAUSES.noStart.key],
  'upgrade.turn': [CAUSES.noSession.key, CAUSES.noTurn.key],
  'upgrade.session': ['load.fresh-process', 'load.continues'],
};

/** Replaces the keys that the findings came with, which stand for bugs of the candidate on new volumes. */
export function withCauseOfStep(id: RollbackCheck, verdict: Verdict): Verdict {
  const findings = verdict.findings?.map((finding) => ({
    ...finding,
    cause: { explainedBy: EXPLAINED_BY[id], summary: `${WHEN[id.split('.')[0] ?? '']}: ${finding.text}` },
  }));
  return { ...verdict, findings };
}
