import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { acceptFailures } from '../../harness/cli/accept/entries.ts';
import { ACCEPTED_FILE } from '../../harness/config/accepted-failures.ts';
import { loadAccepted } from '../../harness/plan/load-accepted.ts';
import { KNOWN, plan, reportOf, target } from '../reports/sample-run.ts';
import { makeFolder, makeProject, runCanary } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';

const fails = (...findings: string[]) => ({ result: 'fail', reason: findings[0], findings });
const on = (version: string, checks: object) =>
  reportOf(checks, {
    startedAt: new Date('2026-03-01'),
    plan: plan(target('agent', { versions: { agent: version } })),
  });
const accept = (report, existing = [], options = {}) => acceptFailures(report, existing, { root: '/p', ...options });
const fileOf = (knownFailures: object[]) => JSON.stringify({ schemaVersion: 1, knownFailures }, null, 2);

const SLOW = { a: fails('No answer in 10 s.') };
const ENTRY = {
  target: 'agent',
  check: 'a',
  finding: 'No answer in <duration>.',
  reason: 'It already failed on 2026-03-01.',
  versions: { agent: '1.2.3' },
};

test('after accept the same faults do not block, and another fault of the same check does', async () => {
  const cwd = makeProject();
  const run = (CANARY_FAULT: string) =>
    runCanary({
      cwd,
      args: ['-t', 'init.responds|turn.failure-visible|list.sessions|cancel.stop-reason'],
      env: { CANARY_AGENT: 'control', CANARY_FAULT, CANARY_OUT: join(cwd, 'canary-report') },
      command: ['run', 'acp.test'],
    });
  // The first two have a marker and session ids in their findings.
  const old = 'turn.failure-visible:error-text,list.sessions,cancel.stop-reason:before-update';
  expect((await run(old)).exitCode).toBe(1);
  const accepted = await runCli(['accept'], { cwd });
  expect([accepted.exitCode, accepted.stdout]).toEqual([0, expect.stringContaining('Accepted 3 failed checks')]);
  expect(loadAccepted(cwd)[0].versions).toEqual({ agent: expect.stringMatching(/^\d+\.\d+\.\d+$/) });

  const again = await run(old);
  expect(again.exitCode, again.output).toBe(0);

  const other = await run('turn.failure-visible,list.sessions:no-match,cancel.stop-reason');
  const blocking = other.report.targets[0].checks.filter((check) => check.blocking).map(({ id }) => id);
  expect(blocking.sort()).toEqual(['cancel.stop-reason', 'list.sessions', 'turn.failure-visible']);
});

test('an agent that cannot complete a turn is not accepted', () => {
  const crash = { ...fails('It exited.'), causeKeys: [{ key: 'agent.no-turn', summary: 'It exited.' }] };
  const { entries, outcomes } = accept(on('1.2.3', { ...SLOW, b: crash }));
  expect([entries, outcomes.map(({ isFatal }) => isFatal)]).toEqual([[ENTRY], [undefined, true]]);
});

test('each finding that fails gets an entry for this target and version', () => {
  const report = on('1.2.3', { a: { ...fails('No answer in 10 s.', 'Minor.'), breaches: 1 }, b: KNOWN, c: 'warn' });
  expect(accept(report).entries).toEqual([ENTRY]);
  expect(accept(report, [], { anyVersion: true, reason: 'Bug 7' }).entries).toEqual([
    { ...ENTRY, reason: 'Bug 7', versions: undefined },
  ]);
});

test.for([
  ['an entry that covers it is left alone', { versions: '<2', finding: 'No answer <any>' }, [{ versions: '<2' }]],
  ['a list of versions grows', { versions: { agent: '1.0.0' } }, [{ versions: { agent: '1.0.0 || 1.2.3' } }]],
  ["the user's range stays", { versions: '<1.2' }, [{ versions: '<1.2' }, { versions: { agent: '1.2.3' } }]],
])('accepting again: %s', ([, edits, expected]) => {
  const gone = { check: 'b', finding: 'It no longer occurs.', reason: 'Kept.' };
  const { entries } = accept(on('1.2.3', SLOW), [gone, { ...ENTRY, reason: 'Bug 7', ...edits }]);
  expect(entries).toMatchObject([gone, ...expected.map((entry) => ({ ...entry, reason: 'Bug 7' }))]);
});

test("another target's entry covers nothing", () => {
  expect(accept(on('1.2.3', SLOW), [{ ...ENTRY, target: 'other' }]).entries).toHaveLength(2);
});

test('it keeps a file as Windows saves it, and says what it cannot accept', async () => {
  const mine = { reason: 'Mine, für später.', check: 'b', finding: 'Old.' };
  const report = on('1.2.3', { ...SLOW, b: { result: 'not-verified', trouble: true } });
  const cwd = makeFolder({
    [ACCEPTED_FILE]: `\ufeff${fileOf([mine]).replaceAll('\n', '\r\n')}`,
    'ci/report.json': JSON.stringify(report),
  });
  const read = () => fs.readFileSync(join(cwd, ACCEPTED_FILE), 'utf8');
  const { exitCode, stdout } = await runCli(['accept', 'ci'], { cwd });
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/Still blocks: agent: .* trouble/)]);
  expect(read()).toBe(`${fileOf([mine, ENTRY])}\n`.replaceAll('\n', '\r\n'));

  const conflicted = `<<<<<<< HEAD\n${read()}`;
  fs.writeFileSync(join(cwd, ACCEPTED_FILE), conflicted);
  const refused = await runCli(['accept', 'ci'], { cwd });
  expect([refused.exitCode, refused.stderr, read()]).toEqual([
    2,
    expect.stringContaining('merge conflict'),
    conflicted,
  ]);
});

test.for([
  [fileOf([{ ...ENTRY, finding: '<any>.' }]), 'knownFailures[0].finding is "<any>.". That would match other failures'],
  [fileOf([{ ...ENTRY, versions: 'newest' }]), 'Give a semver range'],
  [fileOf([{ ...ENTRY, reasons: 'x' }]), 'Did you mean "reason"?'],
  ['{ "schemaVersion": 2, "knownFailures": [] }', 'If a newer agent-canary wrote the file, upgrade.'],
  ['[]', 'must hold { "schemaVersion"'],
])('a mistake in the file is named: %#', ([text, message]) => {
  expect(() => loadAccepted(makeFolder({ [ACCEPTED_FILE]: text }))).toThrow(message);
});
