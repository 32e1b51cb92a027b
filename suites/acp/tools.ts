import type { Agent } from '../../harness/acp/agent.ts';
import { type Frame, sessionIdOf, updateKind, updateOf } from '../../harness/acp/frame.ts';
import { promptsOf } from '../../harness/acp/traffic.ts';
import { at, show, stringAt } from '../../harness/base/json.ts';
import type { Hearing } from '../../harness/engine/check.ts';
import type { Setting } from '../../harness/engine/scenario.ts';
import {
  blockedBy,
  breach,
  type Finding,
  notOffered,
  notVerified,
  observed,
  pass,
  type Verdict,
} from '../../harness/evidence/verdict.ts';
import { type Attempt, askingMode, bareTools, fullTools, toolResult, withBothClients } from './tool-scenarios.ts';
import type { AcpTopic } from './topic.ts';
import { watch } from './watch.ts';

const FINAL: unknown[] = ['completed', 'failed'];

function isToolFrame(frame: Frame): boolean {
  return updateKind(frame) === 'tool_call' || updateKind(frame) === 'tool_call_update';
}

/** Tool call ids are scoped to their session. */
function toolKey(frame: Frame): string {
  return JSON.stringify([sessionIdOf(frame), at(updateOf(frame), 'toolCallId')]);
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
  return promptsOf(agent).flatMap(({ frames }) => {
    const announced = frames.filter((frame) => updateKind(frame) === 'tool_call');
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
  return ended.flatMap(({ frames, response }) => {
    const begun = new Set<string>();
    for (const frame of frames.filter(isToolFrame)) {
      const key = toolKey(frame);
      // An update to a call of an earlier turn is about background work.
      if (!last.has(key) || updateKind(frame) === 'tool_call') begun.add(key);
      last.set(key, { frame, status: stringAt(updateOf(frame), 'status') ?? last.get(key)?.status ?? 'pending' });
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
async function ranOperations(hearing: Hearing): Promise<Attempt[]> {
  const attempts = (await withBothClients(hearing, 'allowed')).flatMap(({ seen }) => seen);
  return attempts.filter(({ effect }) => effect !== undefined);
}

/** The verdict of whatever needs the first write, when that had no effect. */
export async function noToolRan(setting: Setting): Promise<Verdict> {
  const { turn } = await setting.seen(bareTools, 'write');
  if (turn.permissions.length > 0) return blockedBy('permission.allow');
  if (turn.script && askingMode(setting)) return blockedBy('tool.works');
  const advice = turn.script
    ? "Name a mode that can write in the target's `modes.asks`."
    : 'A live model may ignore a request. Run again, or select another model.';
  return notVerified('A file write had no effect.', advice, toolResult(turn), turn.exchange.response.entry);
}

/**
 * Operations that came to nothing although nobody refused them. One that was asked about belongs to
 * `permission.allow`. A mode may forbid one, so it counts only if it works with the other client, or is the write
 * that the named mode is meant to ask about.
 */
async function brokenOperations(hearing: Hearing): Promise<Finding[]> {
  const both = await withBothClients(hearing, 'allowed');
  const working = new Set((await ranOperations(hearing)).map(({ operation }) => operation.name));
  return both.flatMap(({ client, seen }) =>
    seen.flatMap(({ operation, turn, effect }) => {
      const tried = turn.script ? turn.script.toolCalls.length > 0 : turn.frames.some(isToolFrame);
      const due =
        working.has(operation.name) || (turn.script && operation.intent.kind === 'write' && askingMode(hearing));
      if (effect !== undefined || turn.permissions.length > 0 || !tried || !due) return [];
      const text = `With ${client}, ${operation.name} had no effect, though nothing refused it.`;
      return [{ text, proof: [toolResult(turn), turn.exchange.request.entry] }];
    }),
  );
}

/** Passes on the tool calls that were reported, once both scenarios have run to their end. */
function onReportedCalls(reason: string): (agents: Agent[], hearing: Hearing) => Promise<Verdict> {
  return async (agents, hearing) => {
    await withBothClients(hearing, 'rejected');
    const frames = agents.flatMap(({ connection }) => connection.frames.filter(isToolFrame));
    const [first] = frames;
    if (first) return pass(reason, observed('watched', `${new Set(frames.map(toolKey)).size} tool calls`), first.entry);
    if ((await ranOperations(hearing)).length === 0) return noToolRan(hearing);
    return notOffered('The agent reports no tool calls.');
  };
}

export const tools: AcpTopic = {
  scenarios: [fullTools, bareTools],
  checks: {
    'session.cwd': async (hearing) => {
      const findings: Finding[] = [];
      const confirmed = [];
      for (const { turn, effect, operation } of await ranOperations(hearing)) {
        if (operation.intent.kind !== 'shell') continue;
        const { workspace, start } = turn.session.agent.home.place.paths;
        const ranIn = effect?.trim();
        const where = ranIn === start ? 'the folder where the process started' : show(ranIn);
        if (ranIn === workspace) confirmed.push(observed('pwd', ranIn));
        else
          findings.push({
            text: `A command ran in ${where}, not in the session's cwd.`,
            proof: [turn.exchange.request.entry],
          });
      }
      // A file tool may insist on absolute paths, so only reading the wrong file is a breach.
      for (const { seen } of await withBothClients(hearing, 'relativeRead')) {
        if (seen.turn.knows(seen.right)) confirmed.push(observed('read by a relative path', seen.right));
        if (!seen.turn.knows(seen.decoy)) continue;
        const text = "A relative path was read in the folder where the process started, not in the session's cwd.";
        findings.push({ text, proof: [seen.turn.exchange.request.entry] });
      }
      if (findings.length > 0)
        return breach(findings, 'Resolve paths, and run commands, in the cwd given to session/new.');
      const [first, ...more] = confirmed;
      return first ? pass("Relative paths resolved in the session's cwd.", first, ...more) : noToolRan(hearing);
    },

    'tool.works': async (hearing) => {
      const findings = await brokenOperations(hearing);
      if (findings.length > 0) return breach(findings, "Read the tool's result, and the client's answers before it.");
      const ran = await ranOperations(hearing);
      if (!ran.some(({ operation }) => operation.intent.kind === 'write')) return noToolRan(hearing);
      const names = [...new Set(ran.map(({ operation }) => operation.name))].join(' and ');
      return pass(
        `Tools took effect: ${names}.`,
        observed('appeared', ran.map(({ operation }) => operation.file).join('\n')),
      );
    },

    'tool.reported': async (hearing) => {
      const ran = await ranOperations(hearing);
      const announcements = ran.map(({ turn }) => turn.frames.find((frame) => updateKind(frame) === 'tool_call'));
      const findings = ran
        .filter((_, index) => !announcements[index])
        .map(({ operation, turn }) => ({
          text: `No tool_call reported ${operation.name} that ran.`,
          proof: [turn.exchange.request.entry],
          minor: true,
        }));
      if (findings.length > 0)
        return breach(findings, 'Send a tool_call for each tool, so that the user sees what was done.');
      const [first] = announcements;
      return first ? pass(`Each of ${ran.length} tools that ran was reported.`, first.entry) : noToolRan(hearing);
    },

    'tool.announced-first': watch({
      find: (agents) => agents.flatMap(unannounced),
      advice: 'Send the tool_call first, also for a tool that needs approval: clients drop updates to unknown ids.',
      otherwise: onReportedCalls('Each tool call was announced before its updates.'),
    }),

    'tool.unique-id': watch({
      find: (agents) => agents.flatMap(reusedIds),
      advice: 'Make ids unique across the session, not only within a turn.',
      otherwise: onReportedCalls('No tool call id was used twice.'),
    }),

    'tool.settled': watch({
      find: (agents) => agents.flatMap(unsettled),
      advice: 'Send the status completed or failed before the turn ends, or the client shows a spinner for ever.',
      otherwise: onReportedCalls('Each tool call had completed or failed at end_turn.'),
    }),
  },
};
