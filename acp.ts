// The scripted ACP client, for a layer's scenarios: see docs/writing-a-layer.md.

export { Agent, BARE_CLIENT, CLIENT_INFO, FULL_CLIENT } from './harness/acp/agent.ts';
export { NoAnswer, type PreparedRequest } from './harness/acp/connection.ts';
export { firstTurn, STOP_REASONS } from './harness/acp/first-turn.ts';
export {
  chunkText,
  describeAnswer,
  describeError,
  ERROR_CODES,
  type Exchange,
  type Frame,
  methodOf,
  sessionIdOf,
  updateKind,
  updateOf,
} from './harness/acp/frame.ts';
export {
  advertises,
  type Choice,
  type ConfigOption,
  configOptionsOf,
  listedModes,
  modelsOf,
  modesOf,
  optionChoice,
} from './harness/acp/offer.ts';
export {
  commandOperation,
  effectOf,
  missingTool,
  type Operation,
  shellWord,
  writeOperation,
} from './harness/acp/operation.ts';
export type { PermissionAnswer, PermissionChoice, PermissionPolicy } from './harness/acp/permission.ts';
export { answerOf, Prober } from './harness/acp/prober.ts';
export { type Part, ProtocolSchema } from './harness/acp/schema.ts';
export { type Cancelled, type RunningTurn, Session } from './harness/acp/session.ts';
export { heldTask, inWords, newTask, recallTask, sayTask, type Task, toolTask } from './harness/acp/task.ts';
export { callsFrom, framesFrom, promptsOf, resultsOf } from './harness/acp/traffic.ts';
export { Turn } from './harness/acp/turn.ts';
export type { ScriptedTurn, Step, ToolIntent } from './harness/config/model-script.ts';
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
} from './harness/config/policy.ts';
export type { GatewayNeeds } from './harness/config/preset.ts';
export { startFailureIn } from './harness/config/sandbox-failure.ts';
export { installMcpServer } from './harness/fakes/mcp/mcp-server.ts';
export { Conversation } from './harness/layers/rollback/continuity.ts';
