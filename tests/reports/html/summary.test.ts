import { expect, test } from 'vitest';
import { renderHtml } from '../../../reports/render/html.ts';
import { makeFolder } from '../../support/run-canary.ts';
import { fullReport } from '../full-run.ts';
import { KNOWN, reportOf, suite } from '../sample-run.ts';
import { across, DESKTOP, open, PHONE, sample, unfold, upgrade } from './pages.ts';

async function causesOf(page) {
  const cells = await page.locator('.causes tr:not([hidden]) td').allInnerTexts();
  const texts = cells.map((text) => text.replace(/\n+/g, ' | '));
  return Array.from({ length: texts.length / 4 }, (_, row) => texts.slice(row * 4, row * 4 + 4));
}

test.for([DESKTOP, PHONE])(
  'at $viewport.width px it opens on the verdict and the causes, new ones first',
  async (size, context) => {
    const { page, pane } = await open(context, upgrade(), {}, size);
    expect(await page.innerText('.verdict')).toMatch(/^Blocked\s+3 blocking causes: 2 new, 1 already broken/);
    expect(await causesOf(page)).toEqual([
      ['New', 'Blocks', 'Agent', 'Saw cancel.stops-work. | Fix: End the command. | cancel.stops-work'],
      ['New', 'Blocks', 'Gateway', 'Saw thread.cancel. | Fix: Pass the cancel on. | thread.cancel'],
      ['Already broken', 'Blocks', 'Agent', 'Saw wire.absolute-paths. | wire.absolute-paths'],
      ['Known', 'Does not block', 'Agent', 'Saw turn.failure-visible. | turn.failure-visible'],
    ]);
    const { y, height } = await page.locator('.causes').boundingBox();
    expect(y + height).toBeLessThan(size.viewport.height);
    await page.getByRole('link', { name: 'thread.cancel' }).click();
    await pane.getByRole('heading', { name: 'thread.cancel Fail Blocks Regression' }).waitFor();
  },
);

test('a matrix has each cause once, with its targets, and hides none that blocks', async (context) => {
  const all = (ids, result) => Object.fromEntries([...ids].map((id) => [id, result]));
  const report = across({
    good: { a: 'pass', ...all('xyz', KNOWN) },
    bad: { ...all('abcdefg', 'fail'), z: 'pass' },
    other: { a: { result: 'fail', reason: 'Other words.' }, z: 'pass' },
  });
  const { page } = await open(context, report);
  const causes = await causesOf(page);
  expect(causes.map(([, blocks]) => blocks)).toEqual(Array(7).fill('Blocks'));
  expect(causes[0]).toEqual([
    'Not compared',
    'Blocks',
    'Agent',
    'Saw a. | On bad, other · a · the words above are for bad',
  ]);
  await page.getByRole('button', { name: 'Show 3 more that do not block' }).click();
  expect(await causesOf(page)).toHaveLength(10);
  expect(await page.innerText('.targets')).toMatch(/bad\s.*Blocked.*other\s.*Blocked.*good\s.*Ready in part/s);
});

test.for([
  [{}, 'Ready'],
  [{ layers: ['acp'] }, 'Ready in part'],
  [{ results: { 'turn.reply': 'not-verified' } }, 'Not ready'],
  [{ run: { status: 'interrupted' } }, 'No verdict'],
])('the verdict claims no more than was seen (%#)', ([settings, verdict]) => {
  expect(renderHtml(fullReport(settings), makeFolder())).toContain(`<title>Canary report: ${verdict}</title>`);
});

test('a target on which layers never ran is green nowhere', async (context) => {
  const { page, visit } = await open(context, fullReport({ layers: ['acp'] }));
  expect(await page.innerText('.verdict')).toMatch(/^Ready in part.*Not run: Image inspection, .*Rollback\./s);
  expect(await page.locator('.verdict.pass').count()).toBe(0);
  await visit({ target: 'agent' });
  expect(await page.locator(':is(h1, h2) .badge:not(.pass)').allTextContents()).toEqual([
    '~Ready in part',
    '~Ready in part',
  ]);
});

test('a run that never began says why', async (context) => {
  const problems = [{ message: 'The config is broken.' }, { message: 'So is the engine.' }];
  const { page } = await open(context, { ...sample, status: 'not-started', problems, targets: [] });
  expect(await page.innerText('main')).toMatch(/^No verdict\s+The config is broken\.\s+So is the engine\./);
});

test('it holds what report.md leaves out: passes, settings, refused hosts and timings', async (context) => {
  const record = { changes: ['Retries are off'], refusedHosts: ['a.example'], traits: { 'Start-up time': 1500 } };
  const { page, pane, visit } = await open(
    context,
    reportOf({ a: 'pass', b: 'not-applicable' }, { suites: [suite({}, record)] }),
  );
  await visit({ target: 'agent' });
  expect(await pane.innerText()).toMatch(/Retries are off.*a\.example/s);
  await visit({ target: 'agent', layer: 'acp' });
  await unfold(page);
  expect(await pane.innerText()).toMatch(
    /Passed \(1\).*Saw a\..*Not applicable \(1\).*Saw b\..*Start-up time\s+1\.5 s/s,
  );
});

test('without JavaScript it still has the verdict, the causes and the rows', async (context) => {
  const { page } = await open(context, sample, {}, { javaScriptEnabled: false });
  expect(await page.innerText('body')).toMatch(
    /Blocked[\s\S]*blocks \(agent, on bad\): Saw beta[\s\S]*bad[\s\S]*ACP protocol smoke: Fail/,
  );
});
