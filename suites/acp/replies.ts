// Whether what crosses the agent in a turn arrives as it left.

import { type Frame, NoAnswer, type Turn } from '../../acp.ts';
import { chunkText, updateKind, updateOf } from '../../experimental/acp.ts';
import { at, listAt, notOffered, show, stringAt } from '../../experimental/layer.ts';
import { type CheckContext, type Finding, fail, fromFindings, observed, pass, warn } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { defineTopic } from './layer.ts';
import { unanswered } from './refusal.ts';
import { PLAN, replies, type Spoken } from './replies-scenario.ts';
import { isToolFrame } from './reported-calls.ts';
import { compareText, occurrences, quote, spellsOut } from './text-comparison.ts';
import { bareTools } from './tool-scenarios.ts';

/** Agents add their own estimate of what the next request will hold. */
const USAGE_TOLERANCE = 0.15;

function updatesOf(turn: Turn, kind: string): Frame[] {
  return [...turn.frames, ...turn.lateUpdates].filter((frame) => updateKind(frame) === kind);
}

export function inexactReply({
  name,
  turn,
  said,
  thought,
}: Pick<Spoken, 'name' | 'turn' | 'said' | 'thought'>): Finding[] {
  const chunks = updatesOf(turn, 'agent_message_chunk');
  const proof = [chunks.at(-1)?.entry, turn.exchange.response.entry, turn.script?.lastReply];
  if (turn.exchange.error) return [{ text: `With ${name}, the turn ended with ${turn.ending}.`, proof }];
  // Reasoning in the reply is the failure of `turn.thoughts`.
  const { damage, added } = compareText(said, thought ? turn.reply.replace(thought, '') : turn.reply);
  if (damage) return [{ text: `In ${name}, the model's text ${damage}.`, proof }];
  return added ? [{ text: `The agent added ${quote(added)} to the model's text.`, proof, minor: true }] : [];
}

/** A client shows updates in the order in which they come. */
function textOnWrongSide({ turn, said: [before, after] }: Spoken): Finding[] {
  const call = turn.frames.find(isToolFrame);
  if (!call || !before || !after) return [];
  const early = chunkText(turn.frames.filter(({ index }) => index < call.index));
  if (early.includes(before) && !early.includes(after)) return [];
  const text = 'Text and a tool call came in another order than the model gave them.';
  return [{ text, proof: [call.entry], minor: true }];
}

function textBeforeFirstPrompt({ session, exchange }: Turn): Finding[] {
  const frames = session.agent.connection.frames.slice(session.opened.request.index, exchange.request.index);
  const chunk = frames.find((frame) => chunkText([frame]).trim());
  if (!chunk) return [];
  return [{ text: `The agent sent ${quote(chunkText(frames))} outside a turn.`, proof: [chunk.entry], minor: true }];
}

export function plainReply(turn: Turn): Finding[] {
  return turn.script ? inexactReply({ name: 'a plain reply', turn, said: [turn.task.expected ?? ''] }) : [];
}

/** What the turn's first model request holds from one side of the conversation. */
function sentAs(turn: Turn, role: 'user' | 'assistant'): string {
  const messages = turn.script?.requests[0]?.messages ?? [];
  return messages.flatMap((message) => (message.role === role ? message.text : [])).join('\n');
}

export async function hasExactReplies({ observation }: CheckContext): Promise<boolean> {
  return (await observation(replies, 'spoken')).flatMap(inexactReply).every(({ minor }) => minor);
}

function wrongUsage({ name, turn, usage: { input, output } }: Spoken): Finding[] {
  const last = updatesOf(turn, 'usage_update').at(-1);
  if (!last) return [];
  const [used, size] = ['used', 'size'].map((key) => Number(at(updateOf(last), key))) as [number, number];
  const finding = (text: string): Finding[] => [{ text, proof: [last.entry], minor: true }];
  if (used < input * (1 - USAGE_TOLERANCE) || used > (input + output) * (1 + USAGE_TOLERANCE)) {
    return finding(
      `After ${name}, the agent reported ${used} tokens in context. The model had counted ${input} in and ${output} out.`,
    );
  }
  return used > size ? finding(`The agent reported ${used} tokens in a context of ${size}.`) : [];
}

function messageIds(turn: Turn): unknown[] {
  const chunks = turn.frames.filter((frame) => updateKind(frame) === 'agent_message_chunk');
  return chunks.flatMap((frame) => stringAt(updateOf(frame), 'messageId') ?? []);
}

