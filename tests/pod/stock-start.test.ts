import { expect, test } from 'vitest';
import { watchStockStart } from '../../harness/layers/image/stock-start.ts';
import { needsTestBed, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();

test.for([
  ['["sh", "-c", "echo up; sleep 300"]', { exit: undefined, idle: true, output: 'up' }],
  ['["sh", "-c", "echo down >&2; exit 3"]', { exit: { code: 3, signal: null }, idle: false, output: 'down' }],
  ['["absent"]', { exit: { code: 127, signal: null }, idle: false, output: expect.stringContaining('absent') }],
])('the engine shows what becomes of CMD %s', async ([command, expected], context) => {
  needsTestBed(context);
  const image = await bed.resolve(await bed.build(`FROM agent-canary-test/sidecar\nCMD ${command}`));
  expect(await watchStockStart(await bed.run(), image, { limitMs: 60_000 })).toEqual(expected);
});
