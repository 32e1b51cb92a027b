// For your own suites: see docs/writing-a-suite.md. It is apart from index.ts, because it works only in a Vitest worker.
import './harness/vitest/fixtures/matchers.ts';

export { expect } from 'vitest';
export type { Attachment, ModelRequest, Step } from './harness/config/model-script.ts';
export type { AgentProcess, AgentPrompt, AgentRequest, ScriptedAgent } from './harness/fakes/agent/scripted-agent.ts';
export { longText } from './harness/fakes/model/long-text.ts';
export type { AgentFixture } from './harness/vitest/fixtures/agent.ts';
export type { CanopyFixture } from './harness/vitest/fixtures/canopy.ts';
export type { DiscordFixture } from './harness/vitest/fixtures/discord.ts';
export type { EvidenceFixture } from './harness/vitest/fixtures/evidence.ts';
export type { Fixtures } from './harness/vitest/fixtures/fixtures.ts';
export type { McpFixture } from './harness/vitest/fixtures/mcp.ts';
export type { ModelFixture } from './harness/vitest/fixtures/model.ts';
export type { OpenclawFixture } from './harness/vitest/fixtures/openclaw.ts';
export type { RunningTurn } from './harness/vitest/fixtures/running-turn.ts';
export type { AgentSession } from './harness/vitest/fixtures/session.ts';
export { type CanaryTest, type CheckOptions, test } from './harness/vitest/fixtures/test.ts';
export type { Turn } from './harness/vitest/fixtures/turn.ts';
export type { WorkspaceFixture } from './harness/vitest/fixtures/workspace.ts';
