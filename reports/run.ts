// What the reporter saw of a run, as plain data. The report is a function of this alone.

import type { RunPlan } from '../harness/config/target.ts';
import type { Layer } from '../harness/engine/layer.ts';
import type { CheckMeta, LayerMeta } from '../harness/evidence/records.ts';
import type { Problem, Report } from './schema.ts';

export interface SeenTest extends CheckMeta {
  /** Vitest's own view of it. */
  state: 'passed' | 'failed' | 'skipped' | 'pending';
  /** Its name does not match `-t`. */
  filteredOut?: boolean;
  /** It passed only on a retry. */
  flaky?: boolean;
  /** Its first error, or the note of its skip. Redacted. */
  message?: string;
}

export interface Run {
  status: Report['status'];
  startedAt: Date;
  durationMs: number;
  layers: Layer[];
  plan?: RunPlan;
  /** The reports that are baselines, by path. */
  earlier?: ReadonlyMap<string, Report>;
  /** The ids of the layers that the user asked for. */
  named: string[];
  /** The ids of the layers that Vitest set out to run. */
  scheduled: string[];
  shard?: string;
  tests: SeenTest[];
  suites: LayerMeta[];
  /** Each casts doubt on every pass in its scope: its target and its layer, or all where it names none. */
  problems: Problem[];
  /** A test of the user's own projects failed, which sets the exit code and is no part of the report. */
  othersFailed?: boolean;
}

/** A run of which nothing has been seen. */
export function emptyRun(layers: Layer[], status: Run['status']): Run {
  return {
    status,
    startedAt: new Date(),
    durationMs: 0,
    layers,
    named: [],
    scheduled: [],
    tests: [],
    suites: [],
    problems: [],
  };
}

export function concerns(problem: Problem, target: string, layer?: string): boolean {
  return (problem.target ?? target) === target && (layer === undefined || (problem.layer ?? layer) === layer);
}
