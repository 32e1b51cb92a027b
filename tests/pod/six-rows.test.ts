import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { everythingWritten, listed } from '../image/images.ts';
import { runCanary } from '../support/run-canary.ts';
import { CONTROL_IMAGE, needsTestBed } from '../support/test-bed.ts';

test('one command on the control image gives six rows of Pass', async (context) => {
  needsTestBed(context);
  const run = await runCanary({
    command: ['run'],
    // tests/discord has the scripted agent in a pod.
    config: { gateway: { scriptedAgent: false } },
    env: { CANARY_IMAGE: CONTROL_IMAGE, CANARY_BASELINE: CONTROL_IMAGE, CANARY_PLATFORM: process.arch },
  });
  expect(
    run.report.targets[0].rows.map(({ id, result }) => `${id} ${result}`),
    run.output,
  ).toEqual(['image', 'acp', 'isolation', 'interactive', 'discord', 'rollback'].map((id) => `${id} pass`));
  expect(run.exitCode).toBe(0);
  expect(run.check('image.healthcheck').result).toBe('pass');
  expect(listed(run, 'control', ['pass'], 'rollback')).toHaveLength(15);
  expect(readFileSync(join(run.out, 'report.md'), 'utf8')).toContain('the image as its own baseline');
  expect(await everythingWritten(run)).not.toMatch(/canarylogin[0-9a-f]{12}/);
});
