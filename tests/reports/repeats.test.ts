// The real Vitest command, on a layer whose scenarios fail in the runs that each target's `env` lists.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPO, runCanary } from '../support/run-canary.ts';

// By check: the results of the candidate's runs, then of the baseline's.
const RUNS = {
  steady: ['p', 'p'],
  broken: ['f', 'f'],
  regression: ['fff', 'ppp'],
  'lucky-baseline': ['ff', 'pf'],
  'flaky-regression': ['fpp', 'ppp'],
  'lucky-candidate': ['pf', 'ff'],
  fix: ['ppp', 'fff'],
};

const FILES = {
  'layers.ts': `export const LAYERS = [{ id: 'acp', title: 'acp', file: import.meta.dirname + '/acp.test.ts',
    checks: ${JSON.stringify(Object.fromEntries(Object.keys(RUNS).map((id) => [id, 'A rule.'])))} }];`,
  'acp.test.ts': `
    import { describeLayer } from '${REPO}/harness/engine/describe-layer.ts';
    import { defineScenario } from '${REPO}/harness/engine/scenario.ts';
    import { fail, pass } from '${REPO}/harness/evidence/verdict.ts';
    import { LAYERS } from './layers.ts';
    const topics = Object.entries(${JSON.stringify(RUNS)}).map(([id, sides]) => {
      const left = sides.map((results) => [...results]);
      const scenario = defineScenario(id, id, async ({ target, transcript }, record) => {
        const result = left[target.baselineOf ? 1 : 0].shift();
        if (!result) throw new Error('It was played once too often.');
        record('entry', transcript.add('canary', result));
      });
      const check = async ({ observation }) => {
        const entry = await observation(scenario, 'entry');
        return entry.text === 'p' ? pass('Seen.', entry) : fail('It broke.', 'Fix it.', entry);
      };
      return { scenarios: [scenario], checks: { [id]: check } };
    });
    describeLayer(LAYERS[0], topics);`,
};

test('a difference from the baseline is played again on both sides, and a pass never outvotes a failure', async () => {
  const agent = { command: [process.execPath], baseline: { command: [process.execPath, '--no-warnings'] } };
  const run = await runCanary({ command: ['run'], files: FILES, config: { targets: { agent } } });
  const found = Object.keys(RUNS).map((id) => {
    const { result, baseline, intermittent = false, runs } = run.check(id);
    return [id, result, baseline?.kind, intermittent, runs];
  });
  expect(found).toEqual([
    ['steady', 'pass', undefined, false, undefined],
    ['broken', 'fail', 'already-broken', false, undefined],
    ['regression', 'fail', 'regression', false, { failed: 3, passed: 0 }],
    ['lucky-baseline', 'fail', 'already-broken', false, { failed: 2, passed: 0 }],
    ['flaky-regression', 'fail', 'regression', true, { failed: 1, passed: 2 }],
    ['lucky-candidate', 'fail', 'already-broken', true, { failed: 1, passed: 1 }],
    ['fix', 'pass', 'fix', false, { failed: 0, passed: 3 }],
  ]);
  expect(run.check('lucky-baseline').baseline.note).toBe('On the baseline it failed in 1 of 2 runs.');
  expect(run.output).toMatch(/`lucky-candidate` failed\. .* It is intermittent: it failed in 1 of 2 runs\./);
  expect(readFileSync(join(run.out, 'report.md'), 'utf8')).toContain('It is intermittent: it failed in 1 of 3 runs.');

  const [{ transcript }] = run.check('lucky-candidate').evidence;
  expect(transcript).toBe('transcripts/agent/acp/repeat-1/lucky-candidate.jsonl');
  expect(run.report.targets[0].rows[1].transcripts).toContain(transcript);
  expect(existsSync(join(run.out, transcript))).toBe(true);
});
