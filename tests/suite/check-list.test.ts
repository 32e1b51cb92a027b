import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CHECK_LIST_FILE, checkList } from '../../scripts/write-check-list.ts';
import { LAYERS } from '../../suites/layers.ts';

test('docs/checks.md is current: npx tsx scripts/write-check-list.ts', () => {
  expect(readFileSync(CHECK_LIST_FILE, 'utf8')).toBe(checkList());
});

test.for(LAYERS)('$id has a ground for each of its checks, and for nothing else', ({ checks, grounds = {} }) => {
  expect(Object.keys(grounds).sort()).toEqual(Object.keys(checks).sort());
});
