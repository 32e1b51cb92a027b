import { expect, test } from 'vitest';
import { FAILURES } from '../../suites/acp/provider-failures.ts';

test.for([
  ['Failed to read response: error decoding response body', true],
  ['TypeError: terminated', true],
  ['read ECONNRESET', true],
  ['Internal error', false],
  ['No response', false],
])('whether "%s" names a broken stream', ([message, names]) => {
  expect(FAILURES.brokenStream.cause.test(message)).toBe(names);
});
