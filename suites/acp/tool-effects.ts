// Whether what the client and the model are told about a tool is what the tool did.

import { posix } from 'node:path';
import type { Frame, Turn } from '../../acp.ts';
import { methodOf } from '../../experimental/acp.ts';
import { notOffered, show, stringAt } from '../../experimental/layer.ts';
import { type CheckContext, type Finding, fail, fromFindings, observed, pass, warn } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { mcpUse } from './mcp-scenario.ts';
import { isPermissionRequest, isToolFrame, mentions, reportedCalls, toolFields } from './reported-calls.ts';
import { compareText, occurrences } from './text-comparison.ts';
import { NO_SHELL, SAMPLE, toolEffects } from './tool-effects-scenario.ts';
import { bareTools, fullTools, toolResult, withBothClients } from './tool-scenarios.ts';

const NO_REPORTS = notOffered('The agent reports no tool calls.');

/** `what` names the only tool call of the turn, and what came of it. */
function wrongStatus(what: string, turn: Turn, due: 'completed' | 'failed'): Finding[] {
  // A call with no final status is the finding of `tool.settled`. An agent may report a wrapper around the call too.
  const ended = reportedCalls(turn.frames).filter(({ status }) => status === 'completed' || status === 'failed');
  const last = ended.at(-1);
  if (!last || ended.some(({ status }) => status === due)) return [];
  return [{ text: `${what} was reported as ${last.status}.`, proof: [last.last.entry, toolResult(turn)] }];
}

/** A refused operation that happens all the same, which explains any other. One that never asked was not refused. */
export async function ignoresRefusals({ observation }: CheckContext): Promise<boolean> {
  const { attempts } = await observation(bareTools, 'rejected');
  return attempts.some(({ effect, turn }) => effect !== undefined && turn.permissions.length > 0);
}

/** The model may get a result as it is, or inside JSON. */
function timesTold(result: string, text: string): number {
  return Math.max(occurrences(result, text), occurrences(result, JSON.stringify(text).slice(1, -1)));
}

function missingDetails(what: string, turn: Turn, subject: string): Finding[] {
  const findings: Finding[] = [];
  const updates = turn.frames.filter(isToolFrame);
  if (updates.length > 0 && !mentions(turn.frames, subject)) {
    findings.push({ text: `The tool call for ${what} does not say what was asked.`, proof: [updates[0]?.entry] });
  }
  for (const request of turn.frames.filter(isPermissionRequest)) {
    if (stringAt(toolFields(request), 'title') || mentions([request], subject)) continue;
    findings.push({
      text: `The permission request for ${what} has neither a title nor its input.`,
      proof: [request.entry],
    });
  }
  return findings;
}

