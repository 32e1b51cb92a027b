import { expect, test } from 'vitest';
import { HarnessError } from '../../harness/base/errors.ts';
import { QUIET_MS } from '../../harness/base/wait.ts';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { Transcript } from '../../harness/evidence/transcript.ts';
import { awaitHealthy } from '../../suites/rollback/health.ts';

const context = {
  target: { image: { resolved: { config: { healthcheck: ['CMD', 'probe'] } } } },
  transcript: new Transcript('t.jsonl', new Redactor()),
};
const refusing = { exec: () => Promise.reject(new HarnessError('The container is not running')) };

test('a container whose exit the engine reports late has failed its healthcheck', async () => {
  const reported = performance.now() + 3 * QUIET_MS;
  await expect(awaitHealthy(context, refusing, () => performance.now() < reported, 60_000)).rejects.toThrow(
    'The container stopped before its healthcheck passed',
  );
});

test("a refusal for a container that keeps running is the engine's trouble", async () => {
  await expect(awaitHealthy(context, refusing, () => true, 0)).rejects.toThrow(HarnessError);
});
