// The driver of a chat gateway, and the readers of its log.

export type { ChatTurn } from '../harness/layers/discord/chat-turn.ts';
export type { Outcome as CommandOutcome } from '../harness/layers/discord/chats/chat.ts';
export { deploy } from '../harness/layers/discord/deploy.ts';
export { describeExit as describeGatewayExit, type GatewayDriver } from '../harness/layers/discord/gateway-driver.ts';
export { regressionsIn, showsRegression, troubleIn } from '../harness/layers/discord/log-findings.ts';
