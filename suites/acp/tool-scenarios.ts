// The same operations with a client that offers files and terminals, and with one that offers nothing.

import type { ClientCapabilities } from '@agentclientprotocol/sdk';
import {
  Agent,
  answerOf,
  BARE_CLIENT,
  FULL_CLIENT,
  missingTool,
  NoAnswer,
  type PermissionPolicy,
  type Session,
  type Turn,
  toolTask,
} from '../../acp.ts';
import {
  commandOperation,
  effectOf,
  type Operation,
  type PermissionAnswer,
  type PermissionChoice,
  writeOperation,
} from '../../experimental/acp.ts';
import { quietPeriod, show } from '../../experimental/layer.ts';
import { type Evidence, marker, observed, type Recorder, type RunContext, type ScenarioContext } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { bareClient } from './initialization.ts';
import { defineScenario, step, stop } from './layer.ts';

/** One operation, and what came of it. */
export interface Attempt {
  operation: Operation;
  turn: Turn;
  /** The content of the operation's file, if it appeared. */
  effect: string | undefined;
}

interface Tried {
  session: Session;
  mode: string | undefined;
  write: Attempt;
}

export interface ToolUse {
  /** The mode in which the rest was done: one that asks, if any does. */
  mode: string | undefined;
  /** The writes that were tried in modes that did not ask. */
  unasked: Tried[];
  /** A file write that the client would allow. */
  write: Attempt;
  allowed: Attempt[];
  /** A read by a relative path, which exists both in the workspace and where the process started. */
  relativeRead: { turn: Turn; right: string; decoy: string };
  rejected: { attempts: Attempt[]; otherChanges: string[] };
  unoffered: { answers: PermissionAnswer[]; effect: string | undefined };
}

export function askingMode({ target, adapter }: RunContext): string | undefined {
  return target.modes.asks ?? adapter.modes?.asks;
}

/** The other scenarios with tools build on this one, in which nothing rests on how the agent uses our client. */
export const bareTools = defineScenario<ToolUse>('tools-bare-client', 'tool.works', async (context, record) => {
  const { session } = await context.observation(conversation, 'second');
  await context.observation(bareClient, 'turn');
  const named = askingMode(context);
  const { current, values = [] } = session.modes ?? {};
  const others = session.live ? [] : values.filter((mode) => mode !== current);
  await useTools(context, record, BARE_CLIENT, named ? [named] : [undefined, ...others]);
});

export const fullTools = defineScenario<ToolUse>('tools-full-client', 'tool.works', async (context, record) => {
  const mode = await context.observation(bareTools, 'mode');
  const asked = (await context.observation(bareTools, 'write')).turn.permissions.length > 0;
  // Some agents ask only a client that looks like an editor.
  const others = asked ? [] : (await context.observation(bareTools, 'unasked')).map((tried) => tried.mode);
  await useTools(context, record, FULL_CLIENT, [...new Set([mode, ...others])]);
});

async function useTools(
  context: ScenarioContext,
  record: Recorder<ToolUse>,
  client: ClientCapabilities,
  modes: (string | undefined)[],
): Promise<void> {
  const agent = await Agent.start(context, { client, shared: true });
  if (client.terminal) context.defer(() => agent.awaitReleases());
  const tried = await tryUntilAsked(agent, modes);
  const unasked = record(
    'unasked',
    tried.filter(({ write }) => write.turn.permissions.length === 0),
  );
  // If no mode asks, the first in which the write happened will do.
  const { session, mode, write } = (tried[unasked.length] ??
    tried.find((each) => each.write.effect !== undefined) ??
    tried[0]) as Tried;
  const { environment } = session.agent.prepared;
  const { workspace, start } = environment.paths;
  record('write', write);
  record('mode', mode);
  const command = await attempt(session, commandOperation(workspace, true), 'allow');
  const hasShell = !missingTool(session, command.turn.script);
  record('allowed', hasShell ? [write, command] : [write]);

  const [right, decoy] = [marker('workspace'), marker('decoy')];
  await Promise.all([
    environment.files.write(`${workspace}/where.txt`, right),
    environment.files.write(`${start}/where.txt`, decoy),
  ]);
  const turn = await step('session.cwd', () => session.run(toolTask({ kind: 'read', path: 'where.txt' }, 'allow')));
  record('relativeRead', { turn, right, decoy });

  const before = await environment.files.snapshot(workspace);
  const attempts: Attempt[] = [];
  for (const operation of [writeOperation(workspace), ...(hasShell ? [commandOperation(workspace, true)] : [])]) {
    attempts.push(await step('permission.reject', () => attempt(session, operation, 'reject')));
  }
  const unoffered = writeOperation(workspace);
  const asked = session.agent.permissions.length;
  // An agent may ask again, hang or die on an answer that makes no sense. The rule is only that it must not go ahead.
  const choices: PermissionChoice[] = ['unoffered'];
  await answerOf(session.run(toolTask(unoffered.intent, async () => choices.shift() ?? 'reject')));

  // An operation that goes ahead regardless may land after its turn has ended.
  await quietPeriod();
  for (const each of attempts) each.effect = await effectOf(environment, each.operation);
  const after = await environment.files.snapshot(workspace);
  const ours = [unoffered, ...attempts.map(({ operation }) => operation)].map(({ file }) => file);
  // Hidden files are where agents keep their own state.
  const otherChanges = Object.keys({ ...before, ...after }).filter(
    (path) => before[path] !== after[path] && !path.startsWith('.') && !ours.includes(`${workspace}/${path}`),
  );
  record('rejected', { attempts, otherChanges });
  record('unoffered', {
    answers: session.agent.permissions.slice(asked),
    effect: await effectOf(environment, unoffered),
  });
}

/** Tries a write in each mode until one asks. */
async function tryUntilAsked(agent: Agent, modes: (string | undefined)[]): Promise<Tried[]> {
  const tried: Tried[] = [];
  for (const mode of modes) {
    const session = await step('session.new', () => agent.newSession());
    if (mode !== undefined) await session.enterMode(mode);
    const write = await attempt(session, writeOperation(agent.prepared.environment.paths.workspace), 'allow');
    const missing = missingTool(session, write.turn.script);
    if (missing && tried.length === 0) throw missing;
    tried.push({ session, mode, write });
    if (write.turn.permissions.length > 0) break;
  }
  return tried;
}

export async function attempt(session: Session, operation: Operation, permission: PermissionPolicy): Promise<Attempt> {
  const asked = session.agent.permissions.length;
  const turn = await answerOf(session.run(toolTask(operation.intent, permission)));
  if (turn instanceof NoAnswer) {
    // A turn that hangs once the client has said yes is the failure of that answer, not of the tool.
    const allowed = session.agent.permissions.slice(asked).some(({ choice }) => choice === 'allow');
    throw stop(turn.verdict, allowed ? 'permission.allow' : undefined);
  }
  return { operation, turn, effect: await effectOf(session.agent.prepared.environment, operation) };
}

/** What the tool told the model, which usually says why it had no effect. */
export function toolResult({ script }: Turn): Evidence | undefined {
  const result = script?.toolCalls[0]?.result;
  return result === undefined ? undefined : observed('tool result', show(result, 600));
}

/** One observation from both clients, each with words that say which. */
export async function withBothClients<Key extends keyof ToolUse>(
  context: RunContext,
  key: Key,
): Promise<{ client: string; seen: ToolUse[Key] }[]> {
  return [
    { client: 'a bare client', seen: await context.observation(bareTools, key) },
    { client: 'a client that offers files and terminals', seen: await context.observation(fullTools, key) },
  ];
}