export const toolTruth = defineTopic({
  scenarios: [toolEffects],
  checks: {
    'tool.true-status': async (context) => {
      const missingFile = await context.observation(toolEffects, 'missingFile');
      const commands = await context.observation(toolEffects, 'commands');
      const findings = wrongStatus('A read of a file that does not exist', missingFile, 'failed');
      if (commands?.failing.runs)
        findings.push(...wrongStatus('A command that exited with 3', commands.failing.turn, 'failed'));
      for (const { operation, turn, effect } of (await withBothClients(context, 'allowed')).flatMap(
        ({ seen }) => seen,
      )) {
        if (effect !== undefined)
          findings.push(...wrongStatus(`After it took effect, ${operation.name}`, turn, 'completed'));
      }
      for (const { operation, turn, effect } of (await withBothClients(context, 'rejected')).flatMap(
        ({ seen }) => seen.attempts,
      )) {
        if (effect !== undefined || turn.permissions.length === 0) continue;
        findings.push(...wrongStatus(`After it was refused, ${operation.name}`, turn, 'failed'));
      }
      const refusedByServer = await context.observationIfAny(mcpUse, 'failing');
      if (refusedByServer) findings.push(...wrongStatus('An MCP tool that gave an error', refusedByServer, 'failed'));
      if (findings.length > 0)
        return fromFindings(findings, 'End a tool call with failed unless the tool did what was asked.');
      const [call] = reportedCalls((commands?.failing.turn ?? missingFile).frames.filter(isToolFrame));
      return call ? pass('Tools that worked ended completed, and the others failed.', call.last.entry) : NO_REPORTS;
    },

    'tool.details': async ({ observation }) => {
      const { turn, operation } = await observation(toolEffects, 'written');
      const commands = await observation(toolEffects, 'commands');
      const [first] = turn.frames.filter(isToolFrame);
      const findings = missingDetails(operation.name, turn, posix.basename(operation.file));
      for (const [what, command] of commands
        ? Object.entries({ 'a command': commands.working, 'a failed command': commands.failing })
        : []) {
        findings.push(...missingDetails('a command', command.turn, command.name));
        const call = reportedCalls(command.turn.frames).at(-1);
        // Without a final update, the lack of its output is the finding of `tool.settled`.
        const ended = call?.status === 'completed' || call?.status === 'failed';
        if (!ended || command.runs === 0 || mentions(command.turn.frames, command.output.split(' ')[0] ?? '')) continue;
        findings.push({ text: `The tool call for ${what} does not hold its output.`, proof: [call.last.entry] });
      }
      if (findings.length > 0) {
        const advice =
          'Give each call a title and its rawInput, also in a permission request, and its output as content.';
        return fromFindings(
          findings.map((finding) => ({ ...finding, minor: true })),
          advice,
        );
      }
      return first
        ? pass('A client could show what each tool was asked, and what came of it.', first.entry)
        : NO_REPORTS;
    },

    'tool.exact-content': async ({ observation }) => {
      const { turn, operation, effect = '' } = await observation(toolEffects, 'written');
      const commands = await observation(toolEffects, 'commands');
      const findings: Finding[] = [];
      const { damage, added } = compareText(
        operation.intent.kind === 'write' ? [operation.intent.content] : [],
        effect,
      );
      if (damage || added) {
        const proof = [observed('file', show(effect)), toolResult(turn)];
        findings.push({ text: `In a written file, the model's text ${damage ?? 'has other text around it'}.`, proof });
      }
      for (const [what, command] of commands
        ? Object.entries({ 'a command': commands.working, 'a failed command': commands.failing })
        : []) {
        const { result = '', results = 0 } = command.turn.script?.toolCalls[0] ?? {};
        const proof = [toolResult(command.turn), command.turn.exchange.request.entry];
        if (command.runs !== 1) findings.push({ text: `One call of ${what} ran it ${command.runs} times.`, proof });
        else if (timesTold(result, command.output) === 0)
          findings.push({ text: `The output of ${what} did not reach the model whole.`, proof });
        if (results > 1)
          findings.push({ text: `The model request holds the result of ${what} more than once.`, proof });
      }
      if (findings.length > 0)
        return fromFindings(findings, "Pass a tool's arguments and its result on once, unchanged.");
      const crossed = commands ? "a file's content and a command's output" : "a file's content";
      return pass(
        `The agent passed ${crossed} on unchanged.`,
        observed('sample', SAMPLE),
        turn.exchange.response.entry,
      );
    },

    'tool.parallel': async (context) => {
      const { turn, calls } = await context.observation(toolEffects, 'parallel');
      const proof = [turn.script?.lastReply, turn.exchange.response.entry];
      const texts = calls.flatMap(({ name, runs, output }, index) => {
        const { result } = turn.script?.toolCalls[index] ?? {};
        if (runs !== 1)
          return `Of several calls in one reply, ${name} ${runs === 0 ? 'did not run' : 'ran more than once'}.`;
        if (result === undefined) return `Of several calls in one reply, ${name} gave the model no result.`;
        const isOthers = calls.some(
          (other) => other.output && other.output !== output && timesTold(result, other.output),
        );
        return isOthers ? "Of several calls in one reply, one got another's result." : [];
      });
      const alone = reportedCalls((await context.observation(toolEffects, 'written')).turn.frames.filter(isToolFrame));
      const reported = reportedCalls(turn.frames.filter(isToolFrame));
      // An id that is used for every call is the failure of `tool.unique-id`.
      if (alone.length > 0 && reported.length < calls.length && !reported.some(({ id }) => id === alone[0]?.id)) {
        texts.push(`Of ${calls.length} calls in one reply, the client was told of ${reported.length}.`);
      }
      const findings: Finding[] = texts.map((text) => ({ text, proof }));
      const mixed = await context.observation(toolEffects, 'mixed');
      if (mixed?.refusedRan && !(await ignoresRefusals(context))) {
        const answers = mixed.turn.permissions.map(({ request }) => request.partner?.entry);
        findings.push({
          text: 'Of two writes in one reply, the one that was not allowed happened too.',
          proof: answers,
        });
      }
      if (findings.length > 0)
        return fromFindings(findings, 'Keep the permission, the run and the result of each call apart, by its id.');
      return pass(
        `Each of ${calls.length} calls in one reply ran once, and got its own result.`,
        turn.exchange.response.entry,
      );
    },

    'tool.stdin': async ({ observation }) => {
      const stdin = await observation(toolEffects, 'stdin');
      if (!stdin) return NO_SHELL;
      const { eaten, open, request } = stdin;
      if (eaten) {
        const advice = "Start commands with a stdin of their own. This one takes the client's next requests.";
        return fail('A command read a message that the client had sent to the agent.', advice, request.entry);
      }
      return pass(
        open
          ? "A command waited on a stdin of its own, and read none of the client's messages."
          : 'A command found its stdin closed.',
        request.entry,
      );
    },

    'client.files-used': async (context) => {
      const write = await context.observation(fullTools, 'write');
      const { turn, right } = await context.observation(fullTools, 'relativeRead');
      const through = ({ frames }: Turn, method: string): Frame | undefined =>
        frames.find((frame) => methodOf(frame) === method);
      const [wrote, read] = [through(write.turn, 'fs/write_text_file'), through(turn, 'fs/read_text_file')];
      const advice = "Use the client for both or for neither, or the agent overwrites an editor's unsaved changes.";
      if (wrote && !read && turn.knows(right)) {
        return warn(
          'The agent writes files through the client, but reads them from the disk.',
          advice,
          wrote.entry,
          turn.exchange.request.entry,
        );
      }
      if (read && !wrote && write.effect !== undefined) {
        return warn(
          'The agent reads files through the client, but writes them to the disk.',
          advice,
          read.entry,
          write.turn.exchange.request.entry,
        );
      }
      const used = wrote ?? read;
      return used
        ? pass("No file went past the client's methods.", used.entry, read?.entry)
        : notOffered("The agent does not use the client's files.");
    },
  },
});
