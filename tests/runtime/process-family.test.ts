import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ownOrigin, ProcessFamily, signalProcess } from '../../harness/runtime/process/process-family.mjs';
import { procTable, psTable, systemTable } from '../../harness/runtime/process/process-table.mjs';
import { eventually, sleepers, started } from './contract.ts';
import { bystander, needsLinux, openEnvironment, stateOf } from './support.ts';

afterEach(() => vi.useRealTimers());

// Pid reuse cannot be staged on a real system. These tests only look; they never signal the made-up pids.
describe('on a made-up process table', () => {
  const row = (pid, start, more = {}) => ({ pid, start, parent: 1, session: pid, environment: [], cwd: '/', ...more });

  function familyWithRoot() {
    let rows = [row(100, 10, { parent: 50 })];
    const table = { list: () => rows, get: (pid) => rows.find((r) => r.pid === pid), surroundings: (r) => r };
    const family = new ProcessFamily(['/run/place'], { start: 5, session: 40 }, table);
    family.adopt(100, 'tree');
    return (...now) => {
      rows = now;
      return family.find().map(({ pid }) => pid);
    };
  }

  test('a reused pid is a stranger, and so are its children and its session', () => {
    const find = familyWithRoot();
    expect(find(row(100, 99), row(101, 99, { parent: 100, session: 100 }))).toEqual([]);
  });

  test('a session counts until it has been seen empty', () => {
    const find = familyWithRoot();
    expect(find(row(101, 11, { session: 100 }))).toEqual([101]);
    expect(find()).toEqual([]);
    expect(find(row(102, 99, { session: 100 }))).toEqual([]);
  });

  test('a session that went unwatched for long does not count', () => {
    vi.useFakeTimers();
    const find = familyWithRoot();
    vi.advanceTimersByTime(60_000);
    expect(find(row(102, 99, { session: 100 }))).toEqual([]);
  });

  test('descent is followed in any pid order', () => {
    const find = familyWithRoot();
    expect(find(row(7, 12, { parent: 8 }), row(8, 11, { parent: 100 }), row(100, 10))).toEqual([7, 8, 100]);
  });

  test.each([
    ['its folder', { cwd: '/run/place/workspace' }, true],
    ['its environment', { environment: ['HOME=/run/place/home'] }, true],
    ['a folder with a longer name', { cwd: '/run/place-2', environment: ['HOME=/run/place-2'] }, false],
    ['a folder that it has left', { environment: ['OLDPWD=/run/place/home'] }, false],
    ['its folder, when it has a terminal', { cwd: '/run/place', terminal: true }, false],
    ["its folder, in the harness's session", { cwd: '/run/place', session: 40 }, false],
    ["its folder, in a stranger's session", { cwd: '/run/place', session: 60 }, false],
    ["its folder, as a stranger's child", { cwd: '/run/place', parent: 60 }, false],
  ])('a process tied to the environment only by %s', (_what, more, ours) => {
    const find = familyWithRoot();
    expect(find(row(60, 6, { zombie: false }), row(200, 20, more))).toEqual(ours ? [200] : []);
  });
});

test("a user's processes in the environment's folders are neither listed nor signalled", async (context) => {
  needsLinux(context);
  const { environment, runtime, reaper } = await openEnvironment();
  await started(environment, 'echo ready; exec sleep 301');
  const inEnvironment = {
    cwd: environment.paths.workspace,
    env: { PATH: process.env.PATH, HOME: environment.paths.home },
  };
  const orphan = Number(execFileSync('sh', ['-c', 'sleep 300 >/dev/null 2>&1 & echo $!'], inEnvironment));
  onTestFinished(() => void process.kill(orphan, 'SIGKILL'));
  const pids = [orphan, await bystander(inEnvironment), await bystander({ ...inEnvironment, detached: true })];

  await eventually(async () => expect(await sleepers(environment)).toEqual(['301']));
  await environment.endProcesses('clean');
  await runtime.close();
  await reaper.finish();
  expect(pids.map(stateOf)).toEqual(['alive', 'alive', 'alive']);
});

