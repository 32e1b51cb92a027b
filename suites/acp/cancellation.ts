import type { Frame, Turn } from '../../acp.ts';
import { chunkText, sessionIdOf, updateKind, updateOf } from '../../experimental/acp.ts';
import { duration, QUIET_MS, stringAt, withCause } from '../../experimental/layer.ts';
import {
  CAUSES,
  type CheckContext,
  type Entry,
  type Finding,
  fail,
  fromFindings,
  observed,
  pass,
} from '../../layer.ts';
import { unpairedCalls } from './bad-calls.ts';
import { cancelCommands } from './cancel-command-scenarios.ts';
import {
  type Cancelled,
  type CancelledReply,
  cancelIdle,
  cancelPermission,
  cancelReply,
  restarts,
} from './cancel-scenarios.ts';
import { conversation } from './conversation.ts';
import { blockedBy, defineTopic } from './layer.ts';

const TURN_CONTENT = ['agent_message_chunk', 'agent_thought_chunk', 'tool_call', 'tool_call_update'];

function wrongEnding({ when, cancel, turn }: Cancelled): Finding[] {
  if (turn.stopReason === 'cancelled') return [];
  return [
    {
      text: `Cancelled ${when}, the prompt ended with ${turn.ending}.`,
      proof: [cancel.entry, turn.exchange.response.entry],
    },
  ];
}

/** Whether a plain cancel already ends this way, so that seeing it again is no second failure. */
export async function endsLikeAPlainCancel({ observationIfAny }: CheckContext, ending: string): Promise<boolean> {
  return ((await observationIfAny(cancelReply, 'replies')) ?? []).some(({ turn }) => turn.ending === ending);
}

/** Updates between turns are legal, so whatever the agent also sends after an ordinary turn is not held against it. */
async function lateContent({ observation }: CheckContext, cancelled: Cancelled): Promise<Frame[]> {
  const { turn } = cancelled;
  const usual = (await observation(conversation, 'second')).lateUpdates;
  const during = JSON.stringify(turn.frames.map(({ message }) => message));
  return [...new Set([...turn.lateUpdates, ...textUntilTheEnd(cancelled)])].filter((frame) => {
    const kind = updateKind(frame) ?? '';
    if (!TURN_CONTENT.includes(kind)) return false;
    const toolCallId = stringAt(updateOf(frame), 'toolCallId');
    if (toolCallId !== undefined)
      return during.includes(JSON.stringify(toolCallId)) || !usual.some((other) => updateKind(other) === kind);
    return !chunkText(usual, kind).includes(chunkText([frame], kind));
  });
}

/** Each command that was cancelled, and whether it ran to its end all the same. */
async function cancelledCommands({ observationIfAny }: CheckContext): Promise<(Cancelled & { finished?: Entry })[]> {
  const commands = [];
  for (const scenario of cancelCommands) {
    const cancelled = await observationIfAny(scenario, 'cancelled');
    if (cancelled) commands.push({ ...cancelled, finished: await observationIfAny(scenario, 'finishedAt') });
  }
  return commands;
}

function startedAgain(reply: CancelledReply): Finding[] {
  if (restarts(reply).length === 0) return [];
  const { when, turn } = reply;
  const text = `Cancelled ${when}, the turn sent its model request again after its response.`;
  return [{ text, proof: [turn.exchange.response.entry, turn.script?.lastReply] }];
}

/** Text for the session of a cancelled turn, from the next request to the end, if no prompt followed in that session. */
function textUntilTheEnd({ turn }: Cancelled): Frame[] {
  const later = turn.session.agent.connection.frames.slice(turn.exchange.response.index + 1);
  const own = later.filter((frame) => sessionIdOf(frame) === turn.session.id);
  return own.some(({ from }) => from === 'client') ? [] : own.filter((frame) => chunkText([frame]));
}

function incoherentHistory(next: Turn, cancelled: Turn): Finding[] {
  const messages = next.script?.requests[0]?.messages ?? [];
  const prompts = messages.filter(({ role, text }) => role === 'user' && text.includes(cancelled.task.trigger));
  const text = 'After a cancel, the model request holds the cancelled prompt more than once.';
  const proof = [next.exchange.request.entry, next.script?.lastReply];
  return [...unpairedCalls('After a cancel', next), ...(prompts.length > 1 ? [{ text, proof }] : [])];
}

