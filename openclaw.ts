// The fake gateway, the client and the reference backend, for a backend's own tests, and what a layer needs to
// drive a gateway and a backend: see docs/writing-a-layer.md.

export type { OpenclawSettings } from './harness/config/schema.ts';
export {
  type Backend,
  type BackendFactory,
  type BackendOptions,
  type FileRules,
  OPENAI_COMPAT,
  type Task,
  type TaskFrame,
} from './harness/layers/openclaw/a2a.ts';
export type { BackendDriver, TaskPlan } from './harness/layers/openclaw/backend/backend-driver.ts';
export { BackendHost } from './harness/layers/openclaw/backend/backend-host.ts';
export { type ReceivedFile, TaskRun } from './harness/layers/openclaw/backend/task-run.ts';
export { type ClientOptions, GatewayClient, Refusal, Silence } from './harness/layers/openclaw/client.ts';
export {
  type FakeGateway,
  type FakeGatewayOptions,
  startFakeGateway,
} from './harness/layers/openclaw/fake/fake-gateway.ts';
export { GATEWAY_FAULTS, type GatewayFault } from './harness/layers/openclaw/fake/faults.ts';
export { type Gateway, NAMES } from './harness/layers/openclaw/gateway/gateway.ts';
export { gotchaIn } from './harness/layers/openclaw/gateway/gotchas.ts';
export { sendFileStep } from './harness/layers/openclaw/gateway/model.ts';
export { openGateway } from './harness/layers/openclaw/gateway/open-gateway.ts';
export { deathBehindSilence } from './harness/layers/openclaw/gateway/readiness.ts';
export { type ChatEvent, Drift, isEnding, parseFrame, textOf } from './harness/layers/openclaw/protocol.ts';
export { RecordingProxy } from './harness/layers/openclaw/recording-proxy.ts';
export { createOpenclawBackend } from './harness/layers/openclaw/reference/backend.ts';
