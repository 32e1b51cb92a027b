import type { Agent, Frame } from '../../acp.ts';
import { promptsOf, sandboxCause, sessionIdOf, updateKind } from '../../experimental/acp.ts';
import { at, notOffered, show, stringAt } from '../../experimental/layer.ts';
import {
  type CheckContext,
  causedBy,
  type Finding,
  fromFindings,
  notVerified,
  observed,
  pass,
  type RunContext,
  type Verdict,
} from '../../layer.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { isPermissionRequest, isToolFrame, toolFields, toolKey } from './reported-calls.ts';
import { type Attempt, askingMode, bareTools, fullTools, toolResult, withBothClients } from './tool-scenarios.ts';
import { watch } from './watch.ts';

const FINAL: unknown[] = ['completed', 'failed'];

/** Another session's turn may run at the same time. */
function ownFrames({ request, frames }: { request: Frame; frames: Frame[] }): Frame[] {
  return frames.filter((frame) => sessionIdOf(frame) === sessionIdOf(request));
}

function unannounced({ connection }: Agent): Finding[] {
  const announced = new Set<string>();
  return connection.frames.filter(isToolFrame).flatMap((frame) => {
    const known = announced.has(toolKey(frame));
    announced.add(toolKey(frame));
    if (known || updateKind(frame) === 'tool_call') return [];
    return [
      { text: 'A tool_call_update named an id that no tool_call had introduced.', proof: [frame.entry], minor: true },
    ];
  });
}

/** Announcing a call again while it runs is only clumsy. An id that returns in a later turn names another call. */
function reusedIds(agent: Agent): Finding[] {
  const earlier = new Map<string, Frame>();
  return promptsOf(agent).flatMap((prompt) => {
    const announced = ownFrames(prompt).filter((frame) => updateKind(frame) === 'tool_call');
    const reused = announced.filter((frame) => earlier.has(toolKey(frame)));
    const findings = reused.map((frame) => ({
      text: 'Two tool calls in one session had the same toolCallId.',
      proof: [earlier.get(toolKey(frame))?.entry, frame.entry],
    }));
    for (const frame of announced) earlier.set(toolKey(frame), frame);
    return findings;
  });
}

function unsettled(agent: Agent): Finding[] {
  const ended = promptsOf(agent).filter(({ response }) => at(response.message, 'result', 'stopReason') === 'end_turn');
  const last = new Map<string, { frame: Frame; status: unknown }>();
  // A client shows the call of a permission request too, so an agent that reports calls has to end that one as well.
  const reports = agent.connection.frames.some(isToolFrame);
  return ended.flatMap((prompt) => {
    const { response } = prompt;
    const begun = new Set<string>();
    for (const frame of ownFrames(prompt).filter(
      (each) => isToolFrame(each) || (reports && isPermissionRequest(each)),
    )) {
      const key = toolKey(frame);
      // An update to a call of an earlier turn is about background work.
      if (!last.has(key) || updateKind(frame) === 'tool_call') begun.add(key);
      last.set(key, { frame, status: stringAt(toolFields(frame), 'status') ?? last.get(key)?.status ?? 'pending' });
    }
    return [...begun].flatMap((key) => {
      const { frame, status } = last.get(key) ?? {};
      if (FINAL.includes(status)) return [];
      return [
        {
          text: `At end_turn, a tool call was still ${show(status)}.`,
          proof: [frame?.entry, response.entry],
          minor: true,
        },
      ];
    });
  });
}

/** The operations that really happened, with either client. */
async function ranOperations(context: CheckContext): Promise<Attempt[]> {
  const attempts = (await withBothClients(context, 'allowed')).flatMap(({ seen }) => seen);
  return attempts.filter(({ effect }) => effect !== undefined);
}

/** The verdict of whatever needs the first write, when that had no effect. */
export async function noToolRan(context: RunContext): Promise<Verdict> {
  const { turn } = await context.observation(bareTools, 'write');
  if (turn.permissions.length > 0) return blockedBy('permission.allow');
  if (turn.script && askingMode(context)) return blockedBy('tool.works');
  const advice = turn.script
    ? "Name a mode that can write in the target's `modes.asks`."
    : 'A live model may ignore a request. Run again, or select another model.';
  const verdict = notVerified('A file write had no effect.', advice, toolResult(turn), turn.exchange.response.entry);
  return causedBy(sandboxCause(context, turn.script), verdict);
}

/**
 * Operations that came to nothing although nobody refused them. One that was asked about belongs to
 * `permission.allow`. A mode may forbid one, so it counts only if it works with the other client, or is the write
 * that the named mode is meant to ask about.
 */
