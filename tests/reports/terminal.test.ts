import { describe, expect, test } from 'vitest';
import { chosenChecks } from '../../reports/name-filter.ts';
import { renderTerminal } from '../../reports/render/terminal.ts';
import { blockedBy, KNOWN, layer, plan, reportOf, seen, suite, target } from './sample-run.ts';

const frame = (line) => ({ label: 'agent 1 stdout', text: '{}', transcript: 'transcripts/agent/acp/talk.jsonl', line });
const stderr = { label: 'agent 1 stderr, at its end', text: 'Error: boom\n::error::\x1b[2J', lastStderr: true };

test('the terminal gets the rows that were asked for, each cause and warning, and where to look', () => {
  const report = reportOf({
    'turn.broken': { result: 'fail', reason: 'It crashed.', advice: 'Read stderr.', evidence: [frame(7), stderr] },
    'turn.next': blockedBy('turn.broken'),
    'init.old': KNOWN,
    'init.odd': { result: 'warn', evidence: [frame(2)] },
    'init.fixed': { ...KNOWN, result: 'pass' },
  });
  expect(renderTerminal(report, { out: '/out', color: false }).split('\n')).toEqual([
    '',
    'Canary report: agent',
    '  ACP protocol smoke  Fail  1 failed, 1 known failure, 1 passed, 1 warning, 1 not verified.',
    '  Blocks: It crashed.',
    '    `turn.broken` failed. Side: agent. It kept 1 check from running.',
    '    Next: Read stderr.',
    '    Transcript: /out/transcripts/agent/acp/talk.jsonl:7',
    '    Its last stderr:',
    '    | Error: boom',
    '    | ::error::\\u001b[2J',
    '  Known: `init.old`: Saw init.old.',
    '  Warning: `init.odd`: Saw init.odd.',
    '    Transcript: /out/transcripts/agent/acp/talk.jsonl:2',
    '  Note: the known failure of init.fixed no longer occurs.',
    '',
    expect.stringMatching(/^Blocked\. 1 blocking cause/),
    'Report: /out/report.md',
    '',
  ]);
});

test('two checks that show one cause are one entry', () => {
  const failure = { result: 'fail', causeKeys: [{ key: 'command-left', summary: 'A command is left running.' }] };
  const text = renderTerminal(reportOf({ a: failure, b: failure }), { out: '/out', color: false });
  expect(text.match(/Blocks:.*\n.*/g)).toEqual([
    'Blocks: A command is left running.\n    `a`, `b` failed. Side: agent.',
  ]);
});

describe('with -t', () => {
  const left = (id, where?) => ({ ...seen(id, {}, where), filteredOut: true });
  const chosenOf = (tests, more = {}) => chosenChecks(reportOf({ a: {}, b: {}, c: {} }, { tests, ...more }), { tests });

  test.for([
    ['a pass', 'pass', true],
    ['a warning', 'warn', true],
    ['a known failure', KNOWN, true],
    ['a failure', 'fail', false],
    ['a check that is not verified', 'not-verified', false],
    ['a check that depends on one that was left out', blockedBy('c'), false],
    ['a check with .skip', {}, false],
  ])('%s beside a pass', ([, result, ok]) => {
    expect(chosenOf([seen('a', 'pass'), seen('b', result), left('c')]).report.ok).toBe(ok);
  });

  test('a check that a failure outside the pattern kept from running blocks with no --project too', () => {
    const { report } = chosenOf([seen('a', 'pass'), seen('b', blockedBy('c')), left('c')], { named: [] });
    expect([report.ok, report.targets[0].causes[0].advice]).toEqual([false, 'Add c to -t to see why.']);
  });

  test('a pattern that matches nothing blocks, and says so', () => {
    const chosen = chosenOf([left('a'), left('b'), left('c')]);
    expect(chosen.report.ok).toBe(false);
    expect(renderTerminal(chosen.report, { out: '/out', color: false, chosen })).toContain('-t matches no check');
  });

  test('a problem of the run, or a named layer that did not run, still blocks', () => {
    const tests = [seen('a', 'pass'), left('b'), left('c')];
    expect(chosenOf(tests, { problems: [{ message: 'Cleanup failed.', layer: 'other' }] }).report.ok).toBe(false);
    const layers = [layer('acp', ['a', 'b', 'c']), layer('discord', ['d'])];
    expect(chosenOf(tests, { layers, named: ['acp', 'discord'] }).report.ok).toBe(false);
  });

  test('a pattern may choose one target of two', () => {
    const other = { target: 'other' };
    const tests = ['a', 'b', 'c'].flatMap((id) => [seen(id, 'pass'), left(id, other)]);
    const { report } = chosenOf(tests, { plan: plan(target('agent'), target('other')), suites: [suite()] });
    expect([report.ok, report.ready, report.targets.map(({ name }) => name)]).toEqual([true, false, ['agent']]);
  });
});
