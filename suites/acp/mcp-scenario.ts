// The model calls the tools of real MCP servers: over each transport, from another session, and after a load.

import { Agent, BARE_CLIENT, type Exchange, newTask, Session, type Turn } from '../../acp.ts';
import { startMcpServer } from '../../experimental/acp.ts';
import { at, quietPeriod, stringAt } from '../../experimental/layer.ts';
import { marker, pollUntil, type ScenarioContext, type TargetEnvironment } from '../../layer.ts';
import { requireScriptedModel } from './conversation.ts';
import { bareClient } from './initialization.ts';
import { blockedBy, defineScenario, step, stop } from './layer.ts';
import { listsTools, onEof } from './lifetime.ts';
import { load } from './restart-scenarios.ts';
import { bareTools } from './tool-scenarios.ts';

type Transport = 'stdio' | 'http' | 'sse';
type Server = Awaited<ReturnType<typeof startMcpServer>>;

export const VARIABLE = 'CANARY_MCP_SETTING';
export const HEADER = 'x-canary-setting';

const BROKEN = { name: 'canarybroken', command: '/bin/sh', args: ['-c', 'exit 1'], env: [] };

export interface Served {
  transport: Transport;
  server: Server;
  /** The value of its variable or header. */
  setting: string;
}

export interface McpCall extends Served {
  turn: Turn;
  input: { text: string; count: number };
  /** The calls that the server got in this turn. */
  received: Server['calls'];
}

interface McpUse {
  /** One for each transport. */
  calls: McpCall[];
  /** A call that the server answered with an error. */
  failing: Turn | undefined;
  /** From a second session, which has a server of its own: a call to that one, and to the first session's. */
  second: { own: McpCall; foreign: McpCall };
  /** From the first session again. */
  later: McpCall;
  afterLoad: McpCall | undefined;
  /** A session whose server exits as it starts. It has a turn unless it was refused. */
  broken: { opened: Exchange; turn: Turn | undefined; told: boolean };
}

export const mcpUse = defineScenario<McpUse>(
  'mcp',
  'mcp.tool-works',
  async (context, record) => {
    await requireScriptedModel(context);
    if (!at((await context.observation(onEof, 'withServer')).result, 'sessionId'))
      throw stop(blockedBy('mcp.stdio-accepted'));
    if (!listsTools(await context.observation(onEof, 'received'))) throw stop(blockedBy('mcp.stdio-connected'));
    await context.observation(bareClient, 'turn');
    const mode = await context.observationUnless(bareTools, 'mode', ({ result }) => result !== 'fail');
    const loads = (await context.observationUnless(load, 'next', () => true))?.replied;

    const agent = await Agent.start(context, { client: BARE_CLIENT, shared: 'last' });
    const { environment } = agent.prepared;
    const paramsOf = (...all: Served[]): object =>
      agent.sessionParams(
        undefined,
        all.map(({ server }) => server.entry),
      );
    const inMode = async (opening: Promise<Session>): Promise<Session> => {
      const session = await opening;
      if (mode !== undefined && session.modes?.values.includes(mode)) await session.enterMode(mode);
      return session;
    };
    const remote = (['http', 'sse'] as const).filter((each) =>
      at(agent.initialized, 'agentCapabilities', 'mcpCapabilities', each),
    );
    const stdio = await serve(context, environment, 'stdio', 'first');
    const served = [stdio, ...(await Promise.all(remote.map((each) => serve(context, environment, each, each))))];
    const session = await inMode(agent.newSession(paramsOf(...served)));
    const calls = [];
    for (const each of served) calls.push(await callWhenReady(session, each));
    record('calls', calls);
    if (calls[0]?.received.length === 0) return;
    record('failing', (await step('tool.true-status', () => call(session, stdio, { fail: true }))).turn);

    const last = await step('mcp.session-scoped', async () => {
      const own = await serve(context, environment, 'stdio', 'second');
      const other = await inMode(agent.newSession(paramsOf(own)));
      record('second', { own: await callWhenReady(other, own), foreign: await call(other, stdio) });
      record('later', await call(session, stdio));
      if (!loads) {
        record('afterLoad', undefined);
        return agent;
      }
      const renewed = await serve(context, environment, 'stdio', 'third');
      const restarted = await agent.restart('clean');
      const loaded = await inMode(restarted.restoreSession('session/load', session.id, paramsOf(renewed)));
      record('afterLoad', await callWhenReady(loaded, renewed));
      return restarted;
    });
    record('broken', await step('mcp.failure-visible', () => withBrokenServer(last)));
  },
  { typicalSeconds: 20 },
);

async function withBrokenServer(agent: Agent): Promise<McpUse['broken']> {
  const opened = await agent.request('session/new', agent.sessionParams(undefined, [BROKEN]));
  const id = stringAt(opened.result, 'sessionId');
  if (!id) return { opened, turn: undefined, told: true };
  const turn = await new Session(agent, id, opened).say();
  const isNamed = async (): Promise<boolean> =>
    turn.knows(BROKEN.name) ||
    agent.connection.frames
      .slice(opened.request.index)
      .some(({ from, message }) => from === 'agent' && JSON.stringify(message).includes(BROKEN.name));
  return { opened, turn, told: await pollUntil(isNamed, agent.context.target.timeouts.grace / 5) };
}

async function serve(
  context: ScenarioContext,
  environment: TargetEnvironment,
  transport: Transport,
  name: string,
): Promise<Served> {
  const setting = marker('setting');
  const settings = transport === 'stdio' ? { env: { [VARIABLE]: setting } } : { headers: { [HEADER]: setting } };
  const server = await startMcpServer(environment, {
    transport,
    name: `canary${name}`,
    tool: `echo_${name}`,
    ...settings,
  });
  context.defer(() => server.close());
  return { transport, server, setting };
}

async function call(session: Session, served: Served, more = {}): Promise<McpCall> {
  const { calls, tool } = served.server;
  const from = calls.length;
  const input = { text: `${marker('argument')} "Grüße" 你好`, count: 3, ...more };
  const task = newTask('Call the tool.', [{ call: { name: tool, input } }, { say: 'Done.' }]);
  const turn = await session.run({ ...task, permission: 'allow' });
  return { ...served, turn, input, received: calls.slice(from) };
}

/** An agent may connect in the background, and a scripted turn is far quicker than a real one. */
async function callWhenReady(session: Session, served: Served): Promise<McpCall> {
  const first = await call(session, served);
  if (first.received.length > 0) return first;
  const listed = async (): Promise<boolean> => JSON.stringify(served.server.received).includes('"tools/list"');
  if (!(await pollUntil(listed, session.agent.context.target.timeouts.grace))) return first;
  await quietPeriod();
  return call(session, served);
}
