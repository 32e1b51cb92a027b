// MCP servers are the children that agents most often leave behind, so one scenario serves both subjects.

import { Agent, type Exchange, Session } from '../../acp.ts';
import { describeAnswer, startMcpServer } from '../../experimental/acp.ts';
import { describeExit, duration, type ProcessInfo, show, stringAt } from '../../experimental/layer.ts';
import { type Exit, type Finding, fail, fromFindings, observed, pass, pollUntil, type Scenario } from '../../layer.ts';
import { conversation, modelWorks } from './conversation.ts';
import { type AcpCheck, blockedBy, defineScenario, defineTopic, step } from './layer.ts';

interface Shutdown {
  withServer: Exchange;
  /** The methods that the MCP server had been sent soon after the first turn. */
  received: string[];
  /** Undefined if the agent was still running at the limit. */
  exit: Exit | undefined;
  processes: { before: ProcessInfo[]; left: ProcessInfo[] };
}

function shutdown(how: 'eof' | 'SIGTERM', owner: AcpCheck): Scenario<Shutdown> {
  return defineScenario<Shutdown>(
    `shutdown-${how.toLowerCase()}`,
    owner,
    async (context, record) => {
      await context.observation(conversation, 'session');
      const converse = await modelWorks(context);
      const agent = await Agent.start(context);
      const { environment } = agent.prepared;
      const server = await startMcpServer(environment, { transport: 'stdio' });
      context.defer(() => server.close());
      const params = agent.sessionParams(undefined, [server.entry]);
      const created = record(
        'withServer',
        await step('mcp.stdio-accepted', () => agent.request('session/new', params)),
      );
      const id = stringAt(created.result, 'sessionId');
      const session = id ? new Session(agent, id, created) : await step('session.new', () => agent.newSession());
      if (converse) {
        await step('mcp.stdio-connected', () => session.converse());
        // An agent may connect in the background, and a scripted turn is far quicker than a real one.
        const methods = (): string[] => server.received.flatMap((message) => stringAt(message, 'method') ?? []);
        if (id) await pollUntil(async () => listsTools(methods()), context.target.timeouts.grace);
        record('received', methods());
      }

      const before = await environment.processes();
      const exit = record('exit', await agent.askToExit(how));
      if (exit)
        await pollUntil(async () => (await environment.processes()).length === 0, context.target.timeouts.grace);
      record('processes', { before, left: await environment.processes() });
    },
    { typicalSeconds: 15 },
  );
}

export function listsTools(methods: string[]): boolean {
  return methods.includes('tools/list');
}

export const onEof = shutdown('eof', 'process.exit-on-eof');
export const onSigterm = shutdown('SIGTERM', 'process.no-orphans');

export const lifetime = defineTopic({
  scenarios: [onEof, onSigterm],
  checks: {
    'mcp.stdio-accepted': async ({ observation }) => {
      const answer = await observation(onEof, 'withServer');
      await observation(onSigterm, 'withServer');
      if (stringAt(answer.result, 'sessionId'))
        return pass('A session opened with a stdio MCP server.', answer.response.entry);
      const text = `With a stdio MCP server, session/new gave ${describeAnswer(answer)}.`;
      return fail(
        text,
        'Every agent must accept stdio servers, whose entries have no `type`.',
        answer.request.entry,
        answer.response.entry,
      );
    },

    'mcp.stdio-connected': async ({ observation, observationIfAny, target }) => {
      await observation(conversation, 'first');
      const answer = await observation(onEof, 'withServer');
      if (!stringAt(answer.result, 'sessionId')) return blockedBy('mcp.stdio-accepted');
      await observationIfAny(onSigterm, 'received');
      const received = await observation(onEof, 'received');
      const methods = observed('MCP server received', received.slice(0, 20).join(', ') || 'nothing');
      if (listsTools(received)) return pass('The server was started, greeted and asked for its tools.', methods);
      const lacking = received.length === 0 ? 'contacted' : 'asked for its tools';
      const text = `The client's MCP server had not been ${lacking} when the first turn ended, nor ${duration(target.timeouts.grace)} later.`;
      const advice = 'Start and initialize each server in `mcpServers`. If that is only slow, raise `timeouts.grace`.';
      return fail(text, advice, answer.request.entry, methods);
    },

    'process.exit-on-eof': async ({ observation, target }) => {
      const exit = await observation(onEof, 'exit');
      if (exit) return pass('It exited by itself after stdin closed.', observed('process', describeExit(exit)));
      const { left } = await observation(onEof, 'processes');
      const served = stringAt((await observation(onEof, 'withServer')).result, 'sessionId');
      const open = served ? 'With a session that has an MCP server' : 'With a session open';
      const text = `${open}, the agent was still running ${duration(target.timeouts.grace)} after its stdin closed.`;
      return fail(text, 'Exit at the end of input: a client that dies cannot signal.', listing('running', left));
    },

    'process.no-orphans': async ({ observation, target }) => {
      const grace = duration(target.timeouts.grace);
      const findings: Finding[] = [];
      const ways: string[] = [];
      const advice = new Set<string>();
      for (const [scenario, way] of [
        [onEof, 'stdin closed'],
        [onSigterm, 'SIGTERM'],
      ] as const) {
        const exit = await observation(scenario, 'exit');
        const { left } = await observation(scenario, 'processes');
        // Not exiting at the end of input is the other check's failure.
        if (!exit && scenario === onEof) continue;
        ways.push(way);
        const proof = [listing('left', left)];
        if (!exit) advice.add('Exit on SIGTERM.');
        else if (left.length > 0)
          advice.add('End every child on the way out, also those in process groups of their own.');
        if (!exit) findings.push({ text: `The agent was still running ${grace} after SIGTERM.`, proof });
        else
          findings.push(
            ...left.map(({ command }) => ({
              text: `After ${way}, the agent exited and left ${show(command)} running for ${grace}.`,
              proof,
            })),
          );
      }
      if (findings.length > 0) return fromFindings(findings, [...advice].join(' '));
      const { before } = await observation(onSigterm, 'processes');
      return pass(`No process was left after ${ways.join(', or after ')}.`, listing('running before', before));
    },
  },
});

function listing(label: string, processes: ProcessInfo[]): ReturnType<typeof observed> {
  return observed(
    label,
    processes
      .slice(0, 10)
      .map(({ command }) => show(command))
      .join('\n'),
  );
}
