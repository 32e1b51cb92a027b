// For your own layers: see docs/writing-a-layer.md. It is apart from index.ts, because a layer's checks run in a worker.

export { marker } from './harness/base/marker.ts';
export { pollUntil, settlesWithin } from './harness/base/wait.ts';
export type { Target } from './harness/config/target.ts';
export { type Attempted, attempt } from './harness/engine/attempt.ts';
export type { Check, CheckContext } from './harness/engine/check.ts';
export { defineLayer } from './harness/engine/define-layer.ts';
export { describeLayer } from './harness/engine/describe-layer.ts';
export { type PreparedEnvironment, prepareEnvironment } from './harness/engine/prepare-environment.ts';
export { type RunResult, runCommand } from './harness/engine/run-command.ts';
export type { Recorder, RunContext, Scenario, ScenarioContext } from './harness/engine/scenario.ts';
export { CAUSES } from './harness/evidence/causes.ts';
export type { Evidence } from './harness/evidence/records.ts';
export type { Entry } from './harness/evidence/transcript.ts';
export {
  type CauseKey,
  causedBy,
  type EvidenceRef,
  type Finding,
  fail,
  fromFindings,
  notApplicable,
  notVerified,
  observed,
  pass,
  type Verdict,
  warn,
} from './harness/evidence/verdict.ts';
export type { Exit, TargetEnvironment } from './harness/runtime/runtime.ts';
