import { expect, test } from 'vitest';
import { agentTables, problemsOf } from '../../scripts/agent-table.ts';
import { blockedBy, KNOWN, reportOf } from '../reports/sample-run.ts';

const fails = (...findings) => ({ result: 'fail', findings });
const entry = (more) => ({ check: 'tool.works', symptom: 'no effect', reason: 'It writes nothing.', ...more });

function run(checks, knownFailures = [], agent = 'one') {
  const report = reportOf({ 'turn.second': 'pass', ...checks });
  report.targets[0].versions = { agent: '1.2.3' };
  return { agent, report, knownFailures };
}

test("a failure is matched against today's adapter, whatever the report says", () => {
  const unlisted = ['tool.works fails, and the adapter does not list it: It had no effect.'];
  const checks = { 'tool.works': fails('It had no effect.'), 'tool.reported': blockedBy('tool.works') };

  expect(problemsOf(run(checks, [entry()]))).toEqual([]);
  expect(problemsOf(run(checks, [entry({ versions: '<1.0.0' })]))).toEqual(unlisted);
  expect(problemsOf(run(checks, [entry({ check: 'tool.stdin' })]))).toEqual(unlisted);
  expect(problemsOf(run({ 'tool.works': { ...KNOWN, ...fails('It had no effect.') } }))).toEqual(unlisted);
});

test('every unlisted breach and blocking gap is named, and no finding that only warns', () => {
  const checks = {
    'tool.works': { ...fails('It had no effect.', 'It hung.', 'It was slow.'), breaches: 2 },
    'tool.stdin': fails('It read stdin.'),
    'tool.parallel': { result: 'not-verified', reason: 'The engine died.', trouble: true },
  };

  expect(problemsOf(run(checks, [entry()]))).toEqual([
    'tool.works fails, and the adapter does not list it: It hung.',
    'tool.stdin fails, and the adapter does not list it: It read stdin.',
    'tool.parallel is not verified: The engine died.',
  ]);
});

test('a run that is not whole is refused', () => {
  const [interrupted, filtered] = [run({}), run({ 'tool.works': 'not-verified' })];
  interrupted.report.status = 'interrupted';
  filtered.report.targets[0].checks[1].skipped = true;

  expect([interrupted, filtered, run({ 'turn.second': 'not-verified' })].flatMap(problemsOf)).toEqual([
    'The run is interrupted.',
    'The run left out checks of acp or isolation.',
    'It completed no turns.',
  ]);
});

test('agents that fail for the same reason share a row', () => {
  const checks = { 'tool.works': fails('It had no effect.'), 'tool.reported': blockedBy('tool.works') };
  const tables = agentTables([run(checks, [entry()]), run({ ...checks, 'tool.reported': 'warn' }, [entry()], 'two')]);

  expect(tables.split('\n').filter((line) => /one|two/.test(line))).toEqual([
    '| one 1.2.3 | 1 | 1 | 0 | 1 | 0 |',
    '| two 1.2.3 | 1 | 1 | 1 | 0 | 0 |',
    '| `tool.works` | one, two | It writes nothing. |',
    '| `tool.reported` | two | one |',
  ]);
});
