// The fake Canopy node, the shadow self-test and the runtime harness. It is apart from index.ts, which every run loads.

export type { Breach, Exchange, Guarantee } from './harness/fakes/canopy/breaches.ts';
export { FakeCanopy, type FakeCanopyOptions } from './harness/fakes/canopy/fake-canopy.ts';
export { NODE_FAULTS, type NodeFault, SETUP_FAULTS } from './harness/fakes/canopy/faults.ts';
export { CLAIM_PATH } from './harness/fakes/canopy/mention-routes.ts';
export type { Account, Channel, Message } from './harness/fakes/canopy/records.ts';
export { type SampleNode, sampleNode } from './harness/fakes/canopy/sample-node.ts';
export { sourceOf } from './harness/fakes/canopy/workspace.ts';
export { chosenFaults } from './harness/layers/canopy/runtime-command.ts';
export { RuntimeHarness, type RuntimeHarnessOptions } from './harness/layers/canopy/runtime-harness.ts';
export type { Criterion } from './harness/layers/canopy/shadow/criteria.ts';
export type { Pack } from './harness/layers/canopy/shadow/pack-schema.ts';
export { type Selftest, shadowSelftest } from './harness/layers/canopy/shadow/selftest.ts';
export { resolveSettings as resolveShadowSettings } from './harness/layers/canopy/shadow/settings.ts';
