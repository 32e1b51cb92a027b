import { expect, test } from 'vitest';
import { addressOf } from '../../../reports/page-address.mjs';
import { reportOf } from '../sample-run.ts';
import { citing, DESKTOP, FILE, jsonl, open, PHONE, sample } from './pages.ts';

const ids = Array.from({ length: 60 }, (_, index) => `check-${index}`);
const many = reportOf(Object.fromEntries(ids.map((id) => [id, citing(100)])));
const files = { [FILE]: jsonl(Array.from({ length: 200 }, (_, index) => ['agent stderr', `entry ${index}`])) };

const goBack = (page) =>
  page.evaluate(
    () =>
      new Promise((resolve) => {
        addEventListener('hashchange', () => resolve(null), { once: true });
        history.back();
      }),
  );

/** What the reader sees. Each check is in two groups, so the row tells which of its cells is selected. */
const viewOf = (page) =>
  page.evaluate(() => ({
    address: location.hash,
    row: document.querySelector('[aria-selected]')?.closest('tr').rowIndex,
    text: document.querySelector('main').textContent,
    offsets: ['html', '.scroller', '.pane'].map((selector) => document.querySelector(selector).scrollTop),
  }));

test('Back returns to the last cell, with its open folds and its scroll places', async (context) => {
  const { page, pane, visit } = await open(context, many, files, DESKTOP);
  await visit({ view: 'checks' });
  const cell = (id) => page.getByTitle(`${id} on agent`).last();
  await cell('check-40').click();
  await pane
    .getByRole('button', { name: /more events/ })
    .first()
    .click();
  await pane.evaluate((element) => element.scrollTo(0, 700));
  const left = await viewOf(page);
  expect(left.offsets).toEqual([0, expect.toSatisfy((top) => top > 1000), 700]);

  await cell('check-41').click();
  await goBack(page);
  expect(await viewOf(page)).toEqual(left);

  await page.getByRole('link', { name: 'Summary' }).click();
  await page.locator('.verdict').waitFor();
  await goBack(page);
  expect(await viewOf(page)).toEqual(left);

  // A run of arrow keys is one step, and so is what is typed into the filter.
  await page.keyboard.press('Escape');
  for (let step = 0; step < 3; step++) await page.keyboard.press('ArrowUp');
  await goBack(page);
  expect(await viewOf(page)).toEqual(left);
  await page.getByLabel('Filter checks').pressSequentially('k-7');
  await goBack(page);
  expect(await viewOf(page)).toEqual(left);
});

test('on a phone, Back returns from the evidence to the place in the summary or the grid', async (context) => {
  const { page, pane, visit } = await open(context, many, files, PHONE);
  for (const link of [page.getByRole('link', { name: 'check-40' }), page.getByTitle('check-40 on agent').first()]) {
    await link.scrollIntoViewIfNeeded();
    const { offsets, address } = await viewOf(page);
    expect(Math.max(...offsets)).toBeGreaterThan(500);
    await link.click();
    await pane.getByRole('heading', { name: 'check-40' }).waitFor();
    expect((await viewOf(page)).offsets).toEqual([0, 0, 0]);
    await goBack(page);
    expect(await viewOf(page)).toMatchObject({ offsets, address });
    if (!address) await visit({ view: 'checks' });
  }
});

test("a check's address keeps its form, may leave out the target, and is told apart from another run's", async (context) => {
  const place = { target: 'good', layer: 'acp', check: 'beta' };
  expect(addressOf(place)).toBe('#target=good&layer=acp&check=beta');
  const { pane, visit } = await open(context, sample);
  await visit(place);
  expect(await pane.innerText()).toMatch(/^good .*beta.*Pass/s);
  await visit({ check: 'gamma' });
  expect(await pane.innerText()).toMatch(/^good .*gamma.*Fail/s);
  await visit({ ...place, check: 'gone' });
  expect(await pane.innerText()).toContain('This report has no check gone.');
});
