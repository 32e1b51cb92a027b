import type { Exchange, Frame } from '../../acp.ts';
import { recallTask, sessionIdOf, updateKind } from '../../experimental/acp.ts';
import { listAt, quietPeriod, show, stringAt } from '../../experimental/layer.ts';
import { type Finding, fail, fromFindings, pass } from '../../layer.ts';
import { anotherSession, conversation } from './conversation.ts';
import { blockedBy, defineScenario, defineTopic, step, stop } from './layer.ts';
import { messagesIn, stateOf } from './messages.ts';
import type { SessionV2 } from './session.ts';
import type { Work } from './work.ts';

const MAX_PAGES = 20;

interface Resumed {
  before: Work[];
  /** In a new process, with no replay, and then in a third one, with a replay. */
  plain: SessionV2;
  replayed: SessionV2;
  recalled: Work;
  listed: Exchange;
}

const restarts = defineScenario<Resumed>('resume', 'v2.resume', async (context, record) => {
  await context.observation(conversation, 'second');
  const session = await anotherSession(context);
  record('before', [await session.converse(), await session.converse()]);
  const plain = await session.resume(false);
  await quietPeriod();
  record('plain', plain);
  const replayed = await step('v2.replay', () => plain.resume(true));
  await quietPeriod();
  record('replayed', replayed);
  record('recalled', await step('v2.resume-continues', () => replayed.converse(recallTask(replayed.live))));
  record('listed', await step('v2.list', () => findInList(replayed)));
});

async function findInList({ agent, id }: SessionV2): Promise<Exchange> {
  const cwd = agent.prepared.environment.paths.workspace;
  for (let page = 1, cursor: string | undefined; ; page++) {
    const listed = agent.accepted(await agent.request('session/list', { cwd, cursor }));
    if (listAt(listed.result, 'sessions').some((each) => stringAt(each, 'sessionId') === id)) return listed;
    cursor = stringAt(listed.result, 'nextCursor');
    if (cursor && page < MAX_PAGES) continue;
    const text = `The session is on no page of the list. session/new gave the session ${show(id)}.`;
    throw stop(fail(text, 'List each saved session, under the id that session/new gave it.', listed.response.entry));
  }
}

/** The session's updates from the resume until the client's next request. */
function updatesOf({ agent, id, opened }: SessionV2): Frame[] {
  const after = agent.connection.frames.slice(opened.request.index + 1);
  const next = after.findIndex((frame) => frame.from === 'client' && frame.kind === 'request');
  return after.slice(0, next < 0 ? undefined : next).filter((frame) => sessionIdOf(frame) === id);
}

/** What each side said, in order. */
function said(before: Work[]): { role: string; text: string }[] {
  return before.flatMap(({ task }) => [
    { role: 'user', text: task.trigger },
    { role: 'agent', text: task.expected ?? task.trigger },
  ]);
}

function replayFindings(session: SessionV2, before: Work[]): Finding[] {
  const { response } = session.opened;
  const updates = updatesOf(session);
  const messages = messagesIn(updates);
  const places = said(before).map(({ role, text }) =>
    messages.findIndex((each) => each.role === role && each.text.includes(text)),
  );
  const markers = updates.filter((frame) => updateKind(frame) === 'replay_complete');
  const end = markers[0]?.index ?? response.index;
  const problems = [
    places.includes(-1) && 'The replay lacks a message.',
    !places.includes(-1) && places.some((place, i) => place < (places[i - 1] ?? 0)) && 'The replay is out of order.',
    markers.length !== 1 && `\`replay_complete\` came ${markers.length} times.`,
    end > response.index && '`replay_complete` came after the response.',
    messagesIn(updates.filter(({ index }) => index > end)).length > 0 && 'A message came after the end of the replay.',
  ];
  return problems.flatMap((text) => (text ? [{ text, proof: [markers[0]?.entry, response.entry] }] : []));
}

export const resuming = defineTopic({
  scenarios: [restarts],
  checks: {
    'v2.resume': async ({ observation }) => {
      const session = await observation(restarts, 'plain');
      const { response } = session.opened;
      const state = updatesOf(session).find((frame) => stateOf(frame) && frame.index < response.index);
      if (state) return pass('A new process resumed the session.', state.entry, response.entry);
      const advice = 'Send a `state_update` first: the response does not say that the session is idle.';
      return fail('The resume was answered with no report of the state.', advice, response.entry);
    },

    'v2.no-replay': async ({ observation }) => {
      const session = await observation(restarts, 'plain');
      const earlier = said(await observation(restarts, 'before'));
      const replayed = messagesIn(updatesOf(session)).find(({ text }) =>
        earlier.some((each) => text.includes(each.text)),
      );
      if (!replayed) return pass('No earlier message came.', session.opened.response.entry);
      return fail(
        'An earlier message was sent again.',
        'Replay only when `replayFrom` is given.',
        replayed.frame.entry,
      );
    },

    'v2.replay': async ({ observation }) => {
      const session = await observation(restarts, 'replayed');
      const findings = replayFindings(session, await observation(restarts, 'before'));
      if (findings.length > 0)
        return fromFindings(findings, 'Send the history, then `replay_complete`, then the response.');
      return pass('Both turns were replayed, in order.', session.opened.response.entry);
    },

    'v2.resume-continues': async ({ observation }) => {
      const work = await observation(restarts, 'recalled');
      const before = await observation(restarts, 'before');
      // A history that is never sent to the model is the second turn's failure.
      const [first, second] = [await observation(conversation, 'first'), await observation(conversation, 'second')];
      if (!second.knows(first.task.trigger)) return blockedBy('v2.second-turn');
      if (before.every(({ task }) => work.knows(task.trigger)))
        return pass('The model knew both turns.', work.outcome.entry);
      const advice = 'Restore the history that the model sees, not only the one that the client sees.';
      return fail('After the resume, the model did not know the earlier turns.', advice, work.outcome.entry);
    },

    'v2.list': async ({ observation }) =>
      pass('The session is listed.', (await observation(restarts, 'listed')).response.entry),
  },
});
