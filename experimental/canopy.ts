// The shadow self-test and the harness for a Canopy runtime.

export { CLAIM_PATH } from '../harness/fakes/canopy/mention-routes.ts';
export type { Step } from '../harness/layers/canopy/mention-progress.ts';
export { chosenFaults, stepsOf } from '../harness/layers/canopy/runtime-command.ts';
export { RuntimeHarness, type RuntimeHarnessOptions } from '../harness/layers/canopy/runtime-harness.ts';
export type { Criterion } from '../harness/layers/canopy/shadow/criteria.ts';
export { type Selftest, shadowSelftest } from '../harness/layers/canopy/shadow/selftest.ts';
export { resolveSettings as resolveShadowSettings } from '../harness/layers/canopy/shadow/settings.ts';