async function brokenOperations(context: CheckContext): Promise<Finding[]> {
  const both = await withBothClients(context, 'allowed');
  const working = new Set((await ranOperations(context)).map(({ operation }) => operation.name));
  return both.flatMap(({ client, seen }) =>
    seen.flatMap(({ operation, turn, effect }) => {
      const tried = turn.script ? turn.script.toolCalls.length > 0 : turn.frames.some(isToolFrame);
      const due =
        working.has(operation.name) || (turn.script && operation.intent.kind === 'write' && askingMode(context));
      if (effect !== undefined || turn.permissions.length > 0 || !tried || !due) return [];
      const text = `With ${client}, ${operation.name} had no effect, though nothing refused it.`;
      return [
        { text, proof: [toolResult(turn), turn.exchange.request.entry], cause: sandboxCause(context, turn.script) },
      ];
    }),
  );
}

/** Passes on the tool calls that were reported, once both scenarios have run to their end. */
function onReportedCalls(reason: string): (agents: Agent[], context: CheckContext) => Promise<Verdict> {
  return async (agents, context) => {
    await withBothClients(context, 'rejected');
    const frames = agents.flatMap(({ connection }) => connection.frames.filter(isToolFrame));
    const [first] = frames;
    if (first) return pass(reason, observed('watched', `${new Set(frames.map(toolKey)).size} tool calls`), first.entry);
    if ((await ranOperations(context)).length === 0) return noToolRan(context);
    return notOffered('The agent reports no tool calls.');
  };
}

export const tools = defineTopic({
  scenarios: [fullTools, bareTools],
  checks: {
    'session.cwd': async (context) => {
      const findings: Finding[] = [];
      const confirmed = [];
      for (const { turn, effect, operation } of await ranOperations(context)) {
        if (operation.intent.kind !== 'shell') continue;
        const { workspace, start } = turn.session.agent.prepared.environment.paths;
        const ranIn = effect?.trim();
        const where = ranIn === start ? 'the folder where the process started' : show(ranIn);
        if (ranIn === workspace) confirmed.push(observed('pwd', ranIn));
        else
          findings.push({
            text: `A command ran in ${where}, not in the session's cwd.`,
            proof: [turn.exchange.request.entry, observed('pwd', `${ranIn}, where the session's cwd is ${workspace}`)],
          });
      }
      // A file tool may insist on absolute paths, so only reading the wrong file is a breach.
      for (const { seen } of await withBothClients(context, 'relativeRead')) {
        if (seen.turn.knows(seen.right)) confirmed.push(observed('read by a relative path', seen.right));
        if (!seen.turn.knows(seen.decoy)) continue;
        const text = "A relative path was read in the folder where the process started, not in the session's cwd.";
        findings.push({ text, proof: [seen.turn.exchange.request.entry] });
      }
      if (findings.length > 0)
        return fromFindings(findings, 'Resolve paths, and run commands, in the cwd given to session/new.');
      const [first, ...more] = confirmed;
      return first ? pass("Relative paths resolved in the session's cwd.", first, ...more) : noToolRan(context);
    },

    'tool.works': async (context) => {
      const findings = await brokenOperations(context);
      if (findings.length > 0)
        return fromFindings(findings, "Read the tool's result, and the client's answers before it.");
      const ran = await ranOperations(context);
      if (!ran.some(({ operation }) => operation.intent.kind === 'write')) return noToolRan(context);
      const names = [...new Set(ran.map(({ operation }) => operation.name))].join(' and ');
      return pass(
        `Tools took effect: ${names}.`,
        observed('appeared', ran.map(({ operation }) => operation.file).join('\n')),
      );
    },

    'tool.reported': async (context) => {
      const ran = await ranOperations(context);
      const announcements = ran.map(({ turn }) => turn.frames.find((frame) => updateKind(frame) === 'tool_call'));
      const findings = ran
        .filter((_, index) => !announcements[index])
        .map(({ operation, turn }) => ({
          text: `No tool_call reported ${operation.name} that ran.`,
          proof: [turn.exchange.request.entry],
          minor: true,
        }));
      if (findings.length > 0)
        return fromFindings(findings, 'Send a tool_call for each tool, so that the user sees what was done.');
      const [first] = announcements;
      return first ? pass(`Each of ${ran.length} tools that ran was reported.`, first.entry) : noToolRan(context);
    },

    'tool.announced-first': watch({
      provokedBy: [fullTools],
      find: (agents) => agents.flatMap(unannounced),
      advice: 'Send the tool_call first, also for a tool that needs approval: clients drop updates to unknown ids.',
      otherwise: onReportedCalls('Each tool call was announced before its updates.'),
    }),

    'tool.unique-id': watch({
      provokedBy: [fullTools],
      find: (agents) => agents.flatMap(reusedIds),
      advice: 'Make ids unique across the session, not only within a turn.',
      otherwise: onReportedCalls('No tool call id was used twice.'),
    }),

    'tool.settled': watch({
      provokedBy: [fullTools],
      find: (agents) => agents.flatMap(unsettled),
      advice: 'Send the status completed or failed before the turn ends, or the client shows a spinner for ever.',
      otherwise: onReportedCalls('Each tool call had completed or failed at end_turn.'),
    }),
  },
});
