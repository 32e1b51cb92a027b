import { isDeepStrictEqual } from 'node:util';
import type { Turn } from '../../acp.ts';
import { show } from '../../experimental/layer.ts';
import { type Finding, fail, fromFindings, observed, pass, warn } from '../../layer.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { HEADER, type McpCall, mcpUse, VARIABLE } from './mcp-scenario.ts';
import { bareTools, toolResult } from './tool-scenarios.ts';

function proofOf({ turn }: McpCall): Finding['proof'] {
  const problem = turn.script?.problem?.message;
  return [turn.exchange.request.entry, problem ? observed('model', problem) : toolResult(turn)];
}

function brokenCall(call: McpCall): Finding[] {
  const { transport, server, setting, turn, input, received } = call;
  const [first] = received;
  const texts: string[] = [];
  if (!first)
    texts.push(turn.script?.problem ? 'the model was not offered its tool' : 'the call never reached the server');
  else {
    if (received.length > 1) texts.push('one call reached the server more than once');
    if (!isDeepStrictEqual(first.arguments, input))
      texts.push(`the server got other arguments than the model gave: ${show(first.arguments)}`);
    if (!turn.script?.toolCalls[0]?.result?.includes(server.secret))
      texts.push("the tool's result did not reach the model");
    const given = server.connections.some(({ env, headers }) => (env?.[VARIABLE] ?? headers?.[HEADER]) === setting);
    if (!given) texts.push(`the server did not get its ${transport === 'stdio' ? '`env`' : '`headers`'}`);
  }
  return texts.map((text) => ({ text: `With an MCP server over ${transport}, ${text}.`, proof: proofOf(call) }));
}

/** `write` is a turn in the same mode, in a session with no server. */
function lostOwnTools({ turn }: McpCall, write: Turn | undefined): Finding[] {
  const name = write?.script?.toolCalls[0]?.call.name;
  const offers = (each: Turn | undefined): boolean | undefined =>
    each?.script?.requests[0]?.tools.some((tool) => tool.name === name);
  if (!offers(write) || offers(turn) !== false) return [];
  const text = `With MCP servers, the model is no longer offered the agent's own tool ${show(name)}.`;
  return [{ text, proof: [turn.session.opened.request.entry, turn.script?.lastReply] }];
}

export const mcpTools = defineTopic({
  scenarios: [mcpUse],
  checks: {
    'mcp.tool-works': async ({ observation, observationIfAny }) => {
      const calls = await observation(mcpUse, 'calls');
      const write = (await observationIfAny(bareTools, 'write'))?.turn;
      const findings = [
        ...calls.flatMap(brokenCall),
        ...calls.slice(0, 1).flatMap((call) => lostOwnTools(call, write)),
      ];
      if (findings.length > 0) {
        return fromFindings(
          findings,
          "Offer the model each server's tools beside the agent's own, and pass calls, results and settings on unchanged.",
        );
      }
      const transports = observed('transports', calls.map(({ transport }) => transport).join(', '));
      return pass(
        "Each server's tool was called, and its result reached the model.",
        transports,
        ...calls.map(({ turn }) => toolResult(turn)),
      );
    },

    'mcp.failure-visible': async ({ observation }) => {
      if ((await observation(mcpUse, 'calls'))[0]?.received.length === 0) return blockedBy('mcp.tool-works');
      const { opened, turn, told } = await observation(mcpUse, 'broken');
      if (!turn) return pass('A session whose MCP server cannot start was refused.', opened.response.entry);
      const proof = [opened.request.entry, turn.exchange.response.entry] as const;
      const advice = 'Go on without the server, and name it in a notice or a failed tool call.';
      if (!turn.replied)
        return fail(`With an MCP server that cannot start, a turn ${turn.shortfall}.`, advice, ...proof);
      return told
        ? pass('The session worked, and the client or the model was told of the server that did not start.', ...proof)
        : warn('An MCP server could not start, and neither the client nor the model was told.', advice, ...proof);
    },

    'mcp.session-scoped': async ({ observation }) => {
      if ((await observation(mcpUse, 'calls'))[0]?.received.length === 0) return blockedBy('mcp.tool-works');
      const { own, foreign } = await observation(mcpUse, 'second');
      const later = await observation(mcpUse, 'later');
      const afterLoad = await observation(mcpUse, 'afterLoad');
      const wrong: [McpCall | undefined, boolean, string][] = [
        [own, false, 'A second session could not call its own MCP server.'],
        [foreign, true, 'A session called an MCP server that only another session had been given.'],
        [later, false, 'Once a second session was open, the first could no longer call its MCP server.'],
        [afterLoad, false, 'A loaded session could not call the MCP server that session/load gave it.'],
      ];
      const findings = wrong.flatMap(([call, reached, text]) =>
        call && call.received.length > 0 === reached ? [{ text, proof: proofOf(call) }] : [],
      );
      if (findings.length > 0)
        return fromFindings(findings, 'Keep MCP servers with their session, and take them anew from a load.');
      const load = afterLoad ? ', also after a load' : '';
      return pass(
        `Each session reached its own server and no other${load}.`,
        later.turn.exchange.response.entry,
        toolResult((afterLoad ?? own).turn),
      );
    },
  },
});
