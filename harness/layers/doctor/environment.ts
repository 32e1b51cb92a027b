import type { Adapter } from '../../config/adapter.ts';
import type { ScriptedModel } from '../../config/model-script.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { Lent } from './lent.ts';

export type Model = 'scripted' | 'live';

/** A CLI that was found. `env` is what it needs to start. */
export interface Program {
  command: string[];
  env: Record<string, string>;
}

export interface Refused {
  status: 'NOT_INSTALLED' | 'UNEXECUTABLE';
  /** What was looked for, or found. */
  command: string[];
  diagnostic: string;
}

export interface Wiring {
  env: Record<string, string>;
  model?: ScriptedModel | undefined;
  lent?: Lent;
  /** Called when the task is over, while the environment still has its files. */
  release?(): Promise<void>;
}

/** Where one CLI is examined: on this machine for the commands, and wherever the target runs for the Vitest layer. */
export interface DoctorEnvironment {
  adapter: Adapter;
  redactor: Redactor;
  /** The environments are folders of this machine. */
  local: boolean;
  /** One of the adapter's `doctor.simulations`. */
  simulation?: string | undefined;
  locate(): Promise<Program | Refused>;
  open(purpose: 'probe' | Model): Promise<TargetEnvironment>;
  /** Connects the environment to the model: the scripted one, or the user's through their login. */
  wire(environment: TargetEnvironment, model: Model): Promise<Wiring>;
}

export function faultOf({ simulation }: DoctorEnvironment): Record<string, string> {
  return simulation ? { CANARY_FAULT: simulation } : {};
}
