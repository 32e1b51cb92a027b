// The process runtime's tests again, with what macOS has: a process table from ps, and a long temporary folder behind a link.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';

const root = realpathSync(mkdtempSync('/tmp/macos-'));
afterAll(() => rmSync(root, { recursive: true }));

/** A folder whose real path has this many bytes, named as macOS names its own. */
function linkedFolder(bytes) {
  const name = 'x'.repeat(bytes - `${root}/private/var//T`.length);
  mkdirSync(join(root, 'private/var', name, 'T'), { recursive: true });
  return `${root}/var/${name}/T/`;
}

symlinkSync('private/var', join(root, 'var'));
// The table is chosen when its module loads, so everything is imported after this.
Object.assign(process.env, { AGENT_CANARY_PROCESS_TABLE: 'ps', TMPDIR: linkedFolder(56) });

test('the table is the one from ps, whose start times are dates', async () => {
  const { systemTable } = await import('../../harness/runtime/process/process-table.mjs');
  expect(systemTable.get(process.pid).start).toBeGreaterThan(Date.UTC(2020));
});

test("a target's folders are no longer than macOS's own TMPDIR", async () => {
  const { openEnvironment } = await import('./support.ts');
  const { home, temp } = (await openEnvironment()).environment.paths;
  for (const folder of [home, temp]) expect(folder.replace(/^\/tmp/, '/private/tmp').length).toBeLessThanOrEqual(48);
});

test('claims on two bot tokens stay apart in a temporary folder too long for a socket', async () => {
  const { claimHere } = await import('../../harness/layers/discord/chats/token-claim.ts');
  vi.stubEnv('TMPDIR', linkedFolder(120));
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const token of ['one', 'two']) onTestFinished(await claimHere(root + token));
  await expect(claimHere(`${root}one`)).rejects.toThrow('Another canary');
});

describe('contract', () => import('./process-contract.test.ts'));
describe('family', () => import('./process-family.test.ts'));
describe('environment', () => import('./process-environment.test.ts'));
describe('reaper', () => import('./reaper.test.ts'));
