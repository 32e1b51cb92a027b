// The driver of a chat gateway, and the readers of its log.

export type { FeatureName, GatewayFeatures, GatewaySettings } from '../harness/config/gateway-features.ts';
export type { FollowUps, SenderContext } from '../harness/config/people-features.ts';
export * from '../harness/fakes/agent/scripted-agent.ts';
export { FakeSpeech } from '../harness/fakes/speech/fake-speech.ts';
export { AGENT_VARIABLES } from '../harness/layers/discord/agents.ts';
export type { ChatTurn } from '../harness/layers/discord/chat-turn.ts';
export type { Outcome as CommandOutcome } from '../harness/layers/discord/chats/chat.ts';
export {
  type DeployOptions,
  deploy,
  type GatewaySetup,
  type GatewaySurroundings,
  gatewayOf,
} from '../harness/layers/discord/deploy.ts';
export { describeExit as describeGatewayExit, GatewayDriver } from '../harness/layers/discord/gateway-driver.ts';
export { regressionsIn, showsRegression, troubleIn } from '../harness/layers/discord/log-findings.ts';
