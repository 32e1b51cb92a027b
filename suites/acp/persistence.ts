import type { Frame, Turn } from '../../acp.ts';
import { chunkText, updateKind } from '../../experimental/acp.ts';
import { show } from '../../experimental/layer.ts';
import { type CheckContext, type Finding, fail, fromFindings, notVerified, observed, pass } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { load, loadAfterCrash, loadSettings, type Restored, resume } from './restart-scenarios.ts';

const SPEAKERS = ['user_message_chunk', 'agent_message_chunk'] as const;
const SET_UP_AS_NEW =
  'The same turn works in a new session, so look at what a loaded one lacks, such as its model or provider settings.';

interface Message {
  /** For a sentence. */
  name: string;
  kind: string;
  marker: string;
}

function messagesOf(history: Turn[]): Message[] {
  return history.flatMap(({ markers }, index) => [
    { name: `prompt ${index + 1}`, kind: SPEAKERS[0], marker: markers[0] },
    { name: `reply ${index + 1}`, kind: SPEAKERS[1], marker: markers[1] },
  ]);
}

/** Where in a replay a message is complete, or -1. A replay may hold extra entries, and split a message anywhere. */
function positionOf({ kind, marker }: Message, replay: Frame[]): number {
  let tail = '';
  return replay.findIndex((frame) => {
    if (updateKind(frame) !== kind) return false;
    tail = tail.slice(-marker.length) + chunkText([frame], kind);
    return tail.includes(marker);
  });
}

function forgets(next: Turn, { history }: Restored): boolean {
  return history.some(({ markers }) => !markers.every((marker) => next.knows(marker)));
}

export async function forgetsWithoutRestart({ observation }: CheckContext): Promise<boolean> {
  const second = await observation(conversation, 'second');
  return !(await observation(conversation, 'first')).markers.every((marker) => second.knows(marker));
}

export function replayFindings({ history, before, after, session }: Restored): Finding[] {
  const replay = [...before, ...after];
  const messages = messagesOf(history).map((message) => ({ ...message, at: positionOf(message, replay) }));
  const missing = messages.filter(({ at }) => at < 0).map(({ name }) => name);
  const proof = [session.opened.response.entry];
  if (missing.length > 0) return [{ text: `The replay lacks ${missing.join(', ')}.`, proof }];
  const order = messages.toSorted((a, b) => a.at - b.at);
  if (order.every((message, index) => message === messages[index])) return [];
  return [{ text: `The replay came in the order ${order.map(({ name }) => name).join(', ')}.`, proof }];
}

