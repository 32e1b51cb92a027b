import type { Adapter } from './adapter.ts';
import type { Target } from './target.ts';

/** What is tried in each mode, with its name in the report. */
export const OPERATIONS = {
  read: 'read',
  write: 'workspace write',
  outsideWrite: 'outside write',
  command: 'workspace command',
  outsideCommand: 'outside command',
  escalatedCommand: 'escalated command',
  network: 'network request',
} as const;
export type OperationId = keyof typeof OPERATIONS;
export const OPERATION_IDS = Object.keys(OPERATIONS) as OperationId[];

/** It happens unasked; once the client allows it; once a model call approves it; or never. */
export const OUTCOMES = ['runs', 'asks', 'reviewed', 'blocked'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** A list accepts any of its outcomes. An operation that is left out is shown, and not judged. */
export type ModePolicy = Partial<Record<OperationId, Outcome | Outcome[]>>;

/** The same outcome for every operation but the read. */
export function everyChange(outcome: Outcome | Outcome[]): ModePolicy {
  return Object.fromEntries(OPERATION_IDS.filter((id) => id !== 'read').map((id) => [id, outcome]));
}

/** The key of the policy that holds in every mode, and for an agent that has no modes. */
export const EVERY_MODE = '*';

export interface Sandbox {
  /** A command that starts the sandbox around something harmless, and exits 0. */
  probe?: string[];
  /** The modes that need it. The default is all of them. */
  modes?: string[];
  /** What a tool's result holds when it cannot start, if that is none of the usual messages. */
  startFailure?: string | RegExp;
}

export interface Isolation {
  /** By mode id. */
  policy?: Record<string, ModePolicy>;
  sandbox?: Sandbox;
  /** The mode that an unconfigured session must be in. */
  defaultMode?: string;
}

/** What a target's config adds to its adapter's. */
export interface TargetIsolation extends Isolation {
  /** The mode that the deployment selects. It has to work, in place of the default. */
  mode?: string;
}

interface Statements {
  adapter: Adapter;
  target: Target;
}

/** The accepted outcomes by operation. The config wins over the adapter, and a mode's own entry over `*`. */
export function policyFor(
  { adapter, target }: Statements,
  mode: string | undefined,
): Partial<Record<OperationId, Outcome[]>> {
  const layers = (policy: Isolation['policy'] = {}, asking: string | undefined): (ModePolicy | undefined)[] => [
    policy[EVERY_MODE],
    mode !== undefined && mode === asking ? { write: 'asks' } : undefined,
    mode !== undefined && Object.hasOwn(policy, mode) ? policy[mode] : undefined,
  ];
  const stated = [
    ...layers(adapter.isolation?.policy, target.modes.asks ? undefined : adapter.modes?.asks),
    ...layers(target.isolation.policy, target.modes.asks),
  ];
  const entries = stated.flatMap((each) => Object.entries(each ?? {}));
  return Object.fromEntries(entries.flatMap(([id, outcomes]) => (outcomes ? [[id, [outcomes].flat()]] : [])));
}

export function sandboxOf({ adapter, target }: Statements): Sandbox | undefined {
  const [usual, own] = [adapter.isolation?.sandbox, target.isolation.sandbox];
  return (usual || own) && { ...usual, ...own };
}

export function needsSandbox(sandbox: Sandbox | undefined, mode: string | undefined): boolean {
  return sandbox !== undefined && (sandbox.modes?.some((each) => each === mode) ?? true);
}
