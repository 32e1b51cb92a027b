// The facts are written as the kernel words them, and the errors are those of bubblewrap, unshare and Codex.
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../harness/layers/isolation/diagnose-sandbox.ts';
import { explainFailure } from '../../harness/layers/isolation/explain-failure.ts';
import { CAUSES } from '../../harness/layers/isolation/sandbox-causes.ts';
import { parseFacts } from '../../harness/layers/isolation/sandbox-facts.ts';

const PLAIN = {
  version: 'Linux version 6.8.0-45-generic (buildd@lcy02) #45 SMP',
  userns: 'yes',
  Uid: 1000,
  CapEff: '0000000000000000',
  Seccomp: 0,
  label: '',
  'user/max_user_namespaces': 6,
  mount: '/proc/sys/fs/binfmt_misc',
  started: '/bin/sh-c',
};
const UBUNTU = { label: 'unconfined', 'kernel/apparmor_restrict_unprivileged_userns': 1 };
const DOCKER = { Seccomp: 2, mount: '/proc/kcore' };
const PROFILE = { label: 'docker-default (enforce)' };
const ADMIN = { Uid: 0, CapEff: '000001ffffffffff' };
const QEMU = { started: '/usr/libexec/qemu-binfmt/aarch64-binfmt-P/bin/sh/bin/sh-c' };
const NO_CLONE = { 'kernel/unprivileged_userns_clone': 0 };

const REFUSED =
  'bwrap: No permissions to create a new namespace, likely because the kernel does not allow non-privileged';
const UNSUPPORTED = 'bwrap: Creating new namespace failed, likely because the kernel does not support user namespaces.';
const FULL = 'bwrap: Creating new namespace failed: nesting depth or /proc/sys/user/max_*_namespaces exceeded (ENOSPC)';
const LOOPBACK = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
const UID_MAP = 'bwrap: setting up uid map: Permission denied';
const SLAVE = 'bwrap: Failed to make / slave: Permission denied';
const PROC = "bwrap: Can't mount proc on /newroot/proc: Operation not permitted";

const factsOf = (changes) =>
  parseFacts(
    Object.entries({ ...PLAIN, ...changes })
      .map((entry) => entry.join('='))
      .join('\n'),
  );

