import type { Context } from './context.ts';
import { ACCEPTANCE_CRITERIA, FURTHER_CHECKS, LEVELS, type Level } from './criteria.ts';
import type { FeedSource, Outcome, Pack } from './pack-schema.ts';

const NEXT_STEP: Record<Level, string> = {
  full_pass: 'Go on to a shadow run of the agent, and an operator review.',
  compatibility_pass: 'This is interim only, not ready for rollout. Upgrade the node until it reaches full_pass.',
  failed: 'Fix the blocking gaps, and run the self-test again.',
};
const ON_FAKE = 'This ran on the fake node, and says nothing about a live one. Give a base URL and a key.';

type Validation = Pick<Pack, 'acceptance_criteria' | 'further_checks' | 'validation'>;

/** `full_pass` has to be earned: it needs the agent feed, and a verdict on every check. */
export function validate({ settings, collector }: Context, source: FeedSource): Validation {
  const { minLevel, kind } = settings;
  const outcomes = [...ACCEPTANCE_CRITERIA, ...FURTHER_CHECKS].map((id) => collector.outcome(id));
  const others = outcomes.filter(({ id }) => id !== 'validation_status');
  const cause = others.find(({ result }) => result === 'fail');
  const whole = source === 'agent_scoped' && others.every(({ result }) => result !== 'not_verified');
  const passed: Level = whole ? 'full_pass' : 'compatibility_pass';
  const status = cause ? 'failed' : passed;
  const meets = status !== 'failed' && LEVELS.indexOf(status) >= LEVELS.indexOf(minLevel);

  let own: Omit<Outcome, 'id'> = { result: 'pass', reason: `full_pass, on the ${kind} node.` };
  if (cause) own = { result: 'fail', reason: `failed, because of ${cause.id}.`, blocked_by: cause.id };
  else if (!meets) own = { result: 'fail', reason: `${status} is below the minimum level, ${minLevel}.` };
  else if (!whole) own = { result: 'warn', reason: `${status}: interim only, not ready for rollout.` };
  const all = outcomes.map((outcome) => (outcome.id === 'validation_status' ? { id: outcome.id, ...own } : outcome));

  const { findings } = collector;
  const warnings = findings.filter(({ level }) => level !== 'blocking').map(({ code }) => code);
  return {
    acceptance_criteria: all.slice(0, ACCEPTANCE_CRITERIA.length),
    further_checks: all.slice(ACCEPTANCE_CRITERIA.length),
    validation: {
      status,
      full_pass: status === 'full_pass',
      compatibility_pass: status === 'compatibility_pass',
      blocking_gaps: findings.filter(({ level }) => level === 'blocking').map(({ code }) => code),
      warnings,
      next_step: kind === 'fake' && status === 'full_pass' ? ON_FAKE : NEXT_STEP[status],
      min_validation_level: minLevel,
      meets_minimum: meets,
      rollout_ready: kind === 'live' && status === 'full_pass',
      findings,
    },
  };
}
