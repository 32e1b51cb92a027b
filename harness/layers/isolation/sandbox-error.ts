// What a sandbox's error says about how far it got.

/** The steps of starting a sandbox, in order. */
export const STEPS = ['launch', 'namespace', 'id-map', 'loopback', 'mount', 'proc', 'pivot', 'filter'] as const;
export type Step = (typeof STEPS)[number];

/** An error number, or for a failure that has none, what was wrong. */
type Reason =
  'EPERM' | 'EACCES' | 'EINVAL' | 'ENOSPC' | 'missing' | 'option' | 'capabilities' | 'seatbelt' | 'landlock';

export interface SandboxError {
  step: Step;
  reason: Reason | undefined;
}

/** In the words of bubblewrap, of `unshare` from util-linux and BusyBox, of `sandbox-exec` and of Codex. */
const SIGNS: [RegExp, Step, Reason?][] = [
  [/bubblewrap is (?:unavailable|not installed)|bwrap: (?:command )?not found/i, 'launch', 'missing'],
  [/bwrap: Unknown option/, 'launch', 'option'],
  [/Unexpected capabilities but not setuid/, 'launch', 'capabilities'],
  [/sandbox_apply/, 'launch', 'seatbelt'],
  // bubblewrap replaces these two error numbers with a guess at their cause.
  [/No permissions to creat/, 'namespace', 'EPERM'],
  [/kernel does not support user namespaces|not supported on WSL1/, 'namespace', 'EINVAL'],
  [/Creating new namespace failed|unshare failed|unshare\(0x/, 'namespace'],
  [/[ug]id[ _]map|setgroups/, 'id-map'],
  [/loopback: /, 'loopback'],
  [/mount (?:proc on|\/proc failed)/, 'proc'],
  [/pivot_root/, 'pivot'],
  [/make \/ slave|filesystem propagation|(?:Failed to|Can't|can't)(?: bind)? mount|newroot bind/, 'mount'],
  [/seccomp/i, 'filter'],
  [/landlock/i, 'filter', 'landlock'],
];

const ERROR_NUMBERS: [RegExp, Reason][] = [
  [/Operation not permitted/, 'EPERM'],
  [/Permission denied/, 'EACCES'],
  [/Invalid argument|EINVAL/, 'EINVAL'],
  [/No space left on device|ENOSPC/, 'ENOSPC'],
];

export function parseSandboxError(text: string): SandboxError | undefined {
  const [, step, reason] = SIGNS.find(([sign]) => sign.test(text)) ?? [];
  return step && { step, reason: reason ?? ERROR_NUMBERS.find(([sign]) => sign.test(text))?.[1] };
}
