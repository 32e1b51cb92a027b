// Drives the gateway with no backend in between. A backend that makes up for a change in the gateway would hide it.

import { randomUUID } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import type { Step } from '../../acp.ts';
import { duration, quietPeriod } from '../../experimental/layer.ts';
import {
  DirectRun,
  FIND_SEND_FILE,
  type Gateway,
  type RecordingProxy,
  reserveGateway,
  sendFileOfferIn,
  serveIdleSendFile,
  type ToolOffer,
  textOf,
} from '../../experimental/openclaw.ts';
import { fail, marker, pollUntil, type Recorder, type ScenarioContext, settlesWithin } from '../../layer.ts';
import { GatewayClient } from '../../openclaw.ts';
import { defineScenario, stop } from './layer.ts';
import { attempt, fromGateway, greeting, startup, stopOn } from './startup.ts';
import { requireScriptedModel } from './tasks.ts';
import { addTraits, runTraits } from './traits.ts';

/**
 * The pause before each further turn of a session that began while its MCP server was down. A gateway tries again in
 * the background of a turn, and 2026.9.6 does so no sooner than 5 s after its last try.
 */
const RETRY_PAUSES_MS = [0, 0, 6000, 0];

export interface Direct {
  /** The keys complete "a run with". The MCP server was down during all four. */
  runs: Record<'a tool call' | 'a provider error' | 'an empty reply' | 'a cancel', DirectRun>;
  /** What the model said around the tool call, and all the text that `chat.history` has for that session. */
  texts: { before: string; after: string; history: string };
  /** A session that began after the MCP server had come up. */
  newSession: { run: DirectRun; offer: ToolOffer };
  /** The last of some further turns in the session of the tool call. */
  oldSession: { run: DirectRun; offer: ToolOffer };
}

interface Connection {
  context: ScenarioContext;
  gateway: Gateway;
  client: GatewayClient;
  proxy: RecordingProxy;
}

export const direct = defineScenario<Direct>('direct', 'events.one-ending', async (context, record) => {
  requireScriptedModel(context);
  await context.observation(greeting, 'reply');
  const gateway = await context.observation(startup, 'gateway');
  await reserveGateway(context, gateway);
  const { outcome: client, proxy } = await attempt(context, gateway);
  if (!(client instanceof GatewayClient)) throw await stopOn(context, client, gateway, proxy, 'connect.accepted');
  const connection = { context, gateway, client, proxy };
  try {
    const runs = await endInEachWay(connection, record);
    if (gateway.mcpPort) await startServerLate(connection, gateway.mcpPort, runs['a tool call'], record);
    await quietPeriod();
  } catch (error) {
    throw await stopOn(context, fromGateway(error), gateway, proxy, 'events.one-ending');
  }
});

async function endInEachWay(connection: Connection, record: Recorder<Direct>): Promise<Direct['runs']> {
  const { context, client } = connection;
  const { control, grace } = context.target.timeouts;
  const [before, after] = [marker('before'), marker('after')];
  const tool = await complete(connection, [
    { text: before, tool: { kind: 'read', path: 'AGENTS.md' } },
    { say: after },
  ]);

  const failing = async (step: Step): Promise<DirectRun> => {
    const run = await start(connection, [step]);
    await reachModel(connection, run);
    await settlesWithin(run.ended, control);
    return run;
  };
  const [error, empty] = [await failing({ fail: 400, message: 'No.' }), await failing({ say: '' })];

  const canceled = await start(connection, [{ hold: 'One. ' }]);
  await reachModel(connection, canceled);
  await client.abort(canceled.sessionKey, canceled.id);
  await settlesWithin(canceled.ended, grace);
  canceled.turn.release();
  await settlesWithin(canceled.ended, grace);

  const history = (await client.history(tool.sessionKey)).map(textOf).join('\n');
  const texts = record('texts', { before, after, history });
  const runs = { 'a tool call': tool, 'a provider error': error, 'an empty reply': empty, 'a cancel': canceled };
  addTraits(context, runTraits(runs, texts));
  return record('runs', runs);
}

async function startServerLate(
  connection: Connection,
  port: number,
  earlier: DirectRun,
  record: Recorder<Direct>,
): Promise<void> {
  const { context } = connection;
  const look = async (sessionKey?: string): Promise<Direct['newSession']> => {
    const run = await complete(connection, [FIND_SEND_FILE], sessionKey);
    return { run, offer: sendFileOfferIn(run.turn) };
  };
  await serveIdleSendFile(context, port);
  const { offer } = record('newSession', await look());
  addTraits(context, { 'MCP tools': offer });
  if (offer === 'missing') return;
  for (const ms of RETRY_PAUSES_MS) {
    await pause(ms);
    if (record('oldSession', await look(earlier.sessionKey)).offer !== 'missing') return;
  }
}

async function start({ gateway, client, proxy }: Connection, steps: Step[], key?: string): Promise<DirectRun> {
  const sessionKey = key ?? (await client.subscribe(`agent:main:canary-${randomUUID()}`));
  const run = new DirectRun(client, proxy, gateway.model as NonNullable<Gateway['model']>, sessionKey, steps);
  await run.send();
  return run;
}

async function reachModel(connection: Connection, run: DirectRun): Promise<void> {
  const isOver = async (): Promise<boolean> =>
    run.turn.requests.length > 0 || run.endings.length > 0 || connection.client.closed !== undefined;
  await pollUntil(isOver, connection.context.target.timeouts.turn);
}

/** A run that has no reason not to end. Its session is idle afterwards. */
async function complete(connection: Connection, steps: Step[], sessionKey?: string): Promise<DirectRun> {
  const { turn } = connection.context.target.timeouts;
  const run = await start(connection, steps, sessionKey);
  if (!(await settlesWithin(run.ended, turn))) {
    const advice = "Read the gateway's output in the transcript.";
    throw stop(fail(`A run had no terminal event within ${duration(turn)}.`, advice, run.events.at(-1)?.entry));
  }
  await run.untilIdle(turn);
  return run;
}
