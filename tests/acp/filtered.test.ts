import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import shipped from '../../canary.config.ts';
import { FAULTS } from '../../fixtures/control-agent/faults.mjs';
import { runCanary } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';
import { expectationFor, isLegal } from './faults-table.ts';

/** The checks that read the traffic of every scenario. */
const WATCHING =
  /^(init\.responds|session\.(new|unique-id|update-id)|auth\.terminal-gated|client\..*|config\.(valid|boolean-gated|set)|mode\.set|error\.actionable|gateway\..*|permission\.(options|allow)|tool\.(announced-first|unique-id|settled)|turn\.stop-reason|wire\.(schema|extensions|stdout-clean|utf8|envelope|one-response|absolute-paths))$/;

test('a check on all traffic that is chosen alone still finds each of its faults', async () => {
  const cases = Object.keys(FAULTS)
    .filter((fault) => !isLegal(fault))
    .map((fault) => ({ fault, name: fault.replace(':', '_'), ...expectationFor(fault) }))
    // Those with time limits of their own wait one out.
    .filter(({ check, settings }) => WATCHING.test(check) && !settings?.timeouts);
  const targets = cases.map(({ name, fault, settings }) => [
    name,
    { ...shipped.targets.control, faults: [fault], ...settings },
  ]);
  const run = await runCanary({
    config: { targets: Object.fromEntries(targets) },
    args: ['-t', `^(${cases.map(({ name, check }) => `${name} ${check}`).join('|')})$`],
  });
  expect(cases.length).toBeGreaterThan(30);
  expect(cases.map(({ name, check }) => `${name} ${run.check(check, name).result}`)).toEqual(
    cases.map(({ name, result }) => `${name} ${result}`),
  );
});

test('it plays only what it needs, says so, and is no pass in a merge', async () => {
  const run = await runCanary({ env: { CANARY_AGENT: 'control' }, args: ['-t', 'auth.terminal-gated|cancel.idle'] });
  expect(run.exitCode, run.output).toBe(0);
  expect(run.check('auth.terminal-gated')).toMatchObject({
    result: 'pass',
    watchedOnly: ['conversation', 'cancel-idle'],
    reason: expect.stringContaining('watched only: conversation, cancel-idle.'),
  });
  expect(run.report.targets[0].rows.find(({ id }) => id === 'acp').transcripts).toHaveLength(2);
  expect(run.output).toContain('watched only');

  await runCli(['merge', run.out, '--out', `${run.out}-merged`]);
  const { checks } = JSON.parse(readFileSync(`${run.out}-merged/report.json`, 'utf8')).targets[0];
  const resultOf = (id) => checks.find((check) => check.id === id).result;
  expect([resultOf('auth.terminal-gated'), resultOf('cancel.idle')]).toEqual(['not-verified', 'pass']);
});

test('a filter that chooses much of the layer plays all of it', async () => {
  const run = await runCanary({ env: { CANARY_AGENT: 'control' }, args: ['-t', ' (wire|init|config|mode)\\.'] });
  expect(run.check('wire.schema')).toMatchObject({ result: 'pass' });
  expect(run.report.targets[0].checks.filter(({ watchedOnly }) => watchedOnly)).toEqual([]);
});
