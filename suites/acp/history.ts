// Whether a replay and a fork hold the conversation that really took place.

import type { Frame, Session } from '../../acp.ts';
import { chunkText, sessionIdOf, updateKind } from '../../experimental/acp.ts';
import { listAt, notOffered, stringAt } from '../../experimental/layer.ts';
import { type CheckContext, type Finding, fromFindings, observed, pass } from '../../layer.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { forgetsWithoutRestart, replayFindings } from './persistence.ts';
import { hasExactReplies } from './replies.ts';
import { replies, type Spoken } from './replies-scenario.ts';
import { reportedCalls } from './reported-calls.ts';
import { load } from './restart-scenarios.ts';
import { leaksBetweenSessions } from './sessions.ts';
import { compareText, quote } from './text-comparison.ts';

/** No prompt follows these loads, so a replay that trails its response is all here too. */
function replayOf({ agent, id }: Session): Frame[] {
  return agent.connection.frames.filter((frame) => updateKind(frame) && sessionIdOf(frame) === id);
}

/** The first two turns of a replay: all up to the chunk that ends the second reply. */
function spokenPart(replay: Frame[], spoken: Spoken[]): Frame[] {
  const end = spoken.at(-1)?.said.at(-1) ?? '';
  const last = replay.findIndex((_, index) => chunkText(replay.slice(0, index + 1)).includes(end));
  return last < 0 ? replay : replay.slice(0, last + 1);
}

function inexactMessages(replay: Frame[], spoken: Spoken[], prompts: string[]): Finding[] {
  const findings: Finding[] = [];
  const proofOf = (kind: string, text = ''): Finding['proof'] => [
    replay.find((frame) => updateKind(frame) === kind && chunkText([frame], kind).includes(text.slice(0, 20)))?.entry,
  ];
  const said = spoken.flatMap((each) => each.said);
  const visible = (text: string): string => text.replace(/\p{Cf}/gu, '');
  const { damage } = compareText(said.map(visible), visible(chunkText(replay)));
  const proof = proofOf('agent_message_chunk');
  if (damage) findings.push({ text: `In the replay, the agent's text ${damage}.`, proof });
  else if (compareText(said, chunkText(replay)).damage) {
    findings.push({
      text: "In the replay, the agent's text has lost invisible characters, such as joiners.",
      proof,
      minor: true,
    });
  }
  for (const { thought, turn } of spoken) {
    if (!thought || !chunkText(replay).includes(thought) || turn.reply.includes(thought)) continue;
    findings.push({
      text: 'The replay has reasoning as message text.',
      proof: proofOf('agent_message_chunk', thought),
    });
  }

  const kind = 'user_message_chunk';
  const users = compareText(
    spoken.map(({ turn }) => turn.task.prompt),
    chunkText(replay, kind),
  );
  if (users.damage)
    return [...findings, { text: `In the replay, the user's text ${users.damage}.`, proof: proofOf(kind) }];
  const foreign = prompts.reduce((rest, prompt) => rest.replace(prompt, ''), users.added).trim();
  if (foreign) {
    const text = `The replay has text of the agent's own as the user's: ${quote(foreign)}.`;
    findings.push({ text, proof: proofOf(kind, foreign), minor: true });
  }
  return findings;
}

function inexactCalls(replay: Frame[], spoken: Spoken[]): Finding[] {
  const shown = reportedCalls(spoken.flatMap(({ turn }) => turn.frames));
  const replayed = reportedCalls(spokenPart(replay, spoken));
  const [call] = shown;
  if (!call) return [];
  if (replayed.length === 0)
    return [{ text: 'The replay lacks a tool call that the client had been shown.', proof: [call.last.entry] }];
  const proof = [replayed.at(-1)?.last.entry, call.last.entry];
  if (replayed.length > shown.length)
    return [{ text: 'The replay has more tool calls than were made.', proof, minor: true }];
  const status = replayed.at(-1)?.status;
  if (status === call.status || call.status !== 'completed') return [];
  return [{ text: `A tool call that had completed is replayed as ${status}.`, proof, minor: true }];
}

/** Stops, with the reason, unless a plain session loads and is replayed. */
async function plainReplayWorks({ observation }: CheckContext): Promise<boolean> {
  await observation(load, 'next');
  return replayFindings(await observation(load, 'loaded')).length === 0;
}

export const history = defineTopic({
  scenarios: [],
  checks: {
    'load.replay-exact': async (context) => {
      const spoken = await context.observation(replies, 'spoken');
      if (!(await plainReplayWorks(context))) return blockedBy('load.replay');
      const session = await context.observation(replies, 'loaded');
      const replay = replayOf(session);
      const sent = spoken[0]?.turn.session.agent.connection.frames ?? [];
      const prompts = sent.flatMap(({ message }) => stringAt(listAt(message, 'params', 'prompt')[0], 'text') ?? []);
      const findings = [...inexactMessages(replay, spoken, prompts), ...inexactCalls(replay, spoken)];
      if (findings.length === 0) {
        const compared = observed('compared', spoken.map(({ name }) => name).join('; '));
        return pass(
          'The replay held what was said and done, and nothing else.',
          compared,
          session.opened.response.entry,
        );
      }
      if (!(await hasExactReplies(context))) return blockedBy('turn.exact-reply');
      return fromFindings(
        findings,
        'Replay each message and tool call once, and leave out what only the model was told.',
      );
    },

    'fork.history': async (context) => {
      const fork = await context.observation(replies, 'fork');
      if (!fork) return notOffered('The agent does not advertise fork.');
      if (await forgetsWithoutRestart(context)) return blockedBy('turn.second');
      if (await leaksBetweenSessions(context)) return blockedBy('session.isolated');
      if (fork.stopped) return fork.stopped;
      const { session, own, parents } = fork.value;
      const inherited = (await context.observation(replies, 'spoken')).flatMap(({ turn }) => turn.markers[0]);
      const findings: Finding[] = [];
      const proof = [session.opened.response.entry, own.exchange.response.entry];
      if (!own.replied) findings.push({ text: `The first turn in a fork ${own.shortfall}.`, proof });
      else if (!inherited.every((told) => own.knows(told))) {
        findings.push({ text: "In a fork, the model request lacks the parent's history.", proof });
      }
      if (own.markers.some((told) => parents.knows(told))) {
        findings.push({
          text: 'What was said in a fork reached the model in its parent.',
          proof: [parents.exchange.request.entry],
        });
      }
      const loadsPlain = (await context.observationIfAny(load, 'next')) && (await plainReplayWorks(context));
      const loaded = await context.observationIfAny(replies, 'loadedFork');
      if (findings.length === 0 && loaded && loadsPlain) {
        const replayed = chunkText(replayOf(loaded), 'user_message_chunk');
        const lacks = [
          !inherited.every((told) => replayed.includes(told)) && "its parent's history",
          !replayed.includes(own.task.trigger) && 'its own turn',
        ].filter(Boolean);
        const loadProof = [loaded.opened.response.entry];
        if (lacks.length > 0)
          findings.push({ text: `The replay of a fork lacks ${lacks.join(' and ')}.`, proof: loadProof });
        if (replayed.includes(parents.task.trigger)) {
          findings.push({ text: 'The replay of a fork has a later turn of its parent.', proof: loadProof });
        }
      }
      if (findings.length > 0)
        return fromFindings(findings, "Copy the parent's history into the fork, and save each on its own.");
      return pass(
        "The fork had its parent's history, and then its own.",
        session.opened.response.entry,
        own.exchange.response.entry,
      );
    },
  },
});
