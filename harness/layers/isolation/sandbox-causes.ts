// Each reason for which a sandbox cannot start. One is named only if both the facts and the error agree with it.
import type { SandboxError, Step } from './sandbox-error.ts';
import { apparmorProfile, hasCapability, type SandboxFacts, selinuxType } from './sandbox-facts.ts';

export interface Cause {
  /** Whether the facts allow it. */
  holds(facts: SandboxFacts): boolean;
  /** Whether it would give this error. */
  gives(error: SandboxError, facts: SandboxFacts): boolean;
  /** The step that it is expected to stop, if it holds. It is then mentioned when an earlier step fails. */
  stops?: Step;
  text(facts: SandboxFacts): string;
  /** A sentence, or the security option that lifts it. */
  fix: { option: string } | ((pod: boolean, facts: SandboxFacts) => string);
}

/** The profile under which Ubuntu's restriction puts whatever runs in a user namespace. */
const RESTRICTED = 'unprivileged_userns';

const ALWAYS = (): boolean => true;
const isRefusal = ({ reason }: SandboxError): boolean => reason === 'EPERM' || reason === 'EACCES';
const isUnprivileged = (facts: SandboxFacts): boolean => !hasCapability(facts, 'SYS_ADMIN');
const hasOwnProfile = (facts: SandboxFacts): boolean => ![undefined, RESTRICTED].includes(apparmorProfile(facts));

function sysctl(pod: boolean, settings: string): string {
  const where = pod ? "on the engine's machine, or in its virtual machine if it has one" : 'on this machine';
  return `\`sudo sysctl -w ${settings}\` ${where}`;
}

