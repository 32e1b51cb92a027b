import type { Adapter } from '../config/adapter.ts';
import type { RunPlan, Target } from '../config/target.ts';
import type { LayerRecord } from '../evidence/records.ts';
import type { Redactor } from '../evidence/redactor.ts';
import type { Transcript } from '../evidence/transcript.ts';
import type { Place, Runtime } from '../runtime/runtime.ts';

/** What scenarios and checks both know. */
export interface Setting {
  plan: RunPlan;
  target: Target;
  adapter: Adapter;
  /** What the layer's row will say that it stood on. Scenarios and checks add to it. */
  notes: Pick<LayerRecord, 'basis' | 'changes' | 'facts' | 'sections' | 'interim' | 'traits'>;
  /**
   * One observation of a scenario, which is played if it has not been. If the scenario stopped short of it, this
   * throws the reason as a Halt, so the caller ends as Not verified or Not applicable with no code of its own.
   */
  seen<Seen, Key extends keyof Seen>(scenario: Scenario<Seen>, key: Key): Promise<Seen[Key]>;
}

/** What a scenario works with. Whatever it takes from here is closed when it ends. */
export interface Lab extends Setting {
  transcript: Transcript;
  redactor: Redactor;
  runtime(): Promise<Runtime>;
  /** A fresh place. The first call waits for a free slot, so ask for other scenarios' observations before it. */
  place(): Promise<Place>;
  /** Runs when the scenario ends, last in first out. */
  defer(cleanup: () => Promise<void> | void): void;
  /** Leaves an object, such as a connection, for the checks that judge the traffic of every scenario. */
  keep(value: object): void;
}

/** Stores an observation, and gives it back. */
export type Recorder<Seen> = <Key extends keyof Seen>(key: Key, value: Seen[Key]) => Seen[Key];

/** Drives the target once for each run and records what it sees. It judges nothing. */
export interface Scenario<Seen = unknown> {
  /** Names its transcript, so it is unique in its layer. */
  name: string;
  /** The check that fails when the target hangs, dies or refuses outside any `step`. */
  owner: string;
  /** What it starts stays up for other scenarios to use, until the layer closes. */
  lasting?: boolean;
  play(lab: Lab, record: Recorder<Seen>): Promise<void>;
}

/** A scenario whose observations are of no interest to the holder. */
export type AnyScenario = Omit<Scenario, 'play'> & { play(lab: Lab, record: never): Promise<void> };

export function defineScenario<Seen>(name: string, owner: string, play: Scenario<Seen>['play']): Scenario<Seen> {
  return { name, owner, play };
}
