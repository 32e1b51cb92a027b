import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { show } from '../../../harness/base/json.ts';
import { embedTranscripts, MAX_EMBEDDED, MAX_EMBEDDED_EACH } from '../../../reports/render/html-transcripts.ts';
import { makeFolder } from '../../support/run-canary.ts';
import { reportOf } from '../sample-run.ts';
import { across, citing, FILE, jsonl, open, rowsOf } from './pages.ts';

test('the timeline marks what is cited, and folds away neither its request nor the cancel in between', async (context) => {
  const noise = Array.from({ length: 10 }, () => ['agent stderr', 'noise']);
  const entries = [
    ['agent stdin', '{"id":4,"method":"session/prompt"}'],
    ['model', 'reply "One", held open'],
    ['agent stdin', '{"method":"session/cancel"}'],
    ['agent stdout', '{"id":4,"result":{"stopReason":"end_turn"}}'],
  ].flatMap((entry) => [...noise, entry]);
  const check = { result: 'fail', evidence: [22, 44].flatMap((line) => citing(line).evidence) };
  const { pane, visit } = await open(context, reportOf({ a: check }), { [FILE]: jsonl(entries) });
  await visit({ check: 'a' });
  const shown = (selector) => pane.locator(`${selector} .what`).filter({ hasNotText: 'noise' }).allTextContents();
  const [held, answer] = ['reply "One", held open', expect.stringMatching(/^answer to session\/prompt.*end_turn/)];
  expect(await shown('li')).toEqual(['session/prompt', held, 'session/cancel', answer]);
  expect(await shown('li:has(mark)')).toEqual([held, answer]);
  expect(await pane.getByRole('button', { name: /more events/ }).count()).toBe(4);
});

test('JSON is shown with no escapes, and as sent where parsing would hide a defect', async (context) => {
  const inner = JSON.stringify({ error: { message: 'No quota' } });
  const frame = JSON.stringify({ id: 1, error: { data: inner, message: 'One\nTwo' } });
  const twice = '{"id":1,"id":2}';
  const check = {
    result: 'fail',
    reason: `It ended with "end_turn" and ${show(inner)}, and then ${show(inner, 20)}`,
    evidence: [...citing(1).evidence, { label: 'frame', text: twice }],
  };
  const { page, pane, visit } = await open(context, reportOf({ a: check }), {
    [FILE]: jsonl([['agent stdout', frame]]),
  });
  const sentence = `It ended with "end_turn" and ${inner}, and then {"error":{"messa…`;
  expect(await page.innerText('.wrong')).toBe(sentence);
  await visit({ check: 'a' });
  await pane.locator('.cited summary').click();
  expect(await pane.locator('.cited .json').innerText()).toMatch(/error:\s+data: \{"error".*message: One\nTwo/s);
  const text = await pane.innerText();
  expect(text).toContain(sentence);
  expect(text).toContain(twice);
  expect(text).not.toContain('\\');
  await pane.locator('.cited').getByText('As sent').click();
  expect(await pane.locator('.cited pre').innerText()).toBe(frame);
});

test('a long transcript keeps the cited line and its neighbours, under their own numbers', async (context) => {
  const entries = Array.from({ length: 5000 }, (_, index) => ['agent stderr', `entry ${index + 1} ${'<'.repeat(200)}`]);
  const { pane, visit } = await open(context, reportOf({ a: citing(3000) }), { [FILE]: jsonl(entries) });
  await visit({ check: 'a' });
  expect(await pane.locator('li.cited').innerText()).toContain('entry 3000 ');
  await pane
    .getByRole('button', { name: /more events/ })
    .first()
    .click();
  expect(await pane.innerText()).toMatch(/2,\d+ entries left out[\s\S]*entry 2990 /);
});

test('200 failing targets share the room for transcripts, and can be filtered', async (context) => {
  const names = Array.from({ length: 200 }, (_, index) => `variant-${index}`);
  const path = (name) => `transcripts/${name}.jsonl`;
  const text = jsonl(Array.from({ length: 100 }, () => ['model', 'x'.repeat(MAX_EMBEDDED_EACH / 400)]));
  const report = across(Object.fromEntries(names.map((name) => [name, { a: citing(50, path(name)), b: 'pass' }])));
  const files = Object.fromEntries(names.map((name) => [path(name), text]));
  const embedded = [...embedTranscripts(report, makeFolder(files)).values()];
  expect(embedded).toHaveLength(200);
  expect(embedded.join('').length).toBeLessThanOrEqual(MAX_EMBEDDED);

  const { page, visit } = await open(context, report);
  await visit({ view: 'checks' });
  expect((await rowsOf(page))[0]).toHaveLength(201);
  await page.getByLabel('Filter targets').fill('variant-199');
  expect((await rowsOf(page))[0]).toEqual(['Check', 'variant-199']);
  expect(page.url()).toMatch(/#view=checks&targets=variant-199$/);
});

test('only a transcript in the output folder is embedded', () => {
  const text = jsonl([['model', 'private']]);
  const root = makeFolder({ 'outside.jsonl': text, 'out/transcripts/notes.txt': 'private', [`out/${FILE}`]: text });
  fs.symlinkSync(join(root, 'outside.jsonl'), join(root, 'out/transcripts/link.jsonl'));
  const paths = ['../outside.jsonl', 'transcripts/link.jsonl', 'transcripts/notes.txt', 'transcripts', FILE];
  const report = reportOf(Object.fromEntries(paths.map((path) => [path, citing(1, path)])));
  expect([...embedTranscripts(report, join(root, 'out')).keys()]).toEqual([FILE]);
});