test('a scan that spares the rows of strangers still sees one lose its parent, and sees a member move', async (context) => {
  needsLinux(context);
  // The table forgets all by this clock.
  vi.useFakeTimers({ toFake: ['performance'] });
  const script = 'sleep 300 & echo $!; read line; exec setsid sh -c "echo; read line"';
  const parent = spawn('sh', ['-c', script]);
  const child = Number(String(await once(parent.stdout, 'data')));
  onTestFinished(() => void process.kill(child, 'SIGKILL'));
  const table = procTable();
  const origin = ownOrigin(table);
  const rowOf = (pid, matters) => table.list(origin.start, () => matters).find((row) => row.pid === pid);
  expect(rowOf(child, false).parent).toBe(parent.pid);

  parent.stdin.write('\n');
  await once(parent.stdout, 'data');
  expect(rowOf(parent.pid, false).session).toBe(origin.session);
  expect(rowOf(parent.pid, true).session).toBe(parent.pid);

  parent.stdin.end();
  await once(parent, 'exit');
  expect(rowOf(child, false).parent).not.toBe(parent.pid);
});

test('a signal is withheld when the pid has another start time', async (context) => {
  needsLinux(context);
  const pid = await bystander();
  const { start } = systemTable.get(pid);
  const kill = vi.spyOn(process, 'kill');
  onTestFinished(() => kill.mockRestore());
  signalProcess({ pid, start: start - 1 }, 'SIGKILL');
  expect(kill).not.toHaveBeenCalled();
  signalProcess({ pid, start }, 'SIGKILL');
  await eventually(() => expect(stateOf(pid)).toBe('gone'));
});

test('a program name with spaces, parentheses and an accent does not confuse the table', async (context) => {
  needsLinux(context);
  const { environment } = await openEnvironment();
  const program = `${environment.paths.home}/a) Z 1 (é`;
  symlinkSync('/bin/sh', program);
  await environment.spawn([program]);
  const only = [{ pid: expect.any(Number), parent: process.pid, command: program }];
  await eventually(async () => expect(await environment.processes()).toEqual(only));
});

test('the table that is read from ps finds and ends a tree with an orphan', async (context) => {
  needsLinux(context);
  const { environment } = await openEnvironment();
  const table = psTable();
  const family = new ProcessFamily([environment.paths.home], ownOrigin(table), table);
  const env = { PATH: process.env.PATH, HOME: environment.paths.home };
  const root = spawn('sh', ['-c', '(setsid sleep 301 &); sleep 302 & echo; wait'], { env, detached: true });
  family.adopt(root.pid, 'tree');
  onTestFinished(() => family.kill());
  await once(root.stdout, 'data');
  const sleeping = () => family.find().filter((row) => table.command(row).startsWith('sleep'));
  await eventually(() => expect(sleeping()).toHaveLength(2));
  const pids = family.find().map(({ pid }) => pid);
  expect(await family.kill()).toEqual([]);
  expect(pids.map(stateOf)).toEqual(['gone', 'gone', 'gone']);
});

test('removal copes with read-only folders, as a user who is not root, and follows no link', () => {
  const script = `
    import { execSync } from 'node:child_process';
    import { mkdtempSync, rmSync, statSync } from 'node:fs';
    import { removeFolder } from '${new URL('../../harness/runtime/process/remove-folder.mjs', import.meta.url)}';
    if (process.getuid() === 0) process.setuid(65534);
    const cwd = mkdtempSync('/tmp/remove-folder-');
    execSync('mkdir -p kept a/b/c; touch a/b/c/f; ln -s ../kept a/link; chmod 0 a/b/c; chmod 500 kept a/b a', { cwd });
    const left = await removeFolder(cwd + '/a');
    console.log(JSON.stringify({ cwd, left, mode: statSync(cwd + '/kept').mode & 0o777 }));
    rmSync(cwd, { recursive: true });`;
  const result = JSON.parse(String(execFileSync(process.execPath, ['--input-type=module', '-e', script])));
  expect(result).toMatchObject({ left: [], mode: 0o500 });
  expect(existsSync(result.cwd)).toBe(false);
});
