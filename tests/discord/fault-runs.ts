import { test } from 'vitest';
import { bridged, runLayer } from './run-layer.ts';

export const expectedOf = (faults) => Object.values(faults).flatMap(Object.entries);

/**
 * Declares one run of the layer with several faults, which must concern different checks. `faults` has, for each, the
 * finding of each check that it turns red. All else must stay green, apart from `otherwise`. `only` narrows the run.
 */
export function playFaults({ faults, otherwise = {}, only = undefined, gateway = {}, agentFaults = [] }) {
  const names = Object.keys(faults);
  test.concurrent(
    names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(', '),
    async ({ expect }) => {
      const run = await runLayer({
        config: bridged({ faults: [...names, ...agentFaults], timeouts: { grace: 5000, control: 15_000 } }, gateway),
        args: only ? ['-t', only.map((id) => ` ${id}$`).join('|')] : [],
      });
      const expected = expectedOf(faults);
      const played = Object.entries(run.outcomes).filter(([id]) => only?.includes(id) ?? true);
      expect(Object.fromEntries(played), run.why).toEqual({
        ...Object.fromEntries(expected.map(([id]) => [id, 'fail'])),
        ...otherwise,
      });
      for (const [id, finding] of expected) expect(run.check(id).findings.join('\n'), id).toMatch(finding);
      // One fault is one cause, and two are never one.
      const causes = run.report.targets[0].causes.filter(({ kind }) => kind === 'failure');
      const groups = Object.values(faults).map((red) => Object.keys(red).sort().join());
      expect(causes.map(({ checks }) => checks.toSorted().join()).sort()).toEqual(groups.sort());
      expect(run.exitCode).toBe(1);
      // The made-up token begins with the bot's id in base64, and ends in 38 random characters.
      expect(JSON.stringify(run.report) + run.output).not.toMatch(/[\w-]{24,}\.[\w-]{6}\.[\w-]{38}/);
    },
  );
}

/** A run of just the checks that its faults turn red. */
export const narrowed = (faults) => ({
  faults,
  only: expectedOf(faults).map(([id]) => id),
  // Like many real agents, it then forgets its settings on a load. A sound gateway sets them again.
  agentFaults: ['load.config', 'load.config:mode'],
});
