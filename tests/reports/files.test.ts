import fs from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { expect, test, vi } from 'vitest';
import { listTranscripts } from '../../harness/evidence/transcript-list.ts';
import { notStartedPlugin } from '../../reports/not-started.ts';
import { replaceReport, writeReport } from '../../reports/output.ts';
import { readReport } from '../../reports/read-report.ts';
import { makeFolder, REPO, runCanary } from '../support/run-canary.ts';
import { blockedBy, KNOWN, reportOf, suite } from './sample-run.ts';

const report = reportOf({ a: 'pass', b: KNOWN, c: blockedBy('b') });
const published = JSON.parse(fs.readFileSync(join(REPO, 'schemas/report.schema.json'), 'utf8'));
const list = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

test('what is written fits the published schema, and is read back whole', async () => {
  const out = join(makeFolder(), 'new/out');
  writeReport(out, report);
  expect(list(out)).toEqual(['junit.xml', 'report.html', 'report.json', 'report.md']);
  const json = JSON.parse(fs.readFileSync(join(out, 'report.json'), 'utf8'));
  const validator = new Validator(published, '2020-12');
  expect(validator.validate(json).errors).toEqual([]);
  expect(validator.validate({ ...json, targets: [{}] }).valid).toBe(false);
  expect(await readReport(join(out, 'report.json'))).toEqual(report);
});

test('the reader takes a BOM and fields that it does not know', async () => {
  const folder = makeFolder({ 'report.json': `\uFEFF${JSON.stringify({ ...report, added: 1 })}\r\n` });
  expect(await readReport(join(folder, 'report.json'))).toEqual(report);
});

test('the reader takes UTF-16, as PowerShell saves it', async () => {
  const file = join(makeFolder({}), 'report.json');
  fs.writeFileSync(file, `\uFEFF${JSON.stringify(report)}`, 'utf16le');
  expect(await readReport(file)).toEqual(report);
});

test.for([
  ['a newer version', { 'report.json': '{"schemaVersion":2}' }, /schema version 2.*Upgrade/],
  ['another file', { 'report.json': JSON.stringify({ ...report, ok: 'yes' }) }, /not a canary report: ok:/],
  ['null', { 'report.json': 'null' }, /not a canary report/],
  ['half a file', { 'report.json': '{"sche' }, /Cannot read.*Run the canary/],
  ['no file', {}, /Cannot read.*ENOENT/],
])('the reader refuses %s', async ([, files, message]) => {
  const error = await readReport(join(makeFolder(files), 'report.json')).catch((thrown) => thrown);
  expect(error.name).toBe('UsageError');
  expect(error.message).toMatch(message);
});

const TURN = 'transcripts/agent/acp/turn.jsonl';
const FRAME = '{"ms":3,"channel":"stdout","text":""}\n';

test.for([
  ['a run that was killed', (out, files) => listTranscripts(out, files)],
  [
    'a release that kept no list',
    (out, transcripts) => writeReport(out, reportOf({ a: 'pass' }, { suites: [suite({}, { transcripts })] })),
  ],
])("the transcripts of %s go, and the user's own files stay", ([, leave]) => {
  const elsewhere = makeFolder({ 'linked.jsonl': FRAME });
  const mine = ['notes.jsonl', 'transcripts/agent/acp/turn-saved.jsonl', 'transcripts/mine/acp/turn.jsonl'];
  const ours = [TURN, 'transcripts/other/acp/turn.jsonl'];
  const out = makeFolder(Object.fromEntries([...mine, ...ours].map((path) => [path, FRAME])));
  fs.symlinkSync(elsewhere, join(out, 'transcripts/link'));
  leave(out, [...ours, 'transcripts/link/linked.jsonl', 'transcripts/../notes.jsonl', 'notes.jsonl']);
  replaceReport(out, report);
  expect([...mine, ...ours].filter((path) => fs.existsSync(join(out, path)))).toEqual(mine);
  expect(fs.readdirSync(join(out, 'transcripts')).sort()).toEqual(['agent', 'link', 'mine']);
  expect(list(elsewhere)).toEqual(['linked.jsonl']);

  // The path is now free for the user.
  fs.writeFileSync(join(out, TURN), FRAME);
  replaceReport(out, report);
  expect(fs.existsSync(join(out, TURN))).toBe(true);
});

test('a run lists its transcripts apart from its report, which a kill would leave unfinished', async () => {
  const { out } = await runCanary({ args: ['-t', 'turn.reply'], env: { CANARY_AGENT: 'control' } });
  fs.copyFileSync(join(out, 'transcripts/control/acp/conversation.jsonl'), join(out, 'transcripts/saved.jsonl'));
  writeReport(out, reportOf({}, { status: 'unfinished' }));
  replaceReport(out, report);
  expect(list(join(out, 'transcripts'))).toEqual(['saved.jsonl']);
});

test.for([
  ['its own report stays, also after the machine has slept', new Date(), 'finished'],
  ["an earlier run's report goes", new Date(0), 'not-started'],
])('when Vitest exits with an error, %s', async ([, startedAt, status], { onTestFinished }) => {
  const out = makeFolder();
  writeReport(out, reportOf({ a: 'fail' }, { startedAt }));
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
  vi.spyOn(process, 'once').mockImplementationOnce((_exit, listener) => listener(1));
  notStartedPlugin([], () => out).configResolved({ root: out });
  expect((await readReport(join(out, 'report.json'))).status).toBe(status);
});

test('an output that cannot be written is one clear error, and the others are still replaced', () => {
  const out = makeFolder({ 'report.json/kept': '', 'report.md': 'old' });
  expect(() => writeReport(out, report)).toThrow(/Cannot write the canary report.*Set CANARY_OUT/);
  expect(list(out)).toEqual(['junit.xml', 'report.html', 'report.json', 'report.json/kept', 'report.md']);
  expect(fs.readFileSync(join(out, 'report.md'), 'utf8')).toContain('## Canary report');
});
