import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { main } from '../../harness/cli/main.ts';
import { makeFolder, REPO } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';
import { expectValid, isRunning } from './examine-here.ts';

/** Runs the command in this process, where the only agent CLIs are the scripts in `programs`. */
async function run(line, { programs = {}, env = {}, onPrint } = {}) {
  const all = [];
  for (const stream of ['stdout', 'stderr']) {
    vi.spyOn(process[stream], 'write').mockImplementation((text) => all.push([stream, text]));
    vi.spyOn(console, stream === 'stdout' ? 'log' : 'error').mockImplementation((text) => {
      all.push([stream, `${text}\n`]);
      onPrint?.(text);
    });
  }
  const home = makeFolder(programs);
  for (const [name, value] of Object.entries({ PATH: home, HOME: home, ...env })) vi.stubEnv(name, value);
  try {
    await main(Array.isArray(line) ? line : line.split(' ').filter(Boolean));
    const said = (wanted) => all.flatMap(([stream, text]) => (stream === wanted ? text : [])).join('');
    return { exitCode: process.exitCode ?? 0, stdout: said('stdout'), stderr: said('stderr'), all };
  } finally {
    process.exitCode = undefined;
    process.stdout.removeListener('error', process.stdout.listeners('error').at(-1));
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  }
}

const CODEX = { programs: { codex: '#!/bin/sh\necho codex-cli 9.9.9' } };

test('npm run doctor gives the fake five passes, and writes the report where the command was typed', async () => {
  const cwd = makeFolder();
  const args = ['--runtime', 'fake', '--live', '--report', 'new folder/doctor.md'];
  const { stdout, stderr } = await execa('npm', ['--prefix', REPO, 'run', '-s', 'doctor', '--', ...args], { cwd });
  expect(stdout).toContain(
    '1 ready | 0 degraded | 0 unavailable | 0 unverified\nchecks: 5 passed | 0 failed | 0 not run',
  );
  expect(stdout).toContain('[+] Deterministic fake runtime: READY');
  expect(stderr).toContain('Report written to');
  expect(fs.readFileSync(join(cwd, 'new folder/doctor.md'), 'utf8')).toContain('| evidence | PASS |');
});

test("--runtime takes the path of a user's adapter, in TypeScript", async () => {
  const cwd = makeFolder({
    'my adapter.ts': `import { defineAdapter } from ${JSON.stringify(join(REPO, 'index.ts'))};
      const command: string[] = ['node', ${JSON.stringify(join(REPO, 'fixtures/fake-runtime/main.mjs'))}];
      export default defineAdapter({
        name: 'mine',
        doctor: { displayName: 'My agent', command, task: ({ prompt }) => ({ args: [prompt] }) },
      });`,
  });
  const { stdout, stderr } = await runCli(['doctor', '--runtime', './my adapter.ts', '--live'], { cwd });
  expect(stdout, stderr).toContain('[+] My agent: READY');
});

test('--live warns first, on stderr, and stdout is only the JSON', async () => {
  const { all, stdout } = await run('doctor --live --json');
  expect(all[0]).toEqual(['stderr', expect.stringContaining('may spend plan or API usage')]);
  expectValid(JSON.parse(stdout));
});

test('the default probes the four real runtimes, for free', async () => {
  const { stdout, stderr } = await run('doctor --json', CODEX);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout).runtimes.map(({ runtime, status }) => `${runtime} ${status}`)).toEqual([
    'codex UNVERIFIED',
    'claude UNAVAILABLE',
    'gemini UNAVAILABLE',
    'opencode UNAVAILABLE',
  ]);
});

test('the probes run at the same time', async () => {
  const folder = makeFolder();
  const meets = (me, other) =>
    `#!/bin/sh\n: > ${folder}/${me}; until [ -e ${folder}/${other} ]; do /bin/sleep 0.05; done; echo 1.0`;
  const { stdout } = await run('doctor', { programs: { codex: meets('a', 'b'), gemini: meets('b', 'a') } });
  expect(stdout).toContain('2 unverified');
});

test.for(['', '--json'])('doctor --live %s shows a result while another runtime is at work', async (flag) => {
  const shown = join(makeFolder(), 'shown');
  const { stdout, all } = await run(`doctor --runtime codex,fake --live ${flag}`, {
    programs: { codex: `#!/bin/sh\nuntil [ -e ${shown} ]; do /bin/sleep 0.05; done; exit 1` },
    onPrint: (text) => text.includes('fake runtime: READY') && fs.writeFileSync(shown, ''),
  });
  expect(all.map(([, text]) => text).join('')).toMatch(/fake runtime: READY.*Codex: DEGRADED/s);
  if (flag) expect(JSON.parse(stdout).runtimes.map(({ runtime }) => runtime)).toEqual(['codex', 'fake']);
  else expect(stdout).toMatch(/\n1 ready \| 1 degraded .*\nchecks: .*\n$/);
});

