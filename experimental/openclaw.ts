// For a layer that drives an OpenClaw gateway and a backend.

export type { ModelRequest } from '../harness/config/model-script.ts';
export type { OpenclawSettings } from '../harness/config/schema.ts';
export type { FileRules } from '../harness/layers/openclaw/a2a.ts';
export type { BackendDriver, TaskPlan } from '../harness/layers/openclaw/backend/backend-driver.ts';
export { BackendHost } from '../harness/layers/openclaw/backend/backend-host.ts';
export { type ReceivedFile, TaskRun } from '../harness/layers/openclaw/backend/task-run.ts';
export type { ClientOptions } from '../harness/layers/openclaw/client.ts';
export { DirectRun } from '../harness/layers/openclaw/direct-run.ts';
export { type Gateway, NAMES } from '../harness/layers/openclaw/gateway/gateway.ts';
export { adviceForError } from '../harness/layers/openclaw/gateway/gotchas.ts';
export { openGateway } from '../harness/layers/openclaw/gateway/open-gateway.ts';
export { verdictIfExited } from '../harness/layers/openclaw/gateway/readiness.ts';
export { reserveGateway } from '../harness/layers/openclaw/gateway/reserve.ts';
export {
  FIND_SEND_FILE,
  sendFileOfferIn,
  sendFileStep,
  serveIdleSendFile,
  type ToolOffer,
} from '../harness/layers/openclaw/gateway/send-file-tool.ts';
export { type ChatEvent, isEnding, parseFrame, textOf } from '../harness/layers/openclaw/protocol.ts';
export { RecordingProxy } from '../harness/layers/openclaw/recording-proxy.ts';