export const replyContent = defineTopic({
  scenarios: [replies],
  checks: {
    'turn.exact-reply': async ({ observation }) => {
      const spoken = await observation(replies, 'spoken');
      const [{ turn, said }] = spoken as [Spoken];
      const findings = [
        ...plainReply(await observation(conversation, 'first')),
        ...spoken.flatMap(inexactReply),
        ...spoken.flatMap(textOnWrongSide),
        ...textBeforeFirstPrompt(turn),
      ];
      if (findings.length > 0) {
        return fromFindings(
          findings,
          "Send the model's text once, as it came. Send the agent's own words as a notice.",
        );
      }
      const compared = observed(
        'compared',
        `${spoken.map(({ name }) => name).join('; ')}. The first has ${said[0]?.length} characters`,
      );
      return pass("Each reply was the model's text, once, whole and in order.", compared, turn.exchange.response.entry);
    },

    'turn.exact-prompt': async ({ observation }) => {
      const [first, second] = (await observation(replies, 'spoken')) as [Spoken, Spoken];
      const { prompt, trigger } = first.turn.task;
      const findings: Finding[] = [];
      const compare = (what: string, parts: string[], turn: Turn, role: 'user' | 'assistant'): void => {
        const { damage } = compareText(parts, sentAs(turn, role));
        const proof = [turn.exchange.request.entry, turn.script?.lastReply];
        // An agent may well remind its model of the request.
        const minor = role === 'user' && /more than once|twice/.test(damage ?? '') && turn === first.turn;
        if (damage) findings.push({ text: `In the model request, ${what} ${damage}.`, proof, minor });
      };
      compare('the prompt', [prompt], first.turn, 'user');
      // An earlier turn that is not there at all is the failure of `turn.second`.
      if (findings.length === 0 && second.turn.knows(trigger)) {
        compare('the earlier prompt, with the new one,', [prompt, second.turn.task.prompt], second.turn, 'user');
        compare('the earlier reply', first.said, second.turn, 'assistant');
      }
      if (findings.length > 0) return fromFindings(findings, 'Give the model each message once, as it was written.');
      return pass('The prompt and the history reached the model once and whole.', first.turn.exchange.request.entry);
    },

    'turn.thoughts': async ({ observation }) => {
      const [{ turn, thought = '' }] = (await observation(replies, 'spoken')) as [Spoken];
      const advice = 'Send reasoning once, as agent_thought_chunk.';
      const [firstText] = updatesOf(turn, 'agent_message_chunk');
      if (turn.reply.includes(thought))
        return fail("The model's reasoning was sent as message text.", advice, firstText?.entry);
      const thoughts = updatesOf(turn, 'agent_thought_chunk');
      const shown = chunkText(thoughts, 'agent_thought_chunk');
      const times = occurrences(shown, thought);
      // Some agents put a heading before each piece.
      if (times < 2 && spellsOut(shown, thought) && thoughts[0])
        return pass('The reasoning came as thoughts, apart from the reply.', thoughts[0].entry);
      const text = `The model's reasoning ${times > 1 ? 'came more than once' : 'did not reach the client whole'}.`;
      return warn(text, advice, thoughts.at(-1)?.entry, turn.exchange.response.entry);
    },

    'turn.message-ids': async (context) => {
      const [first, second] = (await context.observation(replies, 'spoken')) as [Spoken, Spoken];
      const [own, later] = [messageIds(first.turn), messageIds(second.turn)];
      const [chunk] = updatesOf(first.turn, 'agent_message_chunk');
      if (!chunk || own.length === 0) return notOffered('The agent gives its messages no ids.');
      const advice = 'Give all chunks of a message one id, and each message its own.';
      if (own.some((id) => later.includes(id)))
        return warn('The replies of two turns had the same messageId.', advice, chunk.entry);
      // Text that the agent adds is a message of its own.
      if (new Set(own).size > 1 && inexactReply(first).length === 0) {
        return warn('The chunks of one reply had different values of messageId.', advice, chunk.entry);
      }
      return pass('The chunks of a reply shared an id, which the next turn did not use.', chunk.entry);
    },

    'usage.true': async ({ observation }) => {
      const spoken = await observation(replies, 'spoken');
      const findings = spoken.flatMap(wrongUsage);
      if (findings.length > 0) {
        return fromFindings(findings, "Report the last request's tokens, cached ones included, and no running total.");
      }
      const last = spoken.flatMap(({ turn }) => updatesOf(turn, 'usage_update')).at(-1);
      return last
        ? pass("The reported usage fitted the model's figures.", last.entry)
        : notOffered('The agent reports no usage.');
    },

    'plan.sent': async ({ observation }) => {
      const turn = await observation(replies, 'plan');
      if (!turn) await observation(bareTools, 'relativeRead');
      const result = turn?.script?.toolCalls[0]?.result;
      if (!turn || turn.script?.problem?.kind === 'no-tool')
        return notOffered('The agent offers its model no plan tool.');
      const last = updatesOf(turn, 'plan').at(-1);
      const advice = 'Send a `plan` update with every step, in order, each with its status.';
      const proof = [last?.entry, observed('tool result', show(result)), turn.exchange.response.entry];
      if (!last) return warn("The model's plan did not reach the client as a plan.", advice, ...proof);
      const entries = listAt(updateOf(last), 'entries');
      const fits = PLAN.every(
        ({ step, status }, index) =>
          stringAt(entries[index], 'content')?.includes(step) && at(entries[index], 'status') === status,
      );
      if (fits && entries.length === PLAN.length) return pass("The model's plan reached the client.", last.entry);
      return warn(`The plan that the client got is not the model's, which was ${show(PLAN)}.`, advice, ...proof);
    },

    'command.completes': async ({ observation }) => {
      const commands = [...(await observation(replies, 'commands'))];
      const findings = commands.flatMap(([name, turn]): Finding[] => {
        if (turn instanceof NoAnswer) return [unanswered(`The command ${name}`, turn)];
        if (turn.stopReason === 'end_turn') return [];
        const text = `The advertised command ${name} ended with ${turn.ending}.`;
        return [{ text, proof: [turn.exchange.response.entry], minor: true }];
      });
      if (findings.length > 0)
        return fromFindings(findings, 'Answer the prompt of a command too, also if it needs no model.');
      if (commands.length === 0) return notOffered('The agent advertises no command that is known to be safe.');
      const responses = commands.map(([, turn]) => (turn as Turn).exchange.response.entry);
      return pass(
        'Each command got its response.',
        observed('ran', commands.map(([name]) => name).join(', ')),
        ...responses,
      );
    },
  },
});
