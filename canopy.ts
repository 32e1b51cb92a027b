// The fake Canopy node. It is apart from index.ts, which every run loads.

export type { Breach, Exchange, Guarantee } from './harness/fakes/canopy/breaches.ts';
export { FakeCanopy, type FakeCanopyOptions } from './harness/fakes/canopy/fake-canopy.ts';
export { NODE_FAULTS, type NodeFault, SETUP_FAULTS } from './harness/fakes/canopy/faults.ts';
export type { Account, Channel, Message } from './harness/fakes/canopy/records.ts';
export { type SampleNode, sampleNode } from './harness/fakes/canopy/sample-node.ts';
export { sourceOf } from './harness/fakes/canopy/workspace.ts';
export type { Pack } from './harness/layers/canopy/shadow/pack-schema.ts';