export const cancellation = defineTopic({
  scenarios: [cancelReply, cancelIdle, cancelPermission, ...cancelCommands],
  checks: {
    'cancel.stop-reason': async (context) => {
      const all = [...(await context.observation(cancelReply, 'replies')), ...(await cancelledCommands(context))];
      const findings = withCause(CAUSES.cancelMisreported, all.flatMap(wrongEnding));
      if (findings.length > 0)
        return fromFindings(findings, 'Catch the abort, and answer the prompt with the stop reason cancelled.');
      const tried = observed('cancelled', all.map(({ when }) => when).join('; '));
      return pass(
        'Each cancelled prompt ended as cancelled.',
        tried,
        ...all.map(({ turn }) => turn.exchange.response.entry),
      );
    },

    'cancel.stops-work': async (context) => {
      const { observation, target } = context;
      const replies = await observation(cancelReply, 'replies');
      const findings: Finding[] = replies
        .filter(({ dropped }) => dropped === false)
        .map(({ when, cancel, leftOpen }) => ({
          text: `The model request was still open ${duration(target.timeouts.grace)} after a cancel ${when}.`,
          proof: [cancel.entry, ...leftOpen],
          cause: CAUSES.requestOutlivesCancel,
        }));
      findings.push(...replies.flatMap(startedAgain));
      const commands = await cancelledCommands(context);
      const ranOn = commands.filter(({ finished }) => finished);
      const advice = [
        findings.length > 0 && 'Abort the model request when a turn is cancelled, and do not retry it.',
        ranOn.length > 0 && 'End the process group of a running command when its turn is cancelled.',
      ];
      for (const { cancel, turn, finished } of ranOn) {
        findings.push({
          text: 'A command kept running after its turn was cancelled, and ran to its end.',
          proof: [cancel.entry, turn.exchange.response.entry, finished],
          cause: CAUSES.commandOutlivesCancel,
        });
      }
      if (findings.length > 0) return fromFindings(findings, advice.filter(Boolean).join(' '));

      // A command that should have been tried, and was not, leaves this unverified.
      for (const scenario of cancelCommands) {
        await context.observationUnless(scenario, 'finished', ({ result }) => result === 'not-applicable');
      }
      const stopped = [
        'The turn ended soon',
        ...(replies[0]?.dropped ? ['the model request was dropped'] : []),
        ...(commands.length > 0 ? ['a running command stopped'] : []),
      ];
      const waits = replies.map(
        ({ when, cancel, turn }) => `${duration(turn.exchange.response.entry.ms - cancel.entry.ms)} ${when}`,
      );
      return pass(`${stopped.join(', ')}.`, observed('response after', waits.join('; ')), replies[0]?.cancel.entry);
    },

    'cancel.no-late-updates': async (context) => {
      const replies = await context.observation(cancelReply, 'replies');
      // A turn that starts again, or a command that runs on, reports later. That is the failure of `cancel.stops-work`.
      if (replies.some((reply) => restarts(reply).length > 0)) return blockedBy('cancel.stops-work');
      const all: Cancelled[] = [...replies];
      all.push(...(await cancelledCommands(context)).filter(({ finished }) => !finished));
      const pending = await context.observationIfAny(cancelPermission, 'cancelled');
      if (pending) all.push(pending);
      const findings: Finding[] = [];
      for (const cancelled of all) {
        for (const frame of await lateContent(context, cancelled)) {
          const text = `Cancelled ${cancelled.when}, the agent sent ${updateKind(frame)} after the prompt's response.`;
          findings.push({ text, proof: [cancelled.turn.exchange.response.entry, frame.entry, cancelled.cancel.entry] });
        }
      }
      if (findings.length > 0)
        return fromFindings(findings, 'Send the last updates first, and answer the prompt after them.');
      const listened = observed('listened', `at least ${QUIET_MS} ms after each of ${all.length} cancelled turns`);
      return pass(
        'Nothing followed the response to a cancelled prompt.',
        listened,
        all[0]?.turn.exchange.response.entry,
      );
    },

    'cancel.pending-permission': async (context) => {
      const cancelled = await context.observation(cancelPermission, 'cancelled');
      const advice = 'Treat the outcome cancelled as the end of the turn, and answer the prompt with cancelled.';
      if (await context.observation(cancelPermission, 'ran')) {
        return fail(
          'A tool ran although its turn was cancelled while it waited for permission.',
          advice,
          cancelled.cancel.entry,
        );
      }
      if (await context.observationIfAny(cancelPermission, 'ranLater')) {
        return fail(
          'A tool whose turn was cancelled while it waited for permission ran in the next turn.',
          advice,
          cancelled.cancel.entry,
        );
      }
      const findings = wrongEnding(cancelled);
      if (findings.length === 0)
        return pass('The turn ended as cancelled, and the tool did not run.', cancelled.turn.exchange.response.entry);
      return (await endsLikeAPlainCancel(context, cancelled.turn.ending))
        ? blockedBy('cancel.stop-reason')
        : fromFindings(findings, advice);
    },

    'cancel.next-turn': async ({ observation, observationIfAny }) => {
      const replies = await observation(cancelReply, 'replies');
      if (replies.some((reply) => restarts(reply).length > 0)) return blockedBy('cancel.stops-work');
      const next = await observation(cancelReply, 'next');
      const { entry } = next.exchange.response;
      const advice = 'Look for state that the cancelled turn leaves behind.';
      if (!next.replied) return fail(`The turn after a cancelled one ${next.shortfall}.`, advice, entry);
      if (replies.some(({ rest }) => next.reply.includes(rest))) {
        return fail("The turn after a cancelled one got a part of the cancelled turn's reply.", advice, entry);
      }
      const findings = replies.flatMap(({ turn }) => incoherentHistory(next, turn));
      const afterTool = await observationIfAny(cancelPermission, 'next');
      if (afterTool) {
        findings.push(...incoherentHistory(afterTool, (await observation(cancelPermission, 'cancelled')).turn));
        const text = `The turn after one that was cancelled at a permission request ${afterTool.shortfall}.`;
        if (!afterTool.replied) findings.push({ text, proof: [afterTool.exchange.response.entry] });
      }
      if (findings.length > 0) return fromFindings(findings, advice);
      return pass('The next turn got its own reply, on a history that a provider accepts.', entry);
    },

    'cancel.idle': async ({ observation }) => {
      const next = await observation(cancelIdle, 'next');
      const { entry } = await observation(cancelIdle, 'cancel');
      if (next.replied)
        return pass('A cancel between turns left the next turn alone.', entry, next.exchange.response.entry);
      const text = `After a cancel with no turn running, the next turn ${next.shortfall}.`;
      return fail(text, 'Ignore a cancel when no turn is running.', entry, next.exchange.response.entry);
    },
  },
});