test.for([
  ['', 0, 'Usage:'],
  ['doctor', 0, 'install: npm install --global @google/gemini-cli'],
  ['doctor --runtime gemini', 1, 'give its path in `RUNTIME_CANARY_GEMINI_COMMAND`'],
  ['doctor --runtime=Codex', 0, '[?] Codex: UNVERIFIED (codex-cli 9.9.9)'],
  ['doctor --runtime kiro', 1, '[RUNTIME_NOT_INSTALLED]'],
  ['doctor --require ready', 1, 'add --scripted or --live'],
  ['doctor --runtime fake --scripted --require READY', 0, '5 passed'],
  ['doctor --runtime fake --live --simulate Rate_Limit', 1, 'the installation is sound'],
  ['doctor --runtime fake --live --simulate timeout --timeout 350', 1, '[RUNTIME_TIMEOUT]'],
  ['doctor --runtime fake --live --simulate cleanup-failure', 1, 'left: folder /'],
  ['doctor --runtime fake --simulate network', 0, 'show only in a task: add --live'],
  ['probe', 0, 'fake: AVAILABLE'],
  ['probe --runtime gemini', 1, 'gemini: NOT_INSTALLED'],
  ['test', 0, 'fake: PASS'],
  ['test --runtime=gemini', 1, 'gemini: NOT_INSTALLED'],
  ['test --simulate startup-failure', 1, 'stderr: The fake runtime gave up'],
  ['test --simulate cleanup-failure', 1, 'cleaned: no'],
])('agent-canary %s exits %i', async ([line, code, said]) => {
  const { exitCode, stdout, stderr } = await run(line, CODEX);
  expect(stdout + stderr).toContain(said);
  expect(exitCode).toBe(code);
});

test('with nothing installed, only --require ready fails', async () => {
  expect((await run('doctor --scripted')).exitCode).toBe(0);
  expect((await run('doctor --scripted --require ready')).exitCode).toBe(1);
});

test('probe --json and test --json have their fields, with secrets masked', async () => {
  const probed = JSON.parse((await run('probe --json')).stdout);
  expect(Object.keys(probed)).toEqual(['runtime', 'status', 'command', 'version', 'diagnostic']);
  const { stdout } = await run('test --simulate secret --json');
  expect(stdout).not.toContain('planted');
  expect(JSON.parse(stdout)).toEqual({
    schemaVersion: 1,
    runtime: 'fake',
    status: 'PASS',
    startedAt: expect.any(String),
    durationMs: expect.any(Number),
    exitCode: 0,
    timedOut: false,
    stdout: expect.stringContaining('Authorization: Bearer '),
    stderr: expect.stringContaining('MY_API_KEY='),
    diagnostic: null,
    evidence: { path: '.runtime-canary/canary.json', observed: true, tokenMatched: true, problem: null },
    isolation: { workspaceRoot: expect.any(String), cleaned: true },
  });
});

describe('bad input exits 2 before anything runs', () => {
  test.for([
    ['doctor --liev', 'Did you mean --live?'],
    ['doctor codex', 'too many arguments'],
    ['doctor --runtime', 'argument missing'],
    ['doctor --runtime codx', 'Did you mean'],
    ['doctor --runtime all,fake', 'not both'],
    ['doctor --runtime generic', 'names no `cli`'],
    ['doctor --timeout 49', 'from 50'],
    ['doctor --timeout 2m', 'whole number of milliseconds'],
    ['doctor --live --scripted', 'cannot be used with'],
    ['doctor --require green', 'The only level'],
    ['doctor --runtime codex --simulate network', 'for the fake runtime'],
    ['doctor --runtime fake --simulate netwrok', 'Did you mean'],
    ['doctor --runtime fake --live --report .', 'it is a folder'],
    ['doctor --runtime fake --live --report /proc/no-such/folder/doctor.md', '--report cannot be written'],
    ['doctor --runtime fake --live --report /proc/doctor.md', '--report cannot be written'],
    ['doctor --runtime fake --live --report package.json/doctor.md', '--report cannot be written'],
    ['doctor --runtime fake --live --report --json', '--report needs a path'],
    ['probe --runtime all', 'takes one runtime'],
    ['test --report out.md', 'unknown option'],
    ['doctor', 'Did you mean RUNTIME_CANARY_CODEX_HOME?', { RUNTIME_CANARY_CODEX_HOM: 'x' }],
    ['doctor', 'is not a folder', { RUNTIME_CANARY_CODEX_HOME: 'no-such-folder' }],
    ['doctor', 'with no values', { RUNTIME_CANARY_CODEX_ENV: 'KEY=value' }],
  ])('%s: %s', async ([line, said, env]) => {
    const { exitCode, stdout, stderr } = await run(line, { env });
    expect(stderr).toContain(said);
    expect(stderr).not.toContain('may spend');
    expect([exitCode, stdout]).toEqual([2, '']);
  });
});

test.for(['SIGINT', 'SIGKILL'])('%s leaves no process and no copy of the login', async (signal) => {
  const folder = makeFolder({
    '.codex/auth.json': '{}',
    codex:
      '#!/bin/sh\n[ "$1" = --version ] && echo 1.0 && exit\nsleep 600 &\necho $$ $! "$HOME" > "$0.new"; mv "$0.new" "$0.seen"; wait',
  });
  const env = { PATH: folder + delimiter + process.env.PATH, HOME: folder };
  const doctor = runCli(['doctor', '--runtime', 'codex', '--live'], { env });
  onTestFinished(() => doctor.kill('SIGKILL'));
  const seen = join(folder, 'codex.seen');
  await expect.poll(() => fs.existsSync(seen), { timeout: 120_000 }).toBe(true);
  const [cli, child, home] = fs.readFileSync(seen, 'utf8').trim().split(' ');
  const left = () => [isRunning(Number(cli)), isRunning(Number(child)), fs.existsSync(join(home, '.codex/auth.json'))];
  expect(left()).toEqual([true, true, true]);

  doctor.kill(signal);
  expect((await doctor).failed).toBe(true);
  await expect.poll(left, { timeout: 120_000 }).toEqual([false, false, false]);
});
