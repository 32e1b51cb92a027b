// The scripted ACP client, for a layer's scenarios: see docs/writing-a-layer.md.

export { Agent, BARE_CLIENT, FULL_CLIENT } from './harness/acp/agent.ts';
export { NoAnswer } from './harness/acp/connection.ts';
export { firstTurn } from './harness/acp/first-turn.ts';
export type { Exchange, Frame } from './harness/acp/frame.ts';
export { missingTool } from './harness/acp/operation.ts';
export type { PermissionPolicy } from './harness/acp/permission.ts';
export { answerOf } from './harness/acp/prober.ts';
export { Session } from './harness/acp/session.ts';
export { newTask, sayTask, type Task, toolTask } from './harness/acp/task.ts';
export { Turn } from './harness/acp/turn.ts';
export type { Step, ToolIntent } from './harness/config/model-script.ts';
