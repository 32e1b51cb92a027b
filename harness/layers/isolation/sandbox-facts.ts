// What the kernel says about where a target runs, as far as it decides whether a sandbox can start.

/** A kernel setting. Undefined where this kernel has none of that name. */
type Setting = number | 'unreadable' | undefined;

export interface SandboxFacts {
  /** Such as "Linux 6.8.0-45-generic". Empty where there is no /proc. */
  kernel: string;
  /** Of `bwrap`, `unshare` and `sandbox-exec`, those on the PATH. */
  programs: string[];
  emulator: 'QEMU' | 'Rosetta' | undefined;
  /** Undefined where there is no /proc. */
  hasUserNamespaces: boolean | undefined;
  uid: number | undefined;
  /** The effective set, one bit for each. */
  capabilities: bigint;
  seccompFilter: boolean;
  /** As the kernel words it: `unconfined`, `docker-default (enforce)` or an SELinux context. */
  securityLabel: string | undefined;
  /** Paths below /proc that another mount covers. */
  maskedPaths: string[];
  apparmorRestriction: Setting;
  unprivilegedClone: Setting;
  /** The `user.max_*_namespaces` settings that are 0. */
  zeroLimits: string[];
}

const CAPABILITY_BITS = { SYS_ADMIN: 21n, SETFCAP: 31n };
const LIMITS = ['user', 'mnt', 'pid', 'net'].map((kind) => `user.max_${kind}_namespaces`);
const APPARMOR_RESTRICTION = 'kernel.apparmor_restrict_unprivileged_userns';
const UNPRIVILEGED_CLONE = 'kernel.unprivileged_userns_clone';
/** Empty folders that the kernel provides for mounts. A mount there hides nothing. */
const MOUNT_POINTS = ['/proc/sys/fs/binfmt_misc', '/proc/fs/nfsd'];

const settingPaths = [APPARMOR_RESTRICTION, UNPRIVILEGED_CLONE, ...LIMITS].map((name) => name.replace('.', '/'));

// Builtins only, since an image may have no other program. Three things need care:
// - `read` takes one byte at a time, and a numeric setting answers only the first read. That byte tells 0 from the rest.
// - An emulator hides itself from a process's own /proc entry, so a subshell reads its parent's.
// - The command line holds this script too, so it is cut where the script starts.
const SCRIPT = `: facts
first() { value=; { read -r value < "$1"; } 2>/dev/null; }
for name in bwrap unshare sandbox-exec; do command -v $name >/dev/null && echo "program=$name"; done
[ -r /proc/self/status ] || exit 0
first /proc/version; echo "version=$value"
if [ -e /proc/self/ns/user ]; then echo userns=yes; else echo userns=no; fi
while read -r name value rest; do
  case $name in Uid:|CapEff:|Seccomp:) echo "\${name%:}=$value";; esac
done < /proc/self/status
first /proc/self/attr/apparmor/current; [ -n "$value" ] || first /proc/self/attr/current; echo "label=$value"
for name in ${settingPaths.join(' ')}; do
  [ -e /proc/sys/$name ] && { first /proc/sys/$name; echo "$name=$value"; }
done
while read -r id parent device root path rest; do
  case $path in /proc/*) echo "mount=$path";; esac
done < /proc/self/mountinfo
(first /proc/$$/cmdline; echo "started=\${value%%: facts*}")
while read -r name colon value; do
  case $name in vendor_id) echo "vendor=$value"; break;; esac
done < /proc/cpuinfo
exit 0`;

export const FACTS_COMMAND = ['/bin/sh', '-c', SCRIPT];

/** Reads what `FACTS_COMMAND` printed. */
export function parseFacts(output: string): SandboxFacts {
  const lines = output.split('\n');
  const all = (key: string): string[] =>
    lines.filter((line) => line.startsWith(`${key}=`)).map((line) => line.slice(key.length + 1).trim());
  const one = (key: string): string | undefined => all(key)[0];
  const setting = (name: string): Setting => {
    const value = one(name.replace('.', '/'));
    if (value === undefined) return undefined;
    return /^\d+$/.test(value) ? Number(value) : 'unreadable';
  };
  const [, system, release] = /^(\S+) version (\S+)/.exec(one('version') ?? '') ?? [];
  const uid = one('Uid');
  const namespaces = one('userns');
  return {
    kernel: system ? `${system} ${release}` : '',
    programs: all('program'),
    emulator: emulatorOf(one('started') ?? '', one('vendor')),
    hasUserNamespaces: namespaces === undefined ? undefined : namespaces === 'yes',
    uid: uid === undefined ? undefined : Number(uid),
    capabilities: BigInt(`0x${/^[\da-f]+$/.exec(one('CapEff') ?? '')?.[0] ?? 0}`),
    seccompFilter: one('Seccomp') === '2',
    securityLabel: one('label')?.replaceAll('\0', '') || undefined,
    maskedPaths: all('mount').filter((path) => !MOUNT_POINTS.includes(path)),
    apparmorRestriction: setting(APPARMOR_RESTRICTION),
    unprivilegedClone: setting(UNPRIVILEGED_CLONE),
    zeroLimits: LIMITS.filter((name) => setting(name) === 0),
  };
}

function emulatorOf(commandLine: string, cpuVendor: string | undefined): SandboxFacts['emulator'] {
  if (/qemu|-binfmt-P/.test(commandLine)) return 'QEMU';
  return commandLine.includes('rosetta') || cpuVendor === 'VirtualApple' ? 'Rosetta' : undefined;
}

export function hasCapability({ capabilities }: SandboxFacts, name: keyof typeof CAPABILITY_BITS): boolean {
  return ((capabilities >> CAPABILITY_BITS[name]) & 1n) === 1n;
}

/** The AppArmor profile that is enforced. One that only complains, or is itself unconfined, refuses nothing. */
export function apparmorProfile({ securityLabel = '' }: SandboxFacts): string | undefined {
  return /^(.+) \((?:enforce|kill|mixed)\)$/.exec(securityLabel)?.[1];
}

/** The SELinux type, unless it is one that SELinux leaves alone. */
export function selinuxType({ securityLabel = '' }: SandboxFacts): string | undefined {
  const type = /^\w+:\w+:(\w+_t)\b/.exec(securityLabel)?.[1];
  return type === 'spc_t' || type?.startsWith('unconfined_') ? undefined : type;
}

/** For a report, one fact on each line. */
export function describeFacts(facts: SandboxFacts): string {
  if (facts.hasUserNamespaces === undefined) return 'There is no /proc to read.';
  return [
    facts.emulator ? `${facts.kernel}, emulated by ${facts.emulator}` : facts.kernel,
    `user ${facts.uid}, capabilities 0x${facts.capabilities.toString(16)}`,
    `seccomp filter: ${facts.seccompFilter ? 'yes' : 'no'}`,
    `AppArmor or SELinux label: ${facts.securityLabel ?? 'none'}`,
    `masked below /proc: ${facts.maskedPaths.length} paths`,
    `${APPARMOR_RESTRICTION}: ${facts.apparmorRestriction ?? 'absent'}`,
    `${UNPRIVILEGED_CLONE}: ${facts.unprivilegedClone ?? 'absent'}`,
    `namespace limits at 0: ${facts.zeroLimits.join(', ') || 'none'}`,
  ].join('\n');
}
