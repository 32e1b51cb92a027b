// What the built-in layers use to read JSON, to word a finding and to say why a check did not run.

export { at, isObject, type JsonObject, listAt, objectAt, show, stringAt } from '../harness/base/json.ts';
export { withoutMarkers } from '../harness/base/marker.ts';
export { runningTime } from '../harness/base/running-time.mjs';
export { joinWords } from '../harness/base/shell-words.ts';
export { versionIn } from '../harness/base/versions.ts';
export { duration, QUIET_MS, quietPeriod } from '../harness/base/wait.ts';
export type { Capability } from '../harness/config/target.ts';
export { describeRun, isConclusive } from '../harness/engine/run-command.ts';
export { modeNotEnforced, NO_REPLY, REFUSED_YET_DONE } from '../harness/evidence/causes.ts';
export { excerpt } from '../harness/evidence/excerpt.ts';
export type { Section, Traits } from '../harness/evidence/records.ts';
export { inTrouble, lacking, notOffered, notSetUp, withCause } from '../harness/evidence/verdict.ts';
export { describeExit } from '../harness/runtime/output.ts';
export { requirePrograms } from '../harness/runtime/require-programs.ts';
export type { ProcessInfo } from '../harness/runtime/runtime.ts';
