import type { Adapter } from '../config/adapter.ts';
import type { RunPlan, Target } from '../config/target.ts';
import type { LayerRecord } from '../evidence/records.ts';
import type { Redactor } from '../evidence/redactor.ts';
import type { Transcript } from '../evidence/transcript.ts';
import type { Verdict } from '../evidence/verdict.ts';
import type { Runtime, TargetEnvironment } from '../runtime/runtime.ts';

/** What scenarios and checks both know. */
export interface RunContext {
  plan: RunPlan;
  target: Target;
  adapter: Adapter;
  /** What the layer's row will say that it was tested against. Scenarios and checks add to it. */
  notes: Omit<LayerRecord, 'refusedHosts' | 'transcripts'>;
  /**
   * One observation of a scenario, which is run if it has not been. If the scenario stopped short of it, this
   * throws the reason, so the caller ends as Not verified or Not applicable with no code of its own.
   */
  observation<Observations, Key extends keyof Observations>(
    scenario: Scenario<Observations>,
    key: Key,
  ): Promise<Observations[Key]>;
  /** Like `observation`, but undefined if the scenario stopped short of it with a verdict that `isExcused`. */
  observationUnless<Observations, Key extends keyof Observations>(
    scenario: Scenario<Observations>,
    key: Key,
    isExcused: (stopped: Verdict) => boolean,
  ): Promise<Observations[Key] | undefined>;
}

export type Cleanup = () => Promise<void> | void;

export interface LeaseOptions<T> {
  /** Only a lease of the same kind gets what this one passes on. */
  kind: string;
  /** Whether one that another scenario has used will do. */
  takesUsed: boolean;
  /** Makes a new one. What it takes from `owner` is closed with it, and not with the scenario. */
  open(owner: ScenarioContext): Promise<T>;
  /** Asked when the scenario has run to its end. If not, it is closed. */
  passesOn(value: T): boolean;
}

/** What a scenario works with. Whatever it takes from here is closed when it ends. */
export interface ScenarioContext extends RunContext {
  transcript: Transcript;
  redactor: Redactor;
  runtime(): Promise<Runtime>;
  /** A fresh environment. The first call waits for a free slot, so ask for other scenarios' observations before it. */
  environment(): Promise<TargetEnvironment>;
  /** Serves a fake over HTTP until the scenario ends. An environment's `expose` lets the target reach it. */
  serve(handler: (request: Request) => Response | Promise<Response>): Promise<{ port: number }>;
  /**
   * Something costly to start, which may have served other scenarios. It waits for a slot, as `environment` does. A check
   * that fails on a used one is judged on a replay with a new one.
   */
  lease<T>(options: LeaseOptions<T>): Promise<T>;
  /** Says that the target has missed a time limit. On an overloaded machine, a check that fails is judged on a replay. */
  timedOut(): void;
  /** Runs when the scenario ends, last in first out. */
  defer(cleanup: Cleanup): void;
  /** Leaves an object, such as a connection, for the checks that read the traffic of every scenario. */
  keep(value: object): void;
}

/** Stores an observation, and gives it back. */
export type Recorder<Observations> = <Key extends keyof Observations>(
  key: Key,
  value: Observations[Key],
) => Observations[Key];

/** Drives the target once for each run and records what it sees. It gives no verdict on it. */
export interface Scenario<Observations = unknown> {
  /** Names its transcript, so it is unique in its layer. */
  name: string;
  /** The check that fails when the target hangs, dies or refuses outside any `step`. */
  owner: string;
  /** What it starts stays up for other scenarios to use, until the layer closes. */
  lasting?: boolean;
  /** Roughly how long it takes on a slow target, waits included. The longest start first, with those that they build on. */
  typicalSeconds?: number;
  run(context: ScenarioContext, record: Recorder<Observations>): Promise<void>;
}

/** A scenario whose observations are of no interest to the holder. */
export type AnyScenario = Omit<Scenario, 'run'> & { run(context: ScenarioContext, record: never): Promise<void> };

export function defineScenario<Observations>(
  name: string,
  owner: string,
  run: Scenario<Observations>['run'],
): Scenario<Observations> {
  return { name, owner, run };
}
