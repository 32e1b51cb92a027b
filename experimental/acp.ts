// Readers of ACP's frames and offers, and the tool operations that the built-in layers ask an agent for.

export { CLIENT_INFO } from '../harness/acp/agent.ts';
export type { PreparedRequest } from '../harness/acp/connection.ts';
export { unusualStart } from '../harness/acp/failed-start.ts';
export { STOP_REASONS } from '../harness/acp/first-turn.ts';
export {
  chunkText,
  describeAnswer,
  describeError,
  ERROR_CODES,
  methodOf,
  sessionIdOf,
  updateKind,
  updateOf,
} from '../harness/acp/frame.ts';
export { type ModelPick, modelOnWire, pickModel, sameModel } from '../harness/acp/model-pick.ts';
export {
  advertises,
  type Choice,
  type ConfigOption,
  configOptionsOf,
  listedModes,
  modelsOf,
  modesOf,
  optionChoice,
} from '../harness/acp/offer.ts';
export {
  commandOperation,
  effectOf,
  type Operation,
  shellWord,
  writeOperation,
} from '../harness/acp/operation.ts';
export type { PermissionAnswer, PermissionChoice } from '../harness/acp/permission.ts';
export { Prober } from '../harness/acp/prober.ts';
export { sandboxCause } from '../harness/acp/sandbox-cause.ts';
export { type Part, ProtocolSchema } from '../harness/acp/schema.ts';
export type { Cancelled, RunningTurn } from '../harness/acp/session.ts';
export { heldTask, inWords, LONG_OPENING, recallTask } from '../harness/acp/task.ts';
export { callsFrom, framesFrom, promptsOf, resultsOf } from '../harness/acp/traffic.ts';
export { initAdvice, requireTrust, tlsObstacle, whatWasSeen } from '../harness/acp/unreached-model.ts';
export type { ModelRequest, ScriptedTurn, ToolCall } from '../harness/config/model-script.ts';
export {
  EVERY_MODE,
  needsSandbox,
  OPERATION_IDS,
  OPERATIONS,
  type OperationId,
  type Outcome as PolicyOutcome,
  policyFor,
  type Sandbox,
  sandboxOf,
} from '../harness/config/policy.ts';
export type { GatewayNeeds } from '../harness/config/preset.ts';
export { startFailureIn } from '../harness/config/sandbox-failure.ts';
export { type McpOptions, type RunningMcpServer, startMcpServer } from '../harness/fakes/mcp/mcp-server.ts';
export { isForMistral } from '../harness/fakes/model/apis/chat.ts';
export { longText } from '../harness/fakes/model/long-text.ts';
