// The fake gateway, the client and the reference backend, for a backend's own tests.

export {
  type Backend,
  type BackendFactory,
  type BackendOptions,
  OPENAI_COMPAT,
  type Task,
  type TaskFrame,
} from './harness/layers/openclaw/a2a.ts';
export { GatewayClient, Refusal, Silence } from './harness/layers/openclaw/client.ts';
export {
  type FakeGateway,
  type FakeGatewayOptions,
  startFakeGateway,
} from './harness/layers/openclaw/fake/fake-gateway.ts';
export { GATEWAY_FAULTS, type GatewayFault } from './harness/layers/openclaw/fake/faults.ts';
export { Drift } from './harness/layers/openclaw/protocol.ts';
export { createOpenclawBackend } from './harness/layers/openclaw/reference/backend.ts';
