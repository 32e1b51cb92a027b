import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PUBLISHED_SCHEMAS } from '../../scripts/published-schemas.ts';
import { REPO } from '../support/run-canary.ts';

const FILES = fs.readdirSync(join(REPO, 'schemas'));
const read = (name) => fs.readFileSync(join(REPO, 'schemas', name), 'utf8');

test('the published schemas are current (npx tsx scripts/write-schemas.ts)', () => {
  expect(Object.fromEntries(FILES.map((name) => [name, JSON.parse(read(name))]))).toEqual(PUBLISHED_SCHEMAS);
});

test.for(FILES)('%s allows fields that a later version adds', (name) => {
  expect(read(name)).not.toContain('"additionalProperties": false');
});
