// The fake Discord, and the driver of a chat gateway. It is not in index.ts, because every run loads all that index.ts imports.

export type { Swap } from './harness/config/target-gateway.ts';
export * from './harness/fakes/discord/fake-discord.ts';
export { type SubstituteOptions, type Substitution, substitute } from './harness/fakes/discord/swap/substitute.ts';
export type { ChatTurn } from './harness/layers/discord/chat-turn.ts';
export type { Outcome as CommandOutcome } from './harness/layers/discord/chats/chat.ts';
export { deploy } from './harness/layers/discord/deploy.ts';
export { describeExit as describeGatewayExit, type GatewayDriver } from './harness/layers/discord/gateway-driver.ts';
export { regressionsIn, troubleIn } from './harness/layers/discord/log-findings.ts';
