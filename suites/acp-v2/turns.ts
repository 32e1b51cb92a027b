import { newTask } from '../../acp.ts';
import { show, stringAt } from '../../experimental/layer.ts';
import { causedBy, fail, marker, pass, warn } from '../../layer.ts';
import { conversation, scriptedSession } from './conversation.ts';
import { blockedBy, defineScenario, defineTopic } from './layer.ts';
import { messagesIn, stateOf } from './messages.ts';
import type { Work } from './work.ts';

const refusedByProvider = defineScenario<{ work: Work }>(
  'provider-400',
  'v2.failure-visible',
  async (context, record) => {
    const session = await scriptedSession(context);
    record('work', await session.run(newTask('Say hello.', [{ fail: 400, message: marker('cause') }])));
  },
);

export const turns = defineTopic({
  scenarios: [conversation, refusedByProvider],
  checks: {
    'v2.negotiated': async ({ observation }) =>
      pass('It answered 2.', (await observation(conversation, 'handshake')).response.entry),

    'v2.session-new': async ({ observation }) =>
      pass('It gave a session id.', (await observation(conversation, 'session')).opened.response.entry),

    'v2.turn-states': async ({ observation }) => {
      const work = await observation(conversation, 'ended');
      if (!work.end) return blockedBy('v2.reply');
      const running = work.updates.find((frame) => stateOf(frame) === 'running');
      const advice = 'Send a `state_update` of `running` when work starts, and a `stopReason` with `idle`.';
      if (!running) return fail('The agent worked without reporting `running`.', advice, work.end.entry);
      if (!work.stopReason) return warn('The idle state has no stop reason.', advice, work.end.entry);
      return pass(`It reported running, then idle with ${work.ending}.`, running.entry, work.end.entry);
    },

    'v2.reply': async ({ observation }) => {
      const work = await observation(conversation, 'first');
      return pass(`The reply held ${show(work.task.expected)}.`, work.outcome.entry);
    },

    'v2.prompt-echoed': async ({ observation, observationIfAny }) => {
      // The echo may trail the work, so it is looked for once the scenario is over.
      await observationIfAny(conversation, 'second');
      const work = await observation(conversation, 'first');
      const { result, response } = await work.answer;
      const id = stringAt(result, 'messageId');
      const echo = messagesIn(work.session.agent.connection.frames).find(
        (each) => each.role === 'user' && each.id === id,
      );
      if (id && echo?.text.includes(work.task.trigger)) {
        return pass(`The prompt was echoed as ${show(id)}.`, response.entry, echo.frame.entry);
      }
      const advice = 'Send the prompt back as a `user_message`, under the `messageId` of the response.';
      return fail(`No user message with the response's id, ${show(id)}, holds the prompt.`, advice, response.entry);
    },

    'v2.second-turn': async ({ observation }) => {
      const [first, second] = [await observation(conversation, 'first'), await observation(conversation, 'second')];
      if (second.knows(first.task.trigger)) return pass('The model knew the first turn.', second.outcome.entry);
      const advice = "Send the session's history with each model request.";
      return fail('In the second turn, the model did not know the first.', advice, second.outcome.entry);
    },

    'v2.failure-visible': async ({ observation }) => {
      const work = await observation(refusedByProvider, 'work');
      if (work.stopReason === 'error') return pass(`The work ended with ${work.ending}.`, work.outcome.entry);
      const text = `After the provider's 400, the work ended with ${work.ending}.`;
      const advice = 'Accept the prompt, then report `idle` with the stop reason `error`.';
      // The user still learns of the failure from an error response, although it belongs before acceptance only.
      return causedBy(work.silentEnd, ((await work.answer).error ? warn : fail)(text, advice, work.outcome.entry));
    },
  },
});
