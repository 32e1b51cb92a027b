import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import fake from '../../adapters/fake.ts';
import { OUTPUT_KEPT } from '../../harness/layers/doctor/capture.ts';
import { FINDINGS } from '../../harness/layers/doctor/findings.ts';
import { PROBE_LIMIT_MS } from '../../harness/layers/doctor/probe.ts';
import { PROXIES } from '../../harness/runtime/process/variables.ts';
import { makeFolder, REPO } from '../support/run-canary.ts';
import { examineHere, isRunning, scriptRuntime } from './examine-here.ts';

/** Discovery, launch, task, evidence and cleanup; then the status and the findings. */
const MODES = {
  success: ['PPPPP', 'READY'],
  secret: ['PPPPP', 'READY'],
  'leftover-process': ['PPPPP', 'READY'],
  recovers: ['PPPPP', 'READY'],
  flood: ['PPPPP', 'READY'],
  'not-installed': ['F----', 'UNAVAILABLE', 'RUNTIME_NOT_INSTALLED'],
  unexecutable: ['PF---', 'DEGRADED', 'RUNTIME_UNEXECUTABLE'],
  'unsupported-version': ['PP---', 'DEGRADED', 'UNSUPPORTED_VERSION'],
  'startup-failure': ['PPF-P', 'DEGRADED', 'RUNTIME_FAILED'],
  authentication: ['PPF-P', 'DEGRADED', 'AUTHENTICATION_FAILED'],
  network: ['PPF-P', 'DEGRADED', 'NETWORK_FAILED'],
  'rate-limit': ['PPF-P', 'DEGRADED', 'RATE_LIMITED'],
  permission: ['PPF-P', 'DEGRADED', 'PERMISSION_FAILED'],
  configuration: ['PPF-P', 'DEGRADED', 'CONFIGURATION_FAILED'],
  timeout: ['PPF-P', 'DEGRADED', 'RUNTIME_TIMEOUT'],
  'retry-timeout': ['PPF-P', 'DEGRADED', 'NETWORK_FAILED', 'RUNTIME_TIMEOUT'],
  'no-dns': ['PPF-P', 'DEGRADED', 'NETWORK_FAILED'],
  'missing-evidence': ['PPPFP', 'DEGRADED', 'EVIDENCE_MISSING'],
  'invalid-evidence': ['PPPFP', 'DEGRADED', 'EVIDENCE_MISSING'],
  'wrong-token': ['PPPFP', 'DEGRADED', 'EVIDENCE_MISSING'],
  'extra-fields': ['PPPFP', 'DEGRADED', 'EVIDENCE_MISSING'],
  'extra-files': ['PPPFP', 'DEGRADED', 'EVIDENCE_MISSING'],
  'silent-denial': ['PPPFP', 'DEGRADED', 'PERMISSION_FAILED', 'EVIDENCE_MISSING'],
  'cleanup-failure': ['PPPPF', 'DEGRADED', 'CLEANUP_FAILED'],
  'harness-error': ['PPF-P', 'DEGRADED', 'HARNESS_ERROR'],
};
const PROBLEMS = {
  'missing-evidence': 'missing',
  'silent-denial': 'missing',
  'invalid-evidence': 'not-json',
  'wrong-token': 'wrong-token',
  'extra-fields': 'extra-fields',
  'extra-files': 'extra-files',
};

beforeAll(() => {
  for (const name of PROXIES) vi.stubEnv(name, '');
  return () => vi.unstubAllEnvs();
});

test('every mode is tested, every failure has a mode, and the manual names them all', () => {
  expect(Object.keys(MODES)).toEqual(Object.keys(fake.doctor.simulations));
  const simulated = Object.values(MODES).flat();
  expect(Object.keys(FINDINGS).filter((code) => !simulated.includes(code))).toEqual([
    'LIVE_CHECK_NOT_RUN',
    'LIVE_CHECK_UNSUPPORTED',
  ]);
  const manual = fs.readFileSync(join(REPO, 'docs/doctor.md'), 'utf8');
  for (const name of [...Object.keys(MODES), ...Object.keys(FINDINGS)]) expect(manual).toContain(`\`${name}\``);
});

