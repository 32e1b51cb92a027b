import type { ContentBlock } from '@agentclientprotocol/sdk';
import { type Agent, NoAnswer, type Turn } from '../../acp.ts';
import {
  advertises,
  chunkText,
  methodOf,
  Prober,
  promptsOf,
  STOP_REASONS,
  sessionIdOf,
  updateKind,
} from '../../experimental/acp.ts';
import { at, notOffered, show } from '../../experimental/layer.ts';
import { type Finding, fail, fromFindings, observed, pass, type Verdict } from '../../layer.ts';
import { linkBlock, RICH_CONTENT } from './content-samples.ts';
import { conversation } from './conversation.ts';
import { defineScenario, defineTopic } from './layer.ts';
import { unanswered } from './refusal.ts';
import { watch } from './watch.ts';

type Offered = Map<string, Turn | NoAnswer>;

const content = defineScenario<{ link: Offered; rich: Offered }>(
  'content',
  'turn.resource-link',
  async (context, record) => {
    await context.observation(conversation, 'second');
    const { result } = await context.observation(conversation, 'handshake');
    const prober = new Prober(context, { shared: true });
    const offer = (block: (link: ContentBlock & { uri: string }) => ContentBlock): Promise<Turn | NoAnswer> =>
      prober.attempt(async (session) => {
        const turn = await session.say({
          blocks: [block(await linkBlock(session.agent.prepared.environment))],
          permission: 'allow',
        });
        // Content that was refused may stay in the history, and spoil the next turn.
        if (!turn.replied) prober.discard();
        return turn;
      });
    record('link', new Map([['a resource link', await offer((link) => link)]]));
    const rich: Offered = new Map();
    for (const { capability, block } of RICH_CONTENT) {
      if (advertises(capability, result)) rich.set(capability, await offer(({ uri }) => block(uri)));
    }
    record('rich', rich);
  },
);

function evaluateContent(offered: Offered, advice: string): Verdict {
  const findings = [...offered].flatMap(([kind, turn]): Finding[] => {
    if (turn instanceof NoAnswer) return [unanswered(`A prompt with ${kind}`, turn)];
    // A live model may well talk about the content instead of saying the marker.
    if (turn.session.live ? turn.stopReason === 'end_turn' : turn.replied) return [];
    return [{ text: `A prompt with ${kind} ${turn.shortfall}.`, proof: [turn.exchange.response.entry] }];
  });
  if (findings.length > 0) return fromFindings(findings, advice);
  const responses = [...offered.values()].map((turn) => (turn as Turn).exchange.response.entry);
  return pass('Each turn completed.', observed('accepted', [...offered.keys()].join(', ')), ...responses);
}

function wrongStopReasons(agent: Agent): Finding[] {
  return promptsOf(agent).flatMap(({ request, response }) => {
    if (response.message.error) return [];
    const reason = at(response.message, 'result', 'stopReason');
    const proof = [response.entry];
    if (!STOP_REASONS.includes(reason))
      return [{ text: `A prompt ended with the undefined stop reason ${show(reason)}.`, proof }];
    // Refusing a permission stops the turn too, in agents that offer no way to refuse and go on.
    const stopped = agent.connection.frames.slice(0, response.index).some((frame) => {
      const stops =
        ['session/cancel', 'session/close'].includes(methodOf(frame) ?? '') &&
        sessionIdOf(frame) === sessionIdOf(request);
      return stops || (frame.index > request.index && methodOf(frame) === 'session/request_permission');
    });
    return reason === 'cancelled' && !stopped
      ? [{ text: 'A prompt that nobody stopped ended as cancelled.', proof }]
      : [];
  });
}

export const turns = defineTopic({
  scenarios: [content],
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

    'turn.resource-link': async ({ observation }) =>
      evaluateContent(await observation(content, 'link'), 'Every agent must accept resource links.'),

    'turn.rich-content': async ({ observation }) => {
      const { result } = await observation(conversation, 'handshake');
      if (!RICH_CONTENT.some(({ capability }) => advertises(capability, result))) {
        return notOffered('The agent advertises no promptCapabilities.');
      }
      return evaluateContent(await observation(content, 'rich'), 'Accept that content, or stop advertising it.');
    },
  },
});
