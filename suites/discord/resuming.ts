import type { ChatTurn } from '../../experimental/discord.ts';
import { duration, show, withCause } from '../../experimental/layer.ts';
import type { Entry, Finding } from '../../layer.ts';
import { showsError } from './errors.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { SETTINGS_LOST } from './restart-settings.ts';
import { defineScriptedScenario } from './scripted-gateway.ts';
import { ask, exitAgent, findingsOf, judge, plainly, send } from './scripted-turns.ts';
import { CONFIGURED_OPTIONS, impatientGateway, POOL_SIZE, TIMEOUT_SECONDS, tunedGateway } from './tuned-gateway.ts';
import { type Family, type Left, leftBy, withChild } from './watch-processes.ts';

interface Resumed {
  turns: { before: ChatTurn; after: ChatTurn };
}

/** The findings that `after` was not answered in the session of `before`. */
export function sessionLost(before: ChatTurn, after: ChatTurn, what: string): Finding[] {
  const [was, now] = [before, after].map(({ received }) => received[0]?.session);
  if (now && now !== was) return findingsOf(after.proof, `${what} went to a new session.`);
  const { notice } = after.driver.features.present.lostSessionNotice ?? {};
  const isMisled = now && notice && after.text.search(notice) >= 0;
  return [
    ...after.unanswered(what),
    ...findingsOf(after.proof, isMisled && `${what} kept its session, and the thread shows ${after.shown}.`),
  ];
}

const exiting = defineScriptedScenario<Resumed>('idle-exit', 'resume.after-exit', {}, async (gateway, record) => {
  const before = await gateway.converse();
  await exitAgent(gateway, before);
  record('turns', { before, after: await gateway.say(before.thread) });
});

export const stalling = defineScriptedScenario<Resumed & Left & { stalled: Finding[] }>(
  'stalled-load',
  'resume.stalled-load',
  { needs: ['loadTimeout'], on: impatientGateway },
  async (gateway, record, { target }) => {
    const { fixedSeconds = TIMEOUT_SECONDS } = gateway.features.require('loadTimeout');
    const before = await gateway.converse();
    await exitAgent(gateway, before);
    const families: Family[] = [];
    gateway.agent.once('session/load', async ({ process }) => families.push(await withChild(gateway, process)));
    gateway.provoke('the agent will not answer the next session/load');
    const turn = await send(gateway, plainly, { thread: before.thread });
    const limitMs = fixedSeconds * 1000 + target.timeouts.grace;
    const isOver = await gateway.until(() => showsError(turn) || turn.answered, limitMs);
    record(
      'stalled',
      findingsOf(turn.proof, !isOver && `${duration(limitMs)} into a stalled load, the thread showed ${turn.shown}.`),
    );
    await gateway.soon(() => turn.ended || !gateway.adapter.readLog);
    const after = await ask(gateway, plainly, { thread: before.thread });
    record('turns', { before, after });
    const unused = families.filter(({ process }) => process !== after.received[0]?.process);
    record('left', await leftBy(gateway, 'a load timeout', ...unused));
  },
);

const refusing = defineScriptedScenario<{ refused: { turn: ChatTurn; next: ChatTurn } }>(
  'refused-load',
  'resume.refused-load',
  {},
  async (gateway, record) => {
    const before = await gateway.converse();
    await exitAgent(gateway, before);
    gateway.agent.forgetSession(before.received[0]?.session.id);
    const turn = await send(gateway, plainly, { thread: before.thread });
    await gateway.finish(turn, () => turn.answered || showsError(turn));
    record('refused', { turn, next: await gateway.say(before.thread) });
  },
);

const loadless = defineScriptedScenario<{
  loadless: { after: ChatTurn; load: { entry?: Entry | undefined } | undefined };
}>('no-load', 'resume.not-offered', {}, async (gateway, record) => {
  const { agent } = gateway;
  agent.capabilities = {};
  const before = await gateway.converse();
  await exitAgent(gateway, before);
  const known = agent.requests.length;
  const after = await gateway.say(before.thread);
  record('loadless', { after, load: agent.requests.slice(known).find(({ method }) => method === 'session/load') });
});

