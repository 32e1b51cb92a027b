// For your own layers: see docs/writing-a-layer.md. It is apart from index.ts, because a layer's checks run in a worker.

export { at, isObject, type JsonObject, listAt, objectAt, show, stringAt } from './harness/base/json.ts';
export { marker, withoutMarkers } from './harness/base/marker.ts';
export { runningTime } from './harness/base/running-time.mjs';
export { joinWords } from './harness/base/shell-words.ts';
export { duration, pollUntil, QUIET_MS, quietPeriod, settlesWithin } from './harness/base/wait.ts';
export type { Capability, Target } from './harness/config/target.ts';
export { type Attempted, attempt } from './harness/engine/attempt.ts';
export type { Check, CheckContext } from './harness/engine/check.ts';
export { defineLayer, type LayerSettings } from './harness/engine/define-layer.ts';
export { describeLayer } from './harness/engine/describe-layer.ts';
export { type PreparedEnvironment, prepareEnvironment } from './harness/engine/prepare-environment.ts';
export { describeRun, isConclusive, type Ran as RunResult, runCommand } from './harness/engine/run-command.ts';
export type { Recorder, RunContext, Scenario, ScenarioContext } from './harness/engine/scenario.ts';
export { excerpt } from './harness/evidence/excerpt.ts';
export type { Evidence, Section, Traits } from './harness/evidence/records.ts';
export type { Entry } from './harness/evidence/transcript.ts';
export {
  type EvidenceRef,
  type Finding,
  fail,
  fromFindings,
  inTrouble,
  lacking,
  notApplicable,
  notOffered,
  notSetUp,
  notVerified,
  observed,
  pass,
  type Verdict,
  warn,
} from './harness/evidence/verdict.ts';
export { holds, Steps } from './harness/layers/rollback/steps.ts';
export { describeExit } from './harness/runtime/output.ts';
export { requirePrograms } from './harness/runtime/require-programs.ts';
export type { Exit, ProcessInfo, TargetEnvironment } from './harness/runtime/runtime.ts';