/** The facts, the error, the cause, and the causes that come next. */
const CASES = [
  [DOCKER, REFUSED, 'seccomp'],
  [DOCKER, 'bwrap: No permissions to creating new namespace, likely because', 'seccomp'],
  [DOCKER, 'unshare: unshare(0x10000000): Operation not permitted', 'seccomp'],
  [{ ...DOCKER, ...ADMIN }, 'bwrap: pivot_root: Operation not permitted', 'seccomp'],
  [{ ...UBUNTU, ...DOCKER, ...PROFILE }, REFUSED, 'seccomp', 'apparmor-profile', 'apparmor-restriction'],
  [{ ...UBUNTU, ...PROFILE }, SLAVE, 'apparmor-profile', 'apparmor-restriction'],
  [
    { ...DOCKER, ...PROFILE },
    'unshare: cannot change root filesystem propagation: Permission denied',
    'apparmor-profile',
  ],
  [UBUNTU, LOOPBACK, 'apparmor-restriction'],
  [UBUNTU, UID_MAP, 'apparmor-restriction'],
  [UBUNTU, 'unshare: write failed /proc/self/uid_map: Operation not permitted', 'apparmor-restriction'],
  [{ ...UBUNTU, 'kernel/apparmor_restrict_unprivileged_userns': '' }, UID_MAP, 'apparmor-restriction'],
  [{ ...UBUNTU, ...ADMIN, label: 'unprivileged_userns (enforce)' }, UID_MAP, 'apparmor-restriction'],
  [NO_CLONE, REFUSED, 'unprivileged-clone'],
  [{ ...NO_CLONE, ...DOCKER }, REFUSED, 'seccomp', 'unprivileged-clone'],
  [{ 'user/max_user_namespaces': 0 }, FULL, 'namespace-limit'],
  [{}, FULL, 'namespaces-used-up'],
  [DOCKER, PROC, 'masked-proc'],
  [{ Uid: 0 }, 'bwrap: setting up uid map: Operation not permitted', 'root-without-setfcap'],
  [{ label: 'system_u:system_r:container_t:s0:c1,c2\0' }, 'bwrap: Failed to mount tmpfs: Permission denied', 'selinux'],
  [QEMU, UNSUPPORTED, 'emulation'],
  [{ ...QEMU, ...DOCKER }, REFUSED, 'seccomp', 'emulation'],
  [{ vendor: 'VirtualApple' }, 'error applying seccomp filter: Invalid argument', 'emulation'],
  [{ version: 'Linux version 4.4.0-19041-Microsoft (x)', userns: 'no' }, UNSUPPORTED, 'wsl1'],
  [{ version: 'Linux version 5.15.1-microsoft-standard-WSL2', userns: 'no' }, UNSUPPORTED, 'no-user-namespaces'],
  [{}, 'bubblewrap is unavailable: no system bwrap was found on PATH', 'no-bwrap'],
  [{}, 'bwrap: Unknown option --argv0', 'old-bwrap'],
  [{}, 'bwrap: Unexpected capabilities but not setuid, old file caps config?', 'extra-capabilities'],
  [{}, 'sandbox-exec: sandbox_apply: Operation not permitted', 'nested-seatbelt'],
  [{}, 'error running landlock: Sandbox(LandlockRestrict)', 'no-landlock'],
  // The error alone, or the setting alone, names nothing.
  [{}, REFUSED, 'unknown'],
  [{}, PROC, 'unknown'],
  [{ ...UBUNTU, 'kernel/apparmor_restrict_unprivileged_userns': 0 }, LOOPBACK, 'unknown'],
  [{ ...UBUNTU, ...ADMIN }, LOOPBACK, 'unknown'],
  [{ ...UBUNTU, label: 'rootlesskit (unconfined)' }, LOOPBACK, 'unknown'],
  [{ label: 'docker-default (complain)' }, SLAVE, 'unknown'],
  [{ label: 'unconfined_u:unconfined_r:unconfined_t:s0' }, SLAVE, 'unknown'],
  [{ ...NO_CLONE, ...ADMIN }, REFUSED, 'unknown'],
  [{ ...UBUNTU, ...DOCKER, ...PROFILE }, 'jail 7 is down', 'unknown'],
];

describe('the cause', () => {
  test.each(CASES)('with %j, of %j, is %s', (changes, error, cause, ...next) => {
    const [pod, process] = [true, false].map((isPod) => explainFailure([error], factsOf(changes), isPod));
    expect(pod).toMatchObject({ cause, next });
    expect(process).toMatchObject({ cause, next });
    // A process target refuses the setting `security`, and has no engine or image.
    expect(process.fix).not.toMatch(/`security|engine|image/);
  });

  test('has a case above, whichever it is', () => {
    expect(CASES.map(([, , cause]) => cause)).toEqual(expect.arrayContaining(Object.keys(CAUSES)));
  });

  test('is that of the first error that the facts explain', () => {
    expect(explainFailure(['no jail', LOOPBACK, PROC, REFUSED], factsOf(DOCKER), true).cause).toBe('masked-proc');
  });
});

describe('the fix', () => {
  test('is complete at once for Docker on Ubuntu 24.04', () => {
    const { fix } = explainFailure([REFUSED], factsOf({ ...UBUNTU, ...DOCKER, ...PROFILE }), true);
    expect(fix).toContain("Add 'seccomp=unconfined' and 'apparmor=unconfined' to the target's `security.options`");
    expect(fix).toContain("`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0` on the engine's machine");
  });

  test('lifts no protection under emulation, where that would not help', () => {
    const { fix } = explainFailure([REFUSED], factsOf({ ...QEMU, ...DOCKER }), true);
    expect(fix).toContain("the engine's own platform");
    expect(fix).not.toContain('unconfined');
  });
});

test.each([null, 127])('a trial that ends with %s tells nothing', (code) => {
  const trial = { program: 'bwrap', basic: { commandLine: 'bwrap', code, output: '' } };
  const { starts, cause } = diagnose({ facts: factsOf(DOCKER), trial }, true);
  expect([starts, cause]).toEqual([undefined, undefined]);
});
