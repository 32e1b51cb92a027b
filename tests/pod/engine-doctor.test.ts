import { chmodSync, existsSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { TINY_EXIT_CODE, tinyProgram } from '../../harness/layers/doctor/engine/tiny-program.ts';
import { needs } from '../support/needs.ts';
import { publishImage } from '../support/publish-image.ts';
import { makeFolder } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';
import { CONTROL_IMAGE, IS_PODMAN, needsTestBed, unique, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
const [OWN, OTHER, EMULATOR] =
  process.arch === 'arm64'
    ? ['linux/arm64', 'linux/amd64', 'qemu-x86_64']
    : ['linux/amd64', 'linux/arm64', 'qemu-aarch64'];
const emulates = existsSync(`/proc/sys/fs/binfmt_misc/${EMULATOR}`);

async function examine(env = {}, config = {}) {
  const cwd = makeFolder({ 'canary.config.ts': `export default ${JSON.stringify(config)};` });
  const { stdout, stderr, exitCode } = await runCli(['doctor', '--engine', '--json'], {
    env: { CANARY_SIDECAR_IMAGE: process.env.CANARY_SIDECAR_IMAGE, ...env },
    cwd,
  });
  expect(stdout, stderr).toMatch(/^\{/);
  const { steps } = JSON.parse(stdout);
  return {
    exitCode,
    results: steps.map(({ result }) => result),
    ...Object.fromEntries(steps.map((step) => [step.id, step])),
  };
}

test("it tells what the engine's defaults allow", async (context) => {
  needsTestBed(context);
  const { exitCode, results, engine, sandbox } = await examine();
  // Podman's seccomp profile allows user namespaces.
  expect(results).toEqual(['pass', 'pass', emulates ? 'pass' : 'warn', IS_PODMAN ? 'pass' : 'warn']);
  expect(engine.text).toMatch(IS_PODMAN ? /^Podman \d/ : /^Docker \d/);
  if (!IS_PODMAN) expect(sandbox.fix).toContain('seccomp=unconfined');
  expect(exitCode).toBe(0);
});

test('with the fix in the config a sandbox starts, and a platform that is asked for must be emulated', async (context) => {
  needsTestBed(context);
  const config = { security: { options: ['seccomp=unconfined'] } };
  const { exitCode, results, emulation } = await examine({ CANARY_PLATFORM: OTHER }, config);
  expect([exitCode, ...results]).toEqual([emulates ? 0 : 1, 'pass', 'pass', emulates ? 'pass' : 'fail', 'pass']);
  if (!emulates) expect(emulation.fix).toContain('qemu-user-static');
});

test("a target's own image and options are tried, and with /proc unmasked nothing is left to fix", async (context) => {
  needsTestBed(context);
  const mine = { image: CONTROL_IMAGE, security: { options: ['seccomp=unconfined', 'systempaths=unconfined'] } };
  const { pod, sandbox } = await examine({ CANARY_TARGET: 'mine' }, { targets: { mine } });
  expect(pod.text).toContain(CONTROL_IMAGE);
  expect(sandbox).toEqual({ id: 'sandbox', result: 'pass', text: 'A sandbox starts with `bwrap`.' });
});

test('a mistyped platform is refused', async () => {
  const { exitCode, stderr } = await runCli(['doctor', '--engine'], { env: { CANARY_PLATFORM: 'linux/amd46' } });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('CANARY_PLATFORM is "linux/amd46"')]);
});

test.for([
  ['has no /bin/sh', { platforms: [OWN] }],
  ['Install emulation', { platforms: ['linux/s390x'], files: { '/bin/sh': { content: '\x7fELF', mode: 0o755 } } }],
])('an image that cannot run fails the pod with "%s"', async ([words, shape], context) => {
  needsTestBed(context);
  const CANARY_IMAGE = bed.keep(`${process.env.TESTBED_REGISTRY}/pod-${unique()}:1`);
  await publishImage(CANARY_IMAGE, shape);
  const { exitCode, results, pod } = await examine({ CANARY_IMAGE });
  expect([exitCode, ...results]).toEqual([1, 'pass', 'fail', 'not-verified', 'not-verified']);
  expect(pod.text).toContain(words);
});

test('with no engine it fails, and names another that it finds', async (context) => {
  needsTestBed(context);
  const XDG_RUNTIME_DIR = makeFolder();
  await execa('ln', ['-s', process.env.DOCKER_HOST.replace('unix://', ''), `${XDG_RUNTIME_DIR}/docker.sock`]);
  const env = { XDG_RUNTIME_DIR, DOCKER_HOST: `unix://${XDG_RUNTIME_DIR}/missing.sock` };
  const { exitCode, stdout } = await runCli(['doctor', '--engine'], { env });
  expect(exitCode).toBe(1);
  expect(stdout).toContain(`[-] engine: No container engine answers`);
  expect(stdout).toContain(`DOCKER_HOST=unix://${XDG_RUNTIME_DIR}/docker.sock`);
});

test("the test program runs on this machine's own processor", async (context) => {
  needs(context, process.platform === 'linux', 'Linux');
  const path = `${makeFolder({ program: tinyProgram(OWN) })}/program`;
  chmodSync(path, 0o755);
  expect((await execa(path, { reject: false })).exitCode).toBe(TINY_EXIT_CODE);
});
