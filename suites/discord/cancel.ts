import { newTask, type Task } from '../../acp.ts';
import { inWords } from '../../experimental/acp.ts';
import type { ChatTurn, CommandOutcome as Outcome } from '../../experimental/discord.ts';
import { at, duration } from '../../experimental/layer.ts';
import {
  CAUSES,
  type CauseKey,
  type Entry,
  type Finding,
  fromFindings,
  marker,
  observed,
  pass,
  settlesWithin,
} from '../../layer.ts';
import { defineGatewayScenario } from './conversation.ts';
import { defineTopic, step } from './layer.ts';
import { noAcpInLog } from './session.ts';

type AcpResponse = ChatTurn['prompts'][number]['response'];

/** How things stood when the time for the cancel was up. The held reply is released later, which ends any turn. */
interface Cancelled {
  turn: ChatTurn;
  outcome: Outcome;
  dropped: boolean;
  /** The gateway's `session/cancel`. */
  sent: { sessionId?: string } | undefined;
  ended: boolean;
  stopReason: unknown;
  account: string;
  events: (Entry | undefined)[];
}

interface Cancel {
  cancelled: Cancelled;
  next: ChatTurn;
}

/** A turn that says `partial` and then keeps running. Only its end holds `expected`. */
export function longTask(partial = marker('partial')): Task {
  const expected = marker('rest');
  const request = inWords({ kind: 'shell', command: 'sleep 240' });
  return { ...newTask(request, [{ hold: `${partial} `, rest: expected }]), expected };
}

const cancelling = defineGatewayScenario<Cancel>('cancel', 'thread.cancel', async (driver, record) => {
  const { target, transcript } = driver.context;
  const { grace } = target.timeouts;
  const turn = await driver.send(longTask());
  await driver.underway(turn);
  const command = driver.adapter.commands?.cancel ?? 'cancel';
  const used = transcript.add('user', `/${command}`);
  const outcome = await driver.chat.command(turn.thread, command);
  const response = (): AcpResponse => turn.prompts[0]?.response;
  const [dropped] = await Promise.all([
    turn.script ? settlesWithin(turn.script.dropped, grace) : true,
    turn.prompts.length > 0 && driver.until(response, grace),
  ]);
  const open = [turn.prompts.length > 0 && !response() && 'the prompt', !dropped && 'the model request'].filter(
    Boolean,
  );
  const overdue = open.length > 0 ? transcript.add('canary', `still open: ${open.join(' and ')}`) : undefined;
  const cancels = driver.log.cancelsSince(used);
  const sent = cancels.find(({ sessionId }) => sessionId === turn.sessionId) ?? cancels[0];
  record('cancelled', {
    turn,
    outcome,
    dropped,
    sent,
    ended: response() !== undefined,
    stopReason: at(response()?.result, 'stopReason'),
    account: turn.account,
    events: [used, sent?.entry, turn.script?.lastReply, overdue, response()?.entry ?? turn.prompts[0]?.entry],
  });
  // A turn that was not cancelled would hold up the next one.
  turn.script?.release();
  if (driver.adapter.readLog) await driver.until(() => turn.ended, grace);
  record('next', await step('thread.after-cancel', () => driver.say(turn.thread)));
});

function adviceFor({ turn, outcome, dropped, sent, stopReason }: Cancelled): string {
  if (sent?.sessionId && turn.sessionId && sent.sessionId !== turn.sessionId)
    return "The gateway cancelled another session. Give `session/cancel` the id of the thread's own.";
  if (stopReason === 'cancelled' && dropped && !outcome.ok) return 'The turn was cancelled. Answer the command too.';
  if (sent || stopReason === 'cancelled')
    return 'The gateway sent `session/cancel`, so look at the agent. The `acp` layer cancels it with no gateway in between.';
  return turn.prompts.length > 0
    ? "The gateway's log shows no `session/cancel`. Send one for the thread's session."
    : "The gateway's log does not show whether it sent `session/cancel`. If the `acp` layer passes, it did not.";
}

/** Once the gateway has passed the cancel on, the rest is up to the agent. */
function causeIfPassedOn({ turn, sent, ended }: Cancelled, cause: CauseKey): CauseKey | undefined {
  if (!sent || sent.sessionId !== turn.sessionId) return undefined;
  return ended ? cause : CAUSES.cancelUnanswered;
}

export const cancel = defineTopic({
  scenarios: [cancelling],
  checks: {
    'thread.cancel': async ({ observation, target }) => {
      const cancelled = await observation(cancelling, 'cancelled');
      const { turn, outcome, dropped, stopReason, account, events } = cancelled;
      const proof = [turn.proof[0], ...events, observed('answer to the command', outcome.text)] as const;
      const limit = duration(target.timeouts.grace);
      const findings: Finding[] = [];
      const add = (text: string, ofAgent?: CauseKey): void => {
        findings.push({ text, proof: [...proof], cause: ofAgent && causeIfPassedOn(cancelled, ofAgent) });
      };
      if (!outcome.ok) add(outcome.text);
      if (turn.prompts.length > 0 && stopReason !== 'cancelled') {
        add(`The turn had not ended as cancelled ${limit} after /cancel. ${account}`, CAUSES.cancelMisreported);
      }
      if (!dropped) add(`The model request was still open ${limit} after /cancel.`, CAUSES.requestOutlivesCancel);
      if (findings.length > 0) return fromFindings(findings, adviceFor(cancelled));
      if (turn.prompts.length === 0) return noAcpInLog();
      return pass(`The turn ended as cancelled${turn.script ? ', and its model request was dropped' : ''}.`, ...proof);
    },

    'thread.after-cancel': async ({ observation }) => {
      const next = await observation(cancelling, 'next');
      if (next.answered) return pass('The next message got its own answer.', ...next.proof);
      const advice =
        'Look for state that the cancelled turn leaves behind. For one, a late response to it must not end the next turn.';
      return fromFindings(next.unanswered('The message after the cancelled turn'), advice);
    },
  },
});
