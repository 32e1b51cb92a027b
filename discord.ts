// The fake Discord. It is not in index.ts, because every run loads all that index.ts imports.

export type { Swap } from './harness/config/target-gateway.ts';
export * from './harness/fakes/discord/fake-discord.ts';
export { type SubstituteOptions, type Substitution, substitute } from './harness/fakes/discord/swap/substitute.ts';