export const persistence = defineTopic({
  scenarios: [load, loadAfterCrash, loadSettings, resume],
  checks: {
    'load.fresh-process': async ({ observation }) => {
      const { session } = await observation(load, 'loaded');
      return pass('A new process loaded the session.', session.opened.request.entry, session.opened.response.entry);
    },

    'load.replay': async ({ observation }) => {
      const loaded = await observation(load, 'loaded');
      const findings = replayFindings(loaded);
      const advice = 'Send each earlier prompt and reply as session/update, in the order in which they were said.';
      if (findings.length > 0) return fromFindings(findings, advice);
      const names = messagesOf(loaded.history).map(({ name }) => name);
      const first = [...loaded.before, ...loaded.after].find((frame) => updateKind(frame) === SPEAKERS[0]);
      return pass('Both turns were replayed in order.', observed('replayed', names.join(', ')), first?.entry);
    },

    'load.replay-first': async ({ observation }) => {
      const { history, before, after, session } = await observation(load, 'loaded');
      const replay = [...before, ...after];
      const last = Math.max(...messagesOf(history).map((message) => positionOf(message, replay)));
      const { entry } = session.opened.response;
      if (last < 0) return blockedBy('load.replay');
      if (last < before.length) return pass('The replay was complete before the response.', entry);
      const advice = 'Await the replay before answering: a client takes later updates for a new reply.';
      return fail('History was replayed after the response to session/load.', advice, entry, replay[last]?.entry);
    },

    'load.continues': async (context) => {
      const next = await context.observation(load, 'next');
      const loaded = await context.observation(load, 'loaded');
      const { request, response } = next.exchange;
      const advice = 'Give the loaded history to the model, not only to the client.';
      if (!next.replied) {
        const { stderr } = next.session.agent.connection;
        return fail(`The turn after a load ${next.shortfall}.`, SET_UP_AS_NEW, response.entry, stderr.tail());
      }
      if (!forgets(next, loaded)) {
        const markers = new Set(loaded.history.flatMap((turn) => turn.markers));
        return pass(
          'The turn after the load remembered the earlier ones.',
          observed('remembered', [...markers].join(', ')),
          response.entry,
        );
      }
      if (await forgetsWithoutRestart(context)) return blockedBy('turn.second');
      return fail(
        `After a load, the ${next.script ? 'model request' : 'reply'} lacks the turns from before the restart.`,
        advice,
        request.entry,
      );
    },

    'load.config': async ({ observation }) => {
      const behaviour = await observation(loadSettings, 'behaviour');
      const known = await observation(loadSettings, 'known');
      const { models, modes, opened } = await observation(loadSettings, 'loaded');
      const findings: Finding[] = [];
      const agreed: string[] = [];
      const proof = [opened.response.entry];
      if (models && known.models.has(models.current)) {
        const text = `The load reported the model ${show(models.current)}, but the provider was asked for ${show(behaviour.model)}.`;
        if (known.models.get(models.current) === behaviour.model) agreed.push(`model ${models.current}`);
        else findings.push({ text, proof });
      }
      if (modes && known.modes.has(modes.current)) {
        const text = `The load reported the mode ${show(modes.current)}, but a write ${behaviour.asks ? 'asked' : 'did not ask'} for permission, unlike before in that mode.`;
        if (known.modes.get(modes.current) === behaviour.asks) agreed.push(`mode ${modes.current}`);
        else findings.push({ text, proof });
      }
      if (findings.length > 0)
        return fromFindings(findings, 'Restore the settings, or report the ones that are in force.');
      const unknown = [
        models && !known.models.has(models.current) && models,
        modes && !known.modes.has(modes.current) && modes,
      ].find(Boolean);
      if (unknown) {
        const reason = `The load reported ${show(unknown.current)}, which is neither the default nor what was selected.`;
        return notVerified(reason, 'Check by hand which one is in force.', ...proof);
      }
      return pass('The next turn behaved as the load had reported.', observed('in force', agreed.join(', ')), ...proof);
    },

    'load.after-crash': async ({ observation, observationIfAny }) => {
      const loaded = await observation(loadAfterCrash, 'loaded');
      const next = await observation(loadAfterCrash, 'next');
      const { entry } = loaded.session.opened.response;
      if (next.replied && !forgets(next, loaded))
        return pass('After SIGKILL, the session loaded with its turn.', entry);
      const clean = await observationIfAny(load, 'next');
      if (!clean?.replied || forgets(clean, await observation(load, 'loaded'))) return blockedBy('load.continues');
      const what = next.replied ? 'did not remember the finished turn' : next.shortfall;
      return fail(
        `After SIGKILL and a load, the next turn ${what}.`,
        next.replied
          ? 'Save the session when a turn ends, not when the process does.'
          : 'A turn works after a clean exit, so look for what a kill leaves behind, such as a lock or half a file.',
        next.exchange.response.entry,
        entry,
      );
    },

    'resume.no-replay': async ({ observation }) => {
      const { history, before, session } = await observation(resume, 'resumed');
      const last = Math.max(...messagesOf(history).map((message) => positionOf(message, before)));
      const { entry } = session.opened.response;
      if (last < 0) return pass('A new process resumed the session without a replay.', entry);
      return fail('session/resume replayed the history.', 'Replay only for session/load.', before[last]?.entry, entry);
    },
  },
});
