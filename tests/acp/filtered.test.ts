import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCanary } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';

test('a filtered run plays only what it needs, says so, and is no pass in a merge', async () => {
  const run = await runCanary({ env: { CANARY_AGENT: 'control' }, args: ['-t', 'auth.terminal-gated|cancel.idle'] });
  expect(run.exitCode, run.output).toBe(0);
  expect(run.check('auth.terminal-gated')).toMatchObject({
    result: 'pass',
    watchedOnly: ['conversation', 'cancel-idle'],
    reason: expect.stringContaining('watched only: conversation, cancel-idle.'),
  });
  expect(run.report.targets[0].rows.find(({ id }) => id === 'acp').transcripts).toHaveLength(2);
  expect(run.output).toContain('watched only');
  expect(readFileSync(`${run.out}/report.md`, 'utf8')).toContain('Left out:** This part of the acp layer was skipped');

  await runCli(['merge', run.out, '--out', `${run.out}-merged`]);
  const { checks } = JSON.parse(readFileSync(`${run.out}-merged/report.json`, 'utf8')).targets[0];
  const resultOf = (id) => checks.find((check) => check.id === id).result;
  expect([resultOf('auth.terminal-gated'), resultOf('cancel.idle')]).toEqual(['not-verified', 'pass']);
});

test('a filter that chooses much of the layer plays all of it', async () => {
  const run = await runCanary({ env: { CANARY_AGENT: 'control' }, args: ['-t', ' (wire|init|config|mode|error)\\.'] });
  expect(run.check('wire.schema')).toMatchObject({ result: 'pass' });
  expect(run.report.targets[0].checks.filter(({ watchedOnly }) => watchedOnly)).toEqual([]);
});
