import { type Check, describeLayer } from '../../layer.ts';
import { journey } from './journey.ts';
import { blockedBy, type RollbackCheck, rollback } from './layer.ts';

function check(id: RollbackCheck): Check {
  return async ({ observation }) => {
    const verdict = await observation(journey, id);
    if (!id.startsWith('rollback.') || verdict.result !== 'fail') return verdict;
    // What never worked on the baseline, or the candidate has already lost, does not fail a second time.
    const earlier = id.replace('rollback', /health|turn/.test(id) ? 'baseline' : 'upgrade') as RollbackCheck;
    return (await observation(journey, earlier)).result === 'fail' ? blockedBy(earlier) : verdict;
  };
}

const ids = Object.keys(rollback.checks) as RollbackCheck[];
describeLayer(rollback, [{ scenarios: [journey], checks: Object.fromEntries(ids.map((id) => [id, check(id)])) }]);