/** Where two would give the same error, the one that the kernel asks first comes first. */
export const CAUSES = {
  'no-bwrap': {
    holds: ALWAYS,
    gives: ({ reason }) => reason === 'missing',
    text: () => 'The agent found no `bwrap`.',
    fix: (pod) => `Install the package bubblewrap ${pod ? 'in the image' : "on this machine, on the target's PATH"}.`,
  },
  'old-bwrap': {
    holds: ALWAYS,
    gives: ({ reason }) => reason === 'option',
    text: () => 'This `bwrap` is too old for an option that the agent gives it.',
    fix: (pod) => `Install a newer bubblewrap ${pod ? 'in the image' : 'on this machine'}.`,
  },
  'extra-capabilities': {
    holds: ALWAYS,
    gives: ({ reason }) => reason === 'capabilities',
    text: () => 'bubblewrap refuses to run with capabilities as a user other than root.',
    fix: (pod) =>
      pod
        ? "Empty the target's `security.capAdd`, and give `bwrap` no file capabilities in the image."
        : 'Run the canary without ambient capabilities, and give `bwrap` no file capabilities.',
  },
  'nested-seatbelt': {
    holds: ALWAYS,
    gives: ({ reason }) => reason === 'seatbelt',
    text: () => 'macOS starts no sandbox inside another.',
    fix: () => "Run the canary from an ordinary terminal, outside any other program's sandbox.",
  },
  seccomp: {
    holds: ({ seccompFilter }) => seccompFilter,
    gives: ({ step, reason }) => reason === 'EPERM' && (step === 'namespace' || step === 'pivot'),
    text: () => "A seccomp profile forbids the system calls that make a sandbox, as Docker's default one does.",
    fix: { option: 'seccomp=unconfined' },
  },
  emulation: {
    holds: ({ emulator }) => emulator !== undefined,
    gives: ({ step, reason }) => (step === 'namespace' && reason === 'EINVAL') || step === 'filter',
    stops: 'filter',
    text: ({ emulator }) => `The target runs under ${emulator}, which lacks system calls that a sandbox needs.`,
    fix: (pod) =>
      pod
        ? "Test the image for the engine's own platform, or use an engine of the image's platform. No security option helps."
        : "Run the canary and the agent as programs for this machine's own processor.",
  },
  wsl1: {
    holds: ({ kernel }) => kernel.endsWith('-Microsoft'),
    gives: ({ step }) => step === 'namespace',
    text: () => 'WSL 1 has no user namespaces.',
    fix: () => 'Convert the distribution with `wsl --set-version <name> 2`.',
  },
  'no-user-namespaces': {
    holds: ({ hasUserNamespaces }) => hasUserNamespaces === false,
    gives: ({ step }) => step === 'namespace',
    text: () => 'The kernel was built without user namespaces.',
    fix: (pod) => `Use ${pod ? 'an engine' : 'a machine'} whose kernel has CONFIG_USER_NS.`,
  },
  'unprivileged-clone': {
    holds: (facts) => facts.unprivilegedClone === 0 && isUnprivileged(facts),
    gives: ({ step, reason }) => step === 'namespace' && reason === 'EPERM',
    stops: 'namespace',
    text: () => 'The kernel lets only an administrator make user namespaces (kernel.unprivileged_userns_clone is 0).',
    fix: (pod) => `Run ${sysctl(pod, 'kernel.unprivileged_userns_clone=1')}.`,
  },
  'namespace-limit': {
    holds: ({ zeroLimits }) => zeroLimits.length > 0,
    gives: ({ step, reason }) => step === 'namespace' && reason === 'ENOSPC',
    stops: 'namespace',
    text: ({ zeroLimits }) =>
      `The kernel allows no new namespace (${zeroLimits.map((name) => `${name} is 0`).join(', ')}).`,
    fix: (pod, { zeroLimits }) => `Run ${sysctl(pod, zeroLimits.map((name) => `${name}=15000`).join(' '))}.`,
  },
  // A user namespace shows its own limits, and not those of the namespaces around it.
  'namespaces-used-up': {
    holds: ALWAYS,
    gives: ({ step, reason }) => step === 'namespace' && reason === 'ENOSPC',
    text: () => 'A limit on namespaces is reached, here or in a container or sandbox around this one.',
    fix: (pod) => `Raise the limits that \`sysctl user\` lists on ${pod ? "the engine's machine" : 'the host'}.`,
  },
  'root-without-setfcap': {
    holds: (facts) => facts.uid === 0 && !hasCapability(facts, 'SETFCAP'),
    gives: ({ step, reason }) => step === 'id-map' && reason === 'EPERM',
    stops: 'id-map',
    text: () => 'The target runs as root without the capability SETFCAP, which root needs to set up a user namespace.',
    fix: (pod) =>
      pod
        ? "Add 'SETFCAP' to the target's `security.capAdd`, or give the image a user other than root."
        : 'Run the canary as a user other than root, or with that capability.',
  },
  'apparmor-profile': {
    holds: hasOwnProfile,
    gives: ({ reason }) => reason === 'EACCES',
    stops: 'mount',
    text: (facts) => `The AppArmor profile ${apparmorProfile(facts)} denies the mounts that a sandbox needs.`,
    fix: { option: 'apparmor=unconfined' },
  },
  // It applies to a process with no profile, and so to a pod as soon as it is rid of the engine's.
  'apparmor-restriction': {
    holds: (facts) =>
      apparmorProfile(facts) === RESTRICTED ||
      (Boolean(facts.apparmorRestriction) &&
        isUnprivileged(facts) &&
        (facts.securityLabel === 'unconfined' || hasOwnProfile(facts))),
    gives: (error, facts) =>
      !hasOwnProfile(facts) && isRefusal(error) && ['namespace', 'id-map', 'loopback', 'mount'].includes(error.step),
    stops: 'mount',
    text: () =>
      'The kernel restricts user namespaces for programs with no AppArmor profile, as Ubuntu does since 24.04 (kernel.apparmor_restrict_unprivileged_userns).',
    fix: (pod) => {
      const lift = `Run ${sysctl(pod, 'kernel.apparmor_restrict_unprivileged_userns=0')}.`;
      return pod
        ? `${lift} On GitHub's runners, make that a step before the canary.`
        : `${lift} To keep the restriction for other programs, install bubblewrap instead, and load the profile bwrap-userns-restrict from the package apparmor-profiles.`;
    },
  },
  selinux: {
    holds: (facts) => selinuxType(facts) !== undefined,
    gives: ({ reason }) => reason === 'EACCES',
    text: (facts) => `SELinux denies the type ${selinuxType(facts)} what a sandbox needs.`,
    fix: { option: 'label=disable' },
  },
  // It stops only a sandbox that insists on a /proc of its own. Codex does without.
  'masked-proc': {
    holds: ({ maskedPaths }) => maskedPaths.length > 0,
    gives: ({ step, reason }) => step === 'proc' && reason === 'EPERM',
    text: () => 'Parts of /proc are masked, so the kernel refuses a sandbox a /proc of its own.',
    fix: { option: 'systempaths=unconfined' },
  },
  'no-landlock': {
    holds: ALWAYS,
    gives: ({ reason }) => reason === 'landlock',
    text: () => "The agent's sandbox needs Landlock, which the kernel did not provide.",
    fix: (pod) =>
      `Use ${pod ? 'an engine' : 'a machine'} with Linux 5.13 or later and landlock in /sys/kernel/security/lsm.`,
  },
} satisfies Record<string, Cause>;

export type SandboxCause = keyof typeof CAUSES;
