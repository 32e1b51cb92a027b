// A second editor window, or a gateway's next thread, starts another process in the same home.

import { Agent, answerOf, type Exchange, NoAnswer, Session, type Turn } from '../../acp.ts';
import { describeError, ERROR_CODES } from '../../experimental/acp.ts';
import { notOffered } from '../../experimental/layer.ts';
import { type Attempted, attempt, causedBy, fail, fromFindings, pass, warn } from '../../layer.ts';
import { badRequests } from './bad-requests-scenario.ts';
import { conversation, requireCapability } from './conversation.ts';
import { blockedBy, defineScenario, defineTopic, step } from './layer.ts';
import { unanswered } from './refusal.ts';
import { load } from './restart-scenarios.ts';

interface SecondProcess {
  /** A turn in the second process, while the first runs. Undefined if the target allows one process at a time. */
  beside: Attempted<Turn> | undefined;
  /** Of the first process's session, which got no prompt. */
  unprompted: { loaded: Exchange | NoAnswer; next: Turn | undefined };
}

const secondProcess = defineScenario<SecondProcess>(
  'second-process',
  'process.second-instance',
  async (context, record) => {
    await context.observation(conversation, 'second');
    const loads = (await context.observationUnless(load, 'next', () => true))?.replied;
    const { agent: first, id } = await Agent.open(context, { shared: 'last' });
    context.defer(() => first.connection.detach());
    const beside = record('beside', context.target.concurrency === 1 ? undefined : await attempt(turnBeside(first)));
    if (!loads) return;

    const second = beside?.value?.session.agent;
    if (second) await first.askToExit('eof');
    const agent = second ?? (await first.restart('clean'));
    const loaded = await answerOf(agent.request('session/load', { sessionId: id, ...agent.sessionParams() }));
    const session = loaded instanceof NoAnswer || loaded.error ? undefined : new Session(agent, id, loaded);
    record('unprompted', { loaded, next: session && (await step('load.unprompted', () => session.say())) });
  },
);

async function turnBeside({ context, prepared }: Agent): Promise<Turn> {
  const agent = await Agent.spawn(context, { prepared });
  agent.accepted(await agent.initialize());
  return (await agent.newSession()).converse();
}

export const secondProcesses = defineTopic({
  scenarios: [secondProcess],
  checks: {
    'process.second-instance': async ({ observation }) => {
      const beside = await observation(secondProcess, 'beside');
      if (!beside) return notOffered('The target runs one process at a time (`concurrency: 1`).');
      if (!beside.stopped)
        return pass('A second process completed a turn while the first ran.', beside.value.exchange.response.entry);
      const { result, reason, proof } = beside.stopped;
      if (result !== 'fail') return beside.stopped;
      return fromFindings(
        [{ text: `Beside another process with the same home: ${reason}`, proof: [...proof] }],
        'Look for a lock or a fixed port. If one process at a time is meant, set `concurrency: 1` on the target.',
      );
    },

    'load.unprompted': async (context) => {
      await requireCapability(context, 'loadSession');
      const plain = await context.observation(load, 'next');
      if (!plain.replied) return blockedBy('load.continues');
      const { loaded, next } = await context.observation(secondProcess, 'unprompted');
      const what = 'The load of a session that never got a prompt';
      const advice = `Save a session when it is made, or refuse its load with ${ERROR_CODES.notFound}.`;
      if (loaded instanceof NoAnswer) return fromFindings([unanswered(what, loaded)], advice);
      const { error, response } = loaded;
      if (!error) {
        return next?.replied
          ? pass(`${what} worked.`, response.entry, next.exchange.response.entry)
          : causedBy(
              { explainedBy: ['error.unknown-session'] },
              fail(`${what} succeeded, but the next turn ${next?.shortfall}.`, advice, response.entry),
            );
      }
      // An agent that has one wrong code for every unknown session is the finding of `error.unknown-session`.
      const refusals = (await context.observationIfAny(badRequests, 'sessions'))?.answers.values() ?? [];
      const unknown = [...refusals].flatMap((each) =>
        each instanceof NoAnswer || each.method !== 'session/load' ? [] : [each.error?.code],
      );
      return [ERROR_CODES.notFound, ...unknown].includes(error.code)
        ? pass(`${what} was refused like that of an unknown one.`, response.entry)
        : warn(`${what} gave ${describeError(error)}.`, advice, response.entry);
    },
  },
});
