import { expect, test } from 'vitest';
import { blockedBy, reportOf } from '../sample-run.ts';
import { everything, groupsOf, open, rowsOf, sample, upgrade } from './pages.ts';

test('failures are grouped by whether they block, and regressions are among the changes', async (context) => {
  const { page, visit } = await open(context, upgrade());
  await visit({ view: 'checks' });
  expect(await groupsOf(page)).toMatchObject({
    Blocking: ['cancel.stops-work', 'wire.absolute-paths', 'thread.cancel'],
    'Failures that do not block': ['turn.failure-visible'],
    'Changed since the baseline': ['cancel.stops-work', 'thread.cancel', 'cancel.idle'],
    Warnings: ['wire.extensions'],
  });
  expect(await rowsOf(page)).toEqual(
    expect.arrayContaining([
      ['thread.cancel', 'Fail, blocks, regression'],
      ['wire.absolute-paths', 'Fail, blocks, already broken'],
      ['cancel.idle', 'Pass, fixed'],
    ]),
  );
});

test('a check that only waits for a failed one is not counted among what blocks', async (context) => {
  const { page, visit } = await open(context, reportOf({ a: 'fail', b: blockedBy('a') }));
  await visit({ view: 'checks' });
  expect((await groupsOf(page)).Blocking).toEqual(['a']);
  expect(await page.locator('.tally a').first().textContent()).toBe('1 blocking');
});

test('the filter finds results, layers and words, and is kept in the address', async (context) => {
  const { page, visit } = await open(context, upgrade());
  await visit({ view: 'checks' });
  const found = async (words) => {
    await page.getByLabel('Filter checks').fill(words);
    return Object.values(await groupsOf(page)).flat();
  };
  expect(await found('regression')).toEqual(['cancel.stops-work', 'thread.cancel']);
  // Many rules that pass have "fail" in them.
  expect(await found(' FAIL ')).toEqual([
    'cancel.stops-work',
    'wire.absolute-paths',
    'turn.failure-visible',
    'thread.cancel',
  ]);
  expect(await found('already broken')).toEqual(['wire.absolute-paths', 'turn.failure-visible']);
  expect(await found('discord')).toEqual(expect.arrayContaining(['thread.cancel', 'reply.long']));
  expect(await found('absolute-p')).toEqual(['wire.absolute-paths']);
  expect(await found('no-such-thing')).toEqual([]);
  expect(await found('discord failed')).toEqual(['thread.cancel']);
  await page.reload();
  expect(await page.getByLabel('Filter checks').inputValue()).toBe('discord failed');
  expect(await groupsOf(page)).toEqual({ 'Discord gateway E2E': ['thread.cancel'] });
  await page.getByRole('gridcell', { name: 'Fail, blocks' }).click();
  expect(new URL(page.url()).hash).toBe('#target=agent&layer=discord&check=thread.cancel&filter=discord+failed');
});

test('each tally leads to as many checks as it counts', async (context) => {
  const { page } = await open(context, upgrade());
  const tallies = await page.locator('.tally a').allTextContents();
  expect(tallies.slice(0, 6)).toEqual(['3 blocking', '2 regressions', '4 failed', '1 known', '1 warning', '1 fixed']);
  for (const name of tallies) {
    await page.getByRole('link', { name, exact: true }).click();
    await page.locator('.tally [aria-current]', { hasText: name }).waitFor();
    expect(Object.values(await groupsOf(page)).flat(), name).toHaveLength(Number.parseInt(name, 10));
  }
});

test('the keyboard reaches the filter, the cells and the evidence, and the address keeps the place', async (context) => {
  const { page, pane } = await open(context, sample);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return page.evaluate(() => document.activeElement.title || document.activeElement.ariaLabel);
  };
  expect(await press('/')).toBe('Filter checks');
  expect(await press('Tab', 'Tab')).toBe('beta on bad: Fail, blocks');
  expect(await press('ArrowDown', 'ArrowDown', 'ArrowDown', 'End')).toBe('gamma on good: Fail (known)');
  expect(await pane.innerText()).toContain('(seen on 1.2.3): An upstream bug.');
  expect(await press('Enter')).toBe('Evidence');
  expect(await press('Escape')).toBe('gamma on good: Fail (known)');
  await page.reload();
  expect(await pane.innerText()).toContain('Saw gamma.');
  await press('Escape', 'Control+Home', 'ArrowDown', 'Enter');
  expect((await groupsOf(page)).Blocking).toEqual([]);
  await press('/', 'A', 'L', 'P');
  expect(await groupsOf(page)).toEqual({ 'ACP protocol smoke': ['alpha'] });
});

test('the baseline and the checklist are in the grid, and lead to their checks', async (context) => {
  const { page, pane, visit } = await open(context, everything('broken'));
  await visit({ view: 'checks' });
  expect(await rowsOf(page)).toEqual(
    expect.arrayContaining([
      ['broken', 'Fail, blocks, regression'],
      ['mended', 'Pass, fixed'],
      ['Session persistence', 'Fail'],
    ]),
  );
  await visit({ target: 'broken' });
  expect(await pane.innerText()).toMatch(/Regression \(1\)[\s\S]*Fixed \(1\)[\s\S]*Version\s+0\.16\s+broken/);
  await pane.getByRole('link', { name: 'Session persistence' }).click();
  // The view before has a link of the same name, which could be replaced in the middle of the click.
  await pane.getByRole('heading', { name: 'Session persistence' }).waitFor();
  await pane.locator('.checks').getByRole('link', { name: 'broken' }).click();
  await pane.getByText('On the baseline').waitFor();
});
