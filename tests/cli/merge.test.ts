import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSources } from '../../reports/merge/sources.ts';
import { bringTranscripts } from '../../reports/merge/transcripts.ts';
import { writeReport } from '../../reports/output.ts';
import { checkOf, fullReport } from '../reports/full-run.ts';
import { makeFolder } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';

const TRANSCRIPT = 'transcripts/agent/acp/conversation.jsonl';
const frame = (text) => `${JSON.stringify({ ms: 1, channel: 'stdout', text })}\n`;
const job = (more = {}, transcripts = [TRANSCRIPT]) => {
  const evidence = [{ label: 'stdout', text: 'x', transcript: transcripts[0], line: 1 }];
  const results = { 'turn.reply': { result: 'pass', evidence } };
  return JSON.stringify(fullReport({ layers: ['acp'], record: { transcripts }, results, ...more }));
};
const read = (...path) => readFileSync(join(...path), 'utf8');

test('merges the reports under a folder with their transcripts, and then shows a job that was lost', async () => {
  const cwd = makeFolder({
    'all jobs/scripted/report.json': `\uFEFF${job()}`,
    [`all jobs/scripted/${TRANSCRIPT}`]: frame('scripted'),
    'all jobs/live/report.json': job({ model: 'live' }),
    [`all jobs/live/${TRANSCRIPT}`]: frame('live'),
    'cut/report.json': job({ name: 'cut' }).slice(0, 500),
  });
  const good = await runCli(['merge', 'all jobs', '--expect', 'agent'], { cwd });
  expect(good.exitCode, good.stderr).toBe(0);
  const report = JSON.parse(read(cwd, 'canary-report/report.json'));
  expect(report.targets).toHaveLength(1);
  expect(read(cwd, 'canary-report', checkOf(report, 'turn.reply').evidence[0].transcript)).toBe(frame('live'));
  expect(report.targets[0].rows[1].transcripts.map((path) => read(cwd, 'canary-report', path)).sort()).toEqual([
    frame('live'),
    frame('scripted'),
  ]);

  // The search now comes upon the last merge's output, which is no input.
  const bad = await runCli(['merge', '.', 'absent', '--expect=agent, cut'], { cwd });
  expect(bad.exitCode).toBe(1);
  expect(bad.stdout).toMatch(/Cannot read the report cut\/report.json[\s\S]*There is no report.json in absent/);
  const { targets } = JSON.parse(read(cwd, 'canary-report/report.json'));
  expect(targets.map(({ name, ready, sources }) => [name, ready, sources.length])).toEqual([
    ['agent', true, 2],
    ['cut', false, 0],
  ]);
});

test('nothing to merge is a mistake in the command', async () => {
  const cwd = makeFolder();
  const { exitCode, stderr } = await runCli(['merge', 'jobs'], { cwd });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('There is no report.json in jobs.')]);
  expect(existsSync(join(cwd, 'canary-report'))).toBe(false);
});

test.for([
  ['an empty folder', ['empty'], undefined, false],
  ["an empty folder, after a run's own report", ['empty'], 'run-1', false],
  ['no path', [], undefined, false],
  ['an unknown option', ['empty', '--expct=a'], undefined, false],
  ['a path among the transcripts', ['canary-report/transcripts/mine'], undefined, false],
  ['the last report, which is an input', ['canary-report'], undefined, true],
  ["a mistyped --out, beside a run's own report", ['empty', '--ot=a'], 'run-1', true],
])('what is left of the last verdict after %s', async ([, args, runId, ready]) => {
  const cwd = makeFolder({ 'empty/notes': '', 'canary-report/transcripts/mine/notes': '' });
  writeReport(join(cwd, 'canary-report'), { ...fullReport(), runId });
  expect((await runCli(['merge', ...args], { cwd })).exitCode).toBe(2);
  expect(JSON.parse(read(cwd, 'canary-report/report.json'))).toMatchObject({ ok: ready, ready });
  expect(read(cwd, 'canary-report/report.md').includes('This merge could not start')).toBe(!ready);
});

test("a mistyped path loses neither a run's report nor its transcripts, even twice", async () => {
  const text = job();
  const cwd = makeFolder({ 'out/report.json': text, 'out/transcripts/a': 'A', 'out/.transcripts': 'transcripts/a\n' });
  const merge = () => runCli(['merge', 'rusn', '--out', 'out'], { cwd });
  expect((await merge()).stderr).toContain('withdrawn-report.json');
  await merge();
  expect([read(cwd, 'out/withdrawn-report.json'), read(cwd, 'out/transcripts/a')]).toEqual([text, 'A']);
  expect(JSON.parse(read(cwd, 'out/report.json')).ready).toBe(false);
});

test.for(['out', 'out/report.json', '.'])("never replaces a run's own report, found through %s", async (path) => {
  const cwd = makeFolder({ 'out/report.json': job() });
  await expect(readSources([join(cwd, path)], join(cwd, 'out'))).rejects.toThrow('Name another folder with --out');
});

test('a copy of a report counts once', async () => {
  const text = job();
  const cwd = makeFolder({ 'a/report.json': text, 'b/report.json': text });
  expect((await readSources([cwd, join(cwd, 'a')], join(cwd, 'out'))).sources).toHaveLength(1);
});

test("copies nothing from outside a report's own transcripts", async () => {
  const paths = ['../other.jsonl', 'transcripts/../../other.jsonl', 'transcripts/link.jsonl'];
  const cwd = makeFolder({ 'job/report.json': job({}, paths), 'job/transcripts/a': '', 'other.jsonl': frame('other') });
  symlinkSync(join(cwd, 'other.jsonl'), join(cwd, 'job/transcripts/link.jsonl'));
  const out = join(cwd, 'out');
  const { source, missing } = await bringTranscripts((await readSources([cwd], out)).sources[0], 1, out);
  expect([missing, existsSync(out)]).toEqual([3, false]);
  expect(checkOf(source.report, 'turn.reply').evidence).toEqual([{ label: 'stdout', text: 'x' }]);
});