const configured = defineScriptedScenario<{ turns: [string, ChatTurn][] }>(
  'resume-settings',
  'resume.settings',
  { needs: ['defaultOptions'], on: tunedGateway },
  async (gateway, record) => {
    const first = await gateway.converse();
    const turns: [string, ChatTurn][] = [['In a new session', first]];
    const again = async (when: string): Promise<number> => turns.push([when, await gateway.say(first.thread)]);
    await exitAgent(gateway, first);
    await again("After the agent's exit");
    if (gateway.features.present.pool) {
      for (let others = 0; others < POOL_SIZE; others++) await gateway.converse();
      await again('After an eviction');
    }
    for (const how of ['clean', 'kill'] as const) {
      const restart = how === 'clean' ? 'a clean restart' : 'SIGKILL and a new start';
      gateway.note(restart);
      await gateway.stop(how);
      await gateway.start();
      await again(`After ${restart}`);
    }
    record('turns', turns);
  },
);

/** What the thread shows beyond the agent's answer. */
const besidesAnswer = ({ text, task }: ChatTurn): string => text.replace(task.expected ?? '', '').trim();

export const resuming = defineTopic({
  scenarios: [exiting, stalling, refusing, loadless, configured],
  checks: {
    'resume.after-exit': async ({ observation }) => {
      const { before, after } = await observation(exiting, 'turns');
      const findings = withCause(
        { explainedBy: ['thread.remembers'] },
        sessionLost(before, after, "The message after the agent's exit"),
      );
      return judge(
        findings,
        "Start a new agent, and load the thread's session.",
        'A new agent loaded the session.',
        after,
      );
    },

    'resume.replay-hidden': async ({ observation }) => {
      const { before, after } = await observation(exiting, 'turns');
      if (sessionLost(before, after, '').length > 0) return blockedBy('resume.after-exit');
      const isRepeated = [before.task.trigger, before.task.expected].some((old) => old && after.text.includes(old));
      const findings = findingsOf(
        after.proof,
        isRepeated && `The answer after a load holds the earlier turn: ${after.shown}.`,
      );
      return judge(
        findings,
        'Drop the updates that come before the response to `session/load`.',
        'Nothing of the replay was posted.',
        after,
      );
    },

    'resume.stalled-load': async ({ observation }) => {
      const { before, after } = await observation(stalling, 'turns');
      const lost = withCause(
        { explainedBy: ['resume.after-exit'] },
        sessionLost(before, after, 'The message after a load that timed out'),
      );
      const findings = [...(await observation(stalling, 'stalled')), ...lost];
      const advice = "When a load times out, say so, and keep the session's id for the next message.";
      return judge(findings, advice, 'The load timed out, and the next message got the same session.', after);
    },

    'resume.refused-load': async ({ observation }) => {
      const { turn, next } = await observation(refusing, 'refused');
      const findings = [
        ...findingsOf(
          turn.proof,
          !/\p{L}/u.test(besidesAnswer(turn)) &&
            `The agent had lost the session, and the thread was not told. It shows ${turn.shown}.`,
        ),
        ...next.unanswered('The second message after a refused load'),
      ];
      const advice = 'Open a new session, and say in the thread that the conversation starts again.';
      return judge(findings, advice, `The thread was told ${show(besidesAnswer(turn))}, and worked afterwards.`, turn);
    },

    'resume.not-offered': async ({ observation }) => {
      const { after, load } = await observation(loadless, 'loadless');
      const findings = [
        ...findingsOf([load?.entry], load && 'The gateway called `session/load`, which the agent does not advertise.'),
        ...after.unanswered("The message after the agent's exit"),
      ];
      return judge(
        findings,
        'Without `loadSession`, open a new session.',
        'The thread got a new session, with no load.',
        after,
      );
    },

    'resume.settings': async ({ observation }) => {
      const turns = await observation(configured, 'turns');
      const findings = turns.flatMap(([when, turn]) => {
        const options = turn.received[0]?.options;
        if (!options)
          return withCause(
            { explainedBy: ['resume.after-exit', 'restart.clean'] },
            turn.unanswered(`${when}, the message`),
          );
        const wrong = Object.entries(CONFIGURED_OPTIONS).map(
          ([id, value]) =>
            options[id] !== value && `${when}, the ${id} was ${show(options[id])} instead of ${show(value)}.`,
        );
        return withCause(SETTINGS_LOST, findingsOf(turn.proof, ...wrong));
      });
      const [, last] = turns.at(-1) as [string, ChatTurn];
      const advice = 'Set the configured options after `session/new`, and after `session/load` too.';
      return judge(findings, advice, `The configured model and mode held in all ${turns.length} turns.`, last);
    },
  },
});
