import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { HarnessError } from '../../harness/base/errors.ts';
import { ReaperNote } from '../../harness/runtime/reaper/notes.mjs';
import { startReaper } from '../../harness/runtime/reaper/reaper.ts';
import { eventually, started } from './contract.ts';
import { bystander, needsLinux, openEnvironment, processesNaming, stateOf } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

function temporaryFolder(parent = tmpdir()) {
  const folder = realpathSync(mkdtempSync(join(parent, 'reaper test-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function cleanupModule(body) {
  const path = join(temporaryFolder(), 'cleanup.mjs');
  writeFileSync(path, `import fs from 'node:fs'; export default async (data) => { ${body} };`);
  return pathToFileURL(path).href;
}

test('makes two private folders, one of them outside /tmp', async () => {
  const { scratch, finish } = await startReaper('run-id');
  onTestFinished(finish);
  for (const folder of Object.values(scratch)) {
    expect(realpathSync(folder)).toBe(folder);
    expect(statSync(folder).mode & 0o777).toBe(0o700);
  }
  expect(scratch.outside).toContain('run-id');
  for (const open of ['/tmp', tmpdir()]) expect(scratch.outside.startsWith(`${realpathSync(open)}/`)).toBe(false);
});

test('falls back to the cache folder when /var/tmp is the temporary folder, and says so when there is none', async () => {
  const cache = temporaryFolder(import.meta.dirname);
  const usable = !cache.startsWith(`${realpathSync('/tmp')}/`) && !cache.startsWith(`${realpathSync('/var/tmp')}/`);
  vi.stubEnv('TMPDIR', '/var/tmp');
  vi.stubEnv('XDG_CACHE_HOME', usable ? cache : undefined);
  const { scratch, finish } = await startReaper('fallback');
  await finish();
  expect(scratch.outside).toContain(usable ? cache : '/.cache/');

  vi.stubEnv('XDG_CACHE_HOME', '/var/tmp/cache');
  await expect(startReaper('fallback')).rejects.toThrow('Set XDG_CACHE_HOME');
});

test('finish ends what a runtime left open, removes the folders and ends the reaper', async (context) => {
  needsLinux(context);
  const { environment, reaper } = await openEnvironment();
  const { line } = await started(environment, 'trap "" TERM; echo $$; exec sleep 300');
  // A process shows no environment in the middle of an exec.
  await eventually(() => expect(processesNaming(reaper.scratch.inside)).toHaveLength(2));
  await Promise.all([reaper.finish(), reaper.finish()]);
  expect(stateOf(line)).toBe('gone');
  expect(processesNaming(reaper.scratch.inside)).toEqual([]);
  expect(Object.values(reaper.scratch).filter(existsSync)).toEqual([]);
  await expect(environment.spawn(['true'])).rejects.toThrow(HarnessError);
});

test('finish names what a cleanup could not remove, and skips one that was withdrawn', async () => {
  const { scratch, finish } = await startReaper('leftovers');
  const note = (body, data) => {
    const made = new ReaperNote(scratch);
    made.write({ kind: 'cleanup', module: cleanupModule(body), data });
    return made;
  };
  note('return [data];', 'volume one');
  note('throw new Error(data);', 'engine is down');
  note('return [data];', 'volume two').withdraw();
  const error = await finish().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(HarnessError);
  expect(error.message).toContain('volume one');
  expect(error.message).toContain('engine is down');
  expect(error.message).not.toContain('volume two');
  expect(Object.values(scratch).filter(existsSync)).toEqual([]);
});

test.for([
  ['SIGINT', 'process'],
  ['SIGINT', 'group'],
  ['SIGKILL', 'process'],
  ['SIGKILL', 'group'],
])('nothing survives %s to the %s while a worker is starting targets', async ([signal, to], context) => {
  needsLinux(context);
  const proof = join(temporaryFolder(), 'proof');
  const cleanup = JSON.stringify({ module: cleanupModule("fs.writeFileSync(data, 'ran');"), data: proof });
  const main = spawn(process.execPath, ['--import', 'tsx', 'doomed-run.ts', 'main', cleanup], {
    cwd: import.meta.dirname,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void main.kill('SIGKILL'));
  const pipesClosed = once(main, 'close');
  const [line] = await once(createInterface({ input: main.stdout }), 'line');
  const { scratch, environment, pids } = JSON.parse(line);
  const unrelated = await bystander({ cwd: environment.workspace, detached: true });
  expect(pids.map(stateOf)).toEqual(['alive', 'alive', 'alive']);

  process.kill(to === 'group' ? -main.pid : main.pid, signal);
  await pipesClosed;
  await eventually(() => expect(processesNaming(scratch.inside)).toEqual([]));
  expect(pids.map(stateOf)).toEqual(['gone', 'gone', 'gone']);
  expect(Object.values(scratch).filter(existsSync)).toEqual([]);
  expect(readFileSync(proof, 'utf8')).toBe('ran');
  expect(stateOf(unrelated)).toBe('alive');
});
