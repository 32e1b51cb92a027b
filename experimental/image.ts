// For a layer that looks into a target's image, or runs another in its pod.

export { normalisePlatform, satisfiesPlatform } from '../harness/base/image-reference.ts';
export { inRange } from '../harness/base/versions.ts';
export type { ResolvedImage } from '../harness/config/image.ts';
export { resolvedImageOf } from '../harness/config/target-image.ts';
export { withOnlyLogin } from '../harness/engine/credentials.ts';
export { adapterOf } from '../harness/engine/target-adapter.ts';
export { type BakedCredential, findBakedCredentials } from '../harness/evidence/baked-credentials.ts';
export { historyOf } from '../harness/layers/image/history.ts';
export { ImageProbe, type Ran as ProbeResult } from '../harness/layers/image/image-probe.ts';
export { type StockStart, watchStockStart } from '../harness/layers/image/stock-start.ts';
export { switchImage } from '../harness/layers/image/switch-image.ts';
export { ownCommandOf } from '../harness/plan/image/agent-command.ts';
export type { CommandResult, ImageContainer } from '../harness/runtime/docker/container.ts';
export { withPristineImage } from '../harness/runtime/docker/shell-container.ts';
export { textOf } from '../harness/runtime/output.ts';
export type { PodEnvironment } from '../harness/runtime/pod/pod-environment.ts';
