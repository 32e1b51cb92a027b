import { expect, test } from 'vitest';
import { listed } from '../image/images.ts';
import { runCanary } from '../support/run-canary.ts';
import { CONTROL_IMAGE, needsTestBed, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
const command = ['run', '--project', 'rollback'];
const rowOf = (run, name) =>
  run.report.targets.find((target) => target.name === name).rows.find(({ id }) => id === 'rollback');

test('with nothing to roll back to, the row says why', async (context) => {
  needsTestBed(context);
  const image = CONTROL_IMAGE;
  const run = await runCanary({
    command,
    config: {
      targets: {
        process: { adapter: 'control' },
        other: { adapter: 'control' },
        none: { image },
        same: { image, adapter: 'generic', baseline: image },
        'not-an-image': { image, baseline: { target: 'other', compare: false } },
        missing: { image, baseline: { image: `${process.env.TESTBED_REGISTRY}/no-such-image:1`, compare: false } },
      },
    },
  });
  expect(rowOf(run, 'process').result).toBe('not-applicable');
  const reasons = {
    none: 'No baseline is named',
    same: 'same image',
    'not-an-image': 'not an image',
    missing: 'no-such-image',
  };
  for (const [name, words] of Object.entries(reasons)) {
    expect(rowOf(run, name).result).toBe('not-verified');
    expect(run.check('rollback.turn', name).reason).toContain(words);
  }
  expect(run.exitCode).toBe(1);
});

test('real Codex keeps its session and its login, there and back', async (context) => {
  needsTestBed(context);
  const image = await bed.build('FROM agent-canary-test/codex\nLABEL version=next');
  const run = await runCanary({ command, env: { CANARY_IMAGE: image, CANARY_BASELINE: 'agent-canary-test/codex' } });
  expect(listed(run, 'codex', undefined, 'rollback'), run.output).toEqual([]);
  expect(run.check('rollback.credentials').result).toBe('pass');
  expect(run.check('rollback.session').result).toBe('pass');
});