test.concurrent.for(Object.entries(MODES))('--simulate %s', async ([simulate, expected], { expect }) => {
  const limitMs = simulate.endsWith('timeout') ? 15_000 : 120_000;
  const { marks, report, codes, task, shared } = await examineHere(fake, { simulate, limitMs });
  expect([marks, report.status, ...codes]).toEqual(expected);
  expect(report.canary?.evidence?.problem ?? undefined).toBe(PROBLEMS[simulate]);
  expect(JSON.stringify(shared)).not.toMatch(/planted|GRANDCHILD|[ "]\/\w|<\w+>/);
  if (task) expect(fs.existsSync(task.workspaceRoot)).toBe(false);
  if (['timeout', 'leftover-process', 'cleanup-failure'].includes(simulate)) {
    expect(isRunning(Number(/GRANDCHILD_PID=(\d+)/.exec(task.stdout)[1]))).toBe(false);
  }
  const advice = report.findings.map(({ action }) => action).join();
  expect(advice.includes('--timeout')).toBe(simulate === 'timeout');
  if (simulate === 'no-dns') {
    expect(report.canary).toMatchObject({ timedOut: false, exitCode: null });
    expect(task.diagnostic).toContain('The doctor ended it');
  }
  if (simulate === 'flood') expect(task.stdout.length).toBeLessThan(OUTPUT_KEPT + 100);
});

test('with no task, or an adapter that cannot give one, nothing is verified', async () => {
  expect(await examineHere(fake, { mode: 'probe' })).toMatchObject({
    marks: 'PP---',
    codes: ['LIVE_CHECK_NOT_RUN'],
    report: { status: 'UNVERIFIED', canary: null, durationMs: 0, version: 'fake-runtime 1.0.0' },
  });
  const unsupported = { marks: 'PP---', codes: ['LIVE_CHECK_UNSUPPORTED'], report: { status: 'UNVERIFIED' } };
  const { command } = scriptRuntime('write').doctor;
  expect(await examineHere({ name: 'mine', cli: command[0] })).toMatchObject(unsupported);
  expect(await examineHere(scriptRuntime('write'), { mode: 'scripted' })).toMatchObject(unsupported);
});

describe('after a failed live run', () => {
  test('a scripted pass clears the installation, and not the runtime', async () => {
    const { report } = await examineHere(fake, { simulate: 'authentication', compare: true });
    expect(report.status).toBe('DEGRADED');
    expect(report.comparison).toEqual({
      passed: true,
      summary: expect.stringContaining(
        'the installation is sound, and the cause lies with the account or the network.',
      ),
    });
  });

  test('a scripted failure does not', async () => {
    const { report } = await examineHere(fake, { simulate: 'permission', compare: true });
    expect(report.comparison).toEqual({ passed: false, summary: expect.stringContaining('PERMISSION_FAILED') });
  });

  test("an error in the user's settings is not laid on the account", async () => {
    const adapter = scriptRuntime('[ "$FREE" ] || { echo "Invalid config"; exit 1; }; write', {
      scripted: () => ({ env: { FREE: '1' } }),
    });
    const { report } = await examineHere(adapter, { compare: true });
    expect(report.comparison.summary).toMatch(/lies with your settings\.$/);
  });
});

describe('the probe', () => {
  test.for([
    ['exits 3', 'echo broken; exit 3', 'exited with code 3: broken'],
    ['is killed', 'kill -ILL $$', 'was ended by SIGILL'],
    ['hangs', 'sleep 600', 'did not end within'],
  ])('fails the launch of a CLI that %s', async ([, version, said]) => {
    const limitMs = version.startsWith('sleep') ? 50 : undefined;
    const { marks, codes, probe } = await examineHere(scriptRuntime('write', { version }), { mode: 'probe', limitMs });
    expect([marks, ...codes]).toEqual(['PF---', 'RUNTIME_UNEXECUTABLE']);
    expect(probe.diagnostic).toContain(said);
  });

  test.for([
    ['#!/no/such/shell\n', 'which was not found'],
    ['#!/bin/sh\r\n', 'CRLF'],
    ['no mode', 'chmod +x'],
  ])('tells %j on PATH from a missing CLI', async ([content, said]) => {
    const env = { PATH: makeFolder({ mine: content }) };
    const { marks, probe } = await examineHere({ name: 'mine', cli: 'mine' }, { env });
    expect(marks).toBe('PF---');
    expect(probe.diagnostic).toContain(said);
  });

  test.for([
    ['an empty file', 'empty'],
    ['the launcher of an empty file', 'launcher'],
  ])('does not say that %s starts', async ([, name]) => {
    const folder = makeFolder({ empty: '', launcher: '#!/bin/sh\nexec "$(dirname "$0")/empty" "$@"' });
    fs.chmodSync(join(folder, 'empty'), 0o755);
    const { marks, codes, probe } = await examineHere({ name: 'mine', cli: join(folder, name) }, { mode: 'probe' });
    expect([marks, ...codes]).toEqual(['PF---', 'RUNTIME_UNEXECUTABLE']);
    expect(probe.diagnostic).toContain(`${join(folder, name)} printed nothing`);
  });

  test("gets the task's limit where that is the longer one", async () => {
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    const limitMs = 10 * PROBE_LIMIT_MS + 1;
    await examineHere(scriptRuntime('write', { version: 'exit 1' }), { limitMs });
    expect(timers).toHaveBeenCalledWith(expect.any(Function), limitMs);
  });

  test("gets neither the user's home nor their credentials", async () => {
    const adapter = scriptRuntime('', {
      version: 'touch "$HOME/seen"; echo "1.0 [$MY_KEY]"',
      credentials: { env: ['MY_KEY'] },
    });
    const HOME = makeFolder();
    const { report } = await examineHere(adapter, { mode: 'probe', env: { HOME, MY_KEY: 'made-up-0123456789' } });
    expect(report.version).toBe('1.0 []');
    expect(fs.readdirSync(HOME)).toEqual([]);
  });
});

describe('the evidence', () => {
  const FILE = '.runtime-canary/canary.json';
  test.for([
    ['a BOM and CRLF', `write; printf '\\357\\273\\277%s\\r\\n' "$(cat ${FILE})" > ${FILE}`, null],
    ["the CLI's own hidden state", 'write; mkdir .mine; touch .mine/state', null],
    ['errors that it survived', 'echo "Error: status 429"; write', null],
    ['the token only in its output', 'echo "$1"', 'missing'],
    ['a folder for a file', `mkdir -p ${FILE}`, 'missing'],
    ['null', `write; echo null > ${FILE}`, 'wrong-token'],
    ['a second file beside it', 'write; touch .runtime-canary/other', 'extra-files'],
  ])('with %s', async ([, script, problem]) => {
    const { report, codes } = await examineHere(scriptRuntime(script));
    expect(report.canary.evidence.problem).toBe(problem);
    expect(codes).toEqual(problem ? ['EVIDENCE_MISSING'] : []);
  });

  test('does not excuse a failed exit', async () => {
    expect((await examineHere(scriptRuntime('write; exit 1'))).marks).toBe('PPF-P');
  });
});
