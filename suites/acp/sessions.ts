import { Agent, type Frame } from '../../acp.ts';
import { callsFrom, chunkText, methodOf, resultsOf, sessionIdOf } from '../../experimental/acp.ts';
import { show, stringAt } from '../../experimental/layer.ts';
import { type Finding, fail, notVerified, observed, pass, type RunContext } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { onSigterm } from './lifetime.ts';
import { settings } from './settings-scenario.ts';
import { fullTools } from './tool-scenarios.ts';
import { afterATurn, watch } from './watch.ts';

function createdId({ message }: Frame): string | undefined {
  return stringAt(message, 'result', 'sessionId');
}

function repeatedIds(agent: Agent): Finding[] {
  const created = resultsOf([agent], 'session/new').filter((frame) => frame.partner?.partner === frame);
  return created.flatMap((frame) => {
    const first = created.find((other) => createdId(other) === createdId(frame));
    if (first === frame || !createdId(frame)) return [];
    return [{ text: 'Two calls of session/new gave the same session id.', proof: [first?.entry, frame.entry] }];
  });
}

function misaddressed(agent: Agent): Finding[] {
  const { frames } = agent.connection;
  // Updates may come before the response that names their session. If that never came, the id cannot be known.
  const opening = frames.filter((frame) => frame.kind === 'request' && methodOf(frame) === 'session/new');
  if (opening.some((request) => !request.partner || !createdId(request.partner))) return [];
  const known = new Set([
    ...resultsOf([agent], 'session/new').map(createdId),
    ...frames.filter(({ from }) => from === 'client').map(sessionIdOf),
  ]);
  const unknown = callsFrom([agent]).filter(
    (frame) => !known.has(sessionIdOf(frame)) && sessionIdOf(frame) !== undefined,
  );
  const prompts = frames.filter((frame) => frame.kind === 'request' && methodOf(frame) === 'session/prompt');
  const foreign = callsFrom([agent]).filter((frame) => {
    if (frame.kind !== 'request' || sessionIdOf(frame) === undefined) return false;
    const open = prompts.filter(
      ({ index, partner }) => index < frame.index && frame.index < (partner?.index ?? Infinity),
    );
    return open.length > 0 && !open.some((prompt) => sessionIdOf(prompt) === sessionIdOf(frame));
  });
  return [...unknown, ...foreign]
    .filter((frame) => !methodOf(frame)?.startsWith('_'))
    .map((frame) => ({
      text: `${methodOf(frame)} carried the id of a session that it does not belong to.`,
      proof: [frame.entry, observed('sessions of this process', show([...known].filter(Boolean), 600))],
    }));
}

export async function leaksBetweenSessions({ observation }: RunContext): Promise<boolean> {
  const stranger = await observation(conversation, 'stranger');
  return (await observation(conversation, 'first')).markers.some((told) => stranger.knows(told));
}

export const sessions = defineTopic({
  scenarios: [],
  checks: {
    'session.new': async ({ observation, everyKept }) => {
      const session = await observation(conversation, 'session');
      // Every session has to open, not only the first.
      await everyKept(Agent, [onSigterm]);
      return pass(`It opened the session ${show(session.id)}.`, session.opened.response.entry);
    },

    'session.unique-id': watch({
      provokedBy: [settings],
      find: (agents) => agents.flatMap(repeatedIds),
      advice: 'Make a new random id for each session.',
      otherwise: async (_, { observation }) => {
        const [one, other] = await observation(settings, 'twins');
        return pass('Sessions got different ids.', one.opened.response.entry, other.opened.response.entry);
      },
    }),

    'session.isolated': async ({ observation }) => {
      const first = await observation(conversation, 'first');
      const stranger = await observation(conversation, 'stranger');
      const { response } = stranger.exchange;
      if (stranger.session.id === first.session.id) return blockedBy('session.unique-id');
      if (first.markers.some((told) => stranger.knows(told))) {
        const text = 'A marker that only one session was told reached the model in another session.';
        return fail(
          text,
          'Keep a separate history for each session.',
          first.exchange.request.entry,
          observed('leaked', first.markers.filter((told) => stranger.knows(told)).join(', ')),
          response.entry,
        );
      }
      if (!stranger.replied) {
        return fail(
          `The first turn of a second session ${stranger.shortfall}.`,
          'Look for state that sessions share.',
          response.entry,
        );
      }
      if (first.session.live && !(await observation(conversation, 'second')).knows(first.task.trigger)) {
        return notVerified(
          'The live model did not repeat the marker in its own session either.',
          'Fix turn.second first.',
        );
      }
      return pass(
        'A second session knew nothing of the first.',
        observed('marker kept apart', first.task.trigger),
        response.entry,
      );
    },

    'session.update-id': watch({
      provokedBy: [fullTools],
      find: async (agents, { observationIfAny }) => {
        const turns = [await observationIfAny(conversation, 'first'), await observationIfAny(conversation, 'stranger')];
        const strayReplies = turns.flatMap((turn) => {
          if (!turn?.replied || !turn.task.expected) return [];
          const own = [...turn.frames, ...turn.lateUpdates].filter((frame) => sessionIdOf(frame) === turn.session.id);
          if (chunkText(own).includes(turn.task.expected)) return [];
          const stray = turn.frames.find((frame) => chunkText([frame]) && sessionIdOf(frame) !== turn.session.id);
          const proof = [stray?.entry, turn.exchange.request.entry];
          return [{ text: 'A reply was streamed under the id of another session.', proof }];
        });
        return [...agents.flatMap(misaddressed), ...strayReplies];
      },
      advice: 'Send the id that session/new returned, or that the client named.',
      otherwise: afterATurn('Every update and request named its own session.'),
    }),
  },
});
