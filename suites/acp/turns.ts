import type { Agent } from '../../acp.ts';
import { chunkText, methodOf, promptsOf, STOP_REASONS, sessionIdOf, updateKind } from '../../experimental/acp.ts';
import { at, show } from '../../experimental/layer.ts';
import { type Finding, fail, observed, pass } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { plainReply } from './replies.ts';
import { watch } from './watch.ts';

function wrongStopReasons(agent: Agent): Finding[] {
  return promptsOf(agent).flatMap(({ request, response }) => {
    if (response.message.error) return [];
    const reason = at(response.message, 'result', 'stopReason');
    const proof = [response.entry];
    if (!STOP_REASONS.includes(reason))
      return [{ text: `A prompt ended with the undefined stop reason ${show(reason)}.`, proof }];
    // Refusing a permission stops the turn too, in agents that offer no way to refuse and go on. So may a
    // later prompt, which takes its place.
    const stopped = agent.connection.frames.slice(0, response.index).some((frame) => {
      const stops =
        ['session/cancel', 'session/close'].includes(methodOf(frame) ?? '') &&
        sessionIdOf(frame) === sessionIdOf(request);
      const interrupts = ['session/request_permission', 'session/prompt'].includes(methodOf(frame) ?? '');
      return stops || (frame.index > request.index && interrupts);
    });
    return reason === 'cancelled' && !stopped
      ? [{ text: 'A prompt that nobody stopped ended as cancelled.', proof }]
      : [];
  });
}

export const turns = defineTopic({
  scenarios: [],
  checks: {
    'turn.stop-reason': watch({
      provokedBy: [conversation],
      find: async (agents, { observationIfAny }) =>
        (await observationIfAny(conversation, 'first')) ? agents.flatMap(wrongStopReasons) : [],
      advice: `End each prompt with one of: ${STOP_REASONS.join(', ')}. Say cancelled only when the client stopped it.`,
      otherwise: async (agents, { observation }) => {
        const { exchange } = await observation(conversation, 'first');
        const answered = agents.flatMap(promptsOf).filter(({ response }) => !response.message.error);
        return pass(`${answered.length} prompts ended with a fitting stop reason.`, exchange.response.entry);
      },
    }),

    'turn.reply': async ({ observation }) => {
      const turn = await observation(conversation, 'first');
      if (plainReply(turn).some(({ minor }) => !minor)) return blockedBy('turn.exact-reply');
      return pass(
        'The marker arrived as message text.',
        observed('reply', turn.reply.slice(0, 600)),
        turn.exchange.response.entry,
      );
    },

    'turn.reply-before-response': async ({ observation, observationIfAny }) => {
      const first = await observation(conversation, 'first');
      const second = await observationIfAny(conversation, 'second');
      for (const turn of second ? [first, second] : [first]) {
        if (chunkText(turn.frames).includes(turn.task.expected ?? '')) continue;
        const late = turn.lateUpdates.find((frame) => updateKind(frame) === 'agent_message_chunk');
        const text = 'A part of the reply came after the response to its prompt.';
        const advice = 'Flush every update before answering: clients stop listening at the response.';
        return fail(text, advice, turn.exchange.response.entry, late?.entry);
      }
      return pass('The whole reply came before the response.', first.exchange.response.entry);
    },

    'turn.second': async ({ observation }) => {
      const first = await observation(conversation, 'first');
      const second = await observation(conversation, 'second');
      const where = second.script ? 'model request' : 'reply';
      const forgotten = (['prompt', 'reply'] as const).filter((_, index) => !second.knows(first.markers[index] ?? ''));
      if (forgotten.length === 0) {
        const proof = observed(`found in the second ${where}`, [...new Set(first.markers)].join(', '));
        return pass('The second turn completed, and remembered the first.', proof, second.exchange.response.entry);
      }
      const text = `The second turn's ${where} lacks the marker of the first turn's ${forgotten.join(' and ')}.`;
      return fail(text, "Send the session's history with each model request.", second.exchange.request.entry);
    },
  },
});
