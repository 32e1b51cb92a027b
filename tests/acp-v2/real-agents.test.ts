import { expect, test } from 'vitest';
import { inSweep, withRealAgents } from '../support/real-agents.ts';
import { runCanary } from '../support/run-canary.ts';

test.for([['codex', []], ...inSweep(['claude', ['v2.replay']])])(
  'real %s passes all but its known failures',
  async ([agent, defects], context) => {
    const run = await runCanary({
      command: ['run', '--project', 'acp-v2'],
      ...withRealAgents(context, { CANARY_AGENT: agent }),
    });
    const unpassed = run.report.targets[0].checks.filter(
      ({ layer, result }) => layer === 'acp-v2' && result !== 'pass',
    );
    expect(
      unpassed.map(({ id }) => id),
      run.output,
    ).toEqual(defects);
    expect(run.exitCode).toBe(0);
  },
);
